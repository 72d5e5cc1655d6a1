#pragma once
// Exact arrays: a path that was found between two centres is solved and evaluated again for each pair of elements. It
// keeps its mirrors, its edge and its rough spot, and is not tested for visibility again.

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

    const PathTransfer centre = transfers[chosen[place]];
    const PathTransfer own =
        Propagation<>(media, media.slabs, path, vertices, from.position + sent_at, to.position + heard_at).transfer();
    const PortAmplitudes amplitudes(own, from.antenna, to.antenna, carrier_of(own, found.wavelength_m));
    PairPath out;
    for (int i = 0; i < 4; ++i) out.ports[i] = amplitudes.of[i].as<float>();
    out.more_delay_s = static_cast<float>((own.length_m - centre.length_m) / kLightMps);
    out.more_doppler_hz = static_cast<float>(doppler_hz_of(own, from, to, found.wavelength_m) -
                                             doppler_hz_of(centre, from, to, found.wavelength_m));
    pairs[item] = {out, own.departure, own.arrival};
  }

 private:
  /// A vector, mirrored at each reflection among `count` vertices, `step` apart from the one at `first`.
  [[nodiscard]] RF_HD Vec3d through_mirrors(Vec3d vector, const Interaction* first, int step, int count) const {
    for (int i = 0; i < count; ++i, first += step) {
      if (first->kind() == InteractionKind::reflection)
        vector = mirrored(vector, media.exact.surfaces[media.exact.surface_of[first->face]].normal);
    }
    return vector;
  }

  /// `to_image` is from the meeting point, and `nearest` the vertex next to that.
  [[nodiscard]] RF_HD ArmShape arm_to(Vec3d to_image, const Interaction* nearest, int step, int count) const {
    const Vec3d outward = normalized(to_image);
    return {through_mirrors(-outward, nearest, step, count), outward, length(to_image)};
  }

  /// Paths over roofs and through streets have no arms, and follow their ends by themselves.
  RF_HD void move_ends(FoundPath& path, const Interaction* vertices, Vec3d sent_at, Vec3d heard_at) const {
    if (path.kind == PathKind::over_roof || path.kind == PathKind::street) return;
    const int before = path.vertices_before, after = path.vertex_count - 1 - before;
    const Vec3d to_sender = path.before.outward * path.before.length_m + through_mirrors(sent_at, vertices, 1, before);
    if (path.kind == PathKind::specular) {
      path.before = arm_to(to_sender - heard_at, vertices + max_of(before - 1, 0), -1, before);
      return;
    }
    const Vec3d to_hearer =
        path.after.outward * path.after.length_m + through_mirrors(heard_at, vertices + before + after, -1, after);
    Vec3d slide{};
    if (path.kind == PathKind::diffracted) {
      Edge edge = media.edges[path.edge];
      edge.start = {};
      slide = edge.direction *
              keller_point(edge, dot(to_sender, edge.direction), length(cross(to_sender, edge.direction)), to_hearer);
    }
    path.before = arm_to(to_sender - slide, vertices + max_of(before - 1, 0), -1, before);
    path.after = arm_to(to_hearer - slide, vertices + before + 1, 1, after);
  }
};

}  // namespace rfsim
