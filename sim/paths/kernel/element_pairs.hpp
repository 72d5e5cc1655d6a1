#pragma once
// Exact arrays: a path that was found between two centres is solved and evaluated again for each pair of elements. It
// keeps its mirrors, edges and rough spots, and is not tested for visibility again.

#include "sim/kernel/sorted.hpp"
#include "sim/paths/kernel/candidates.hpp"
#include "sim/paths/kernel/evaluate.hpp"
#include "sim/paths/kernel/response.hpp"

namespace rfsim {

struct EvaluatedPair {
  PairPath path;  ///< Its Doppler shift is that of the devices alone.
  Vec3f departure, arrival;
};

/// Items are (chosen path, receiver's element, transmitter's element).
struct ElementPairPass {
  PathMedia media;
  PathsView found;
  const PathTransfer* transfers;
  const uint32_t* chosen;
  const uint64_t* ends;  ///< By chosen path: where its items end.
  uint32_t chosen_count;
  EvaluatedPair* pairs;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    constexpr double kLightMps = 299792458;
    const uint32_t place = first_not_below(ends, chosen_count, item + 1);
    const auto pair = static_cast<uint32_t>(item - (place == 0 ? 0 : ends[place - 1]));
    FoundPath path = found.paths[chosen[place]];
    const PathEnd &from = found.transmitter, &to = found.receivers[path.target];
    const Vec3d sent_at = element_offset(from.antenna, pair % from.antenna.elements()) / media.wavenumber;
    const Vec3d heard_at = element_offset(to.antenna, pair / from.antenna.elements()) / media.wavenumber;
    const Interaction* vertices = found.vertices + path.first_vertex;
    move_ends(path, vertices, sent_at, heard_at);

    const PathTransfer own =
        Propagation<>(media, media.slabs, path, vertices, from.position + sent_at, to.position + heard_at).transfer();
    const PortAmplitudes amplitudes(own, from.antenna, to.antenna, carrier_of(own, found.wavelength_m));
    const PathTransfer centre = transfers[chosen[place]];
    PairPath out;
    for (int i = 0; i < 4; ++i) out.ports[i] = amplitudes.of[i].as<float>();
    out.more_delay_s = static_cast<float>((own.length_m - centre.length_m) / kLightMps);
    out.more_doppler_hz = static_cast<float>(doppler_hz_of(own, from, to, found.wavelength_m) -
                                             doppler_hz_of(centre, from, to, found.wavelength_m));
    pairs[item] = {out, own.departure, own.arrival};
  }

 private:
  /// A vector, mirrored at each wall that reflects.
  [[nodiscard]] RF_HD Vec3d through_mirrors(Vec3d vector, ArmWalls walls) const {
    for (uint32_t i = 0; i < walls.count; ++i) {
      if (walls[i].kind() == InteractionKind::reflection)
        vector = mirrored(vector, media.exact.surfaces[media.exact.surface_of[walls[i].face]].normal);
    }
    return vector;
  }

  /// From an arm's end to the image of its start, once the start has moved by `shift`.
  [[nodiscard]] RF_HD Vec3d to_image(const Arm& arm, ArmWalls walls, Vec3d shift) const {
    return arm.from_end * arm.length_m + through_mirrors(shift, walls);
  }

  /// The arm that has such a vector.
  [[nodiscard]] RF_HD Arm arm_with(Vec3d to_image, ArmWalls walls) const {
    const Vec3d from_end = normalized(to_image);
    return {through_mirrors(-from_end, walls.reversed()), from_end, length(to_image)};
  }

  /// Paths without arms follow their ends by themselves.
  RF_HD void move_ends(FoundPath& path, const Interaction* vertices, Vec3d sent_at, Vec3d heard_at) const {
    static_assert(kMaxArms == 2, "joints on two edges would have to slide together");
    if (path.arm_count == 0) return;
    const ArmWalls first = path.walls_of(0, vertices);
    const Vec3d to_sender = to_image(path.arms[0], first, sent_at);
    Vec3d shift = heard_at;  // Of the first arm's end.
    if (path.arm_count > 1) {
      const ArmWalls last = path.walls_of(1, vertices).reversed();
      const Vec3d to_hearer = to_image(path.arms[1].reversed(), last, heard_at);
      shift = {};
      if (const uint32_t edge = path.joints[0].edge; edge != kNone) {
        const Vec3d direction = media.edges[edge].direction;
        shift = direction * keller_point(direction, to_sender, to_hearer);
      }
      path.arms[1] = arm_with(to_hearer - shift, last).reversed();
    }
    path.arms[0] = arm_with(to_sender - shift, first);
  }
};

}  // namespace rfsim
