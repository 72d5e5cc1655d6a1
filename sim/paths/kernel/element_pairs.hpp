#pragma once
// Exact arrays: a path that was found between two centres is solved and evaluated again for each pair of elements. It
// keeps its mirrors, edges and rough spots, and is not tested for visibility again.

#include "sim/kernel/sorted.hpp"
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
  /// Paths without arms follow their ends by themselves. On edges, the joints slide to their new Keller points.
  RF_HD_OUTLINED void move_ends(FoundPath& path, const Interaction* vertices, Vec3d sent_at, Vec3d heard_at) const {
    if (path.arm_count == 0) return;
    const uint32_t last = path.arm_count - 1;
    Vec3d shifts[kMaxArms + 1] = {sent_at};  // Of each arm's start, and of the last one's end.
    shifts[last + 1] = heard_at;
    if (path.kind == PathKind::diffracted) {
      // The devices' images, from the joints next to them.
      const Vec3d sender = path.arms[0].from_end * path.arms[0].length_m +
                           through_mirrors(media.exact, sent_at, path.walls_of(0, vertices));
      const Vec3d hearer = path.arms[last].from_start * path.arms[last].length_m +
                           through_mirrors(media.exact, heard_at, path.walls_of(last, vertices).reversed());
      const Line<double> first{{}, media.edges[path.joints[0].edge].direction};
      double slides[2] = {first.touched_between(sender, hearer), 0};
      if (last == 2) {
        const ArmWalls back = path.walls_of(1, vertices).reversed();
        const Line<double> second{path.arms[1].from_start * path.arms[1].length_m,
                                  through_mirrors(media.exact, media.edges[path.joints[1].edge].direction, back)};
        const double reach = length(sender) + length(hearer);
        const KellerPair<double> pair = keller_pair(
            first, second, sender, second.start + through_mirrors(media.exact, hearer, back), -reach, reach);
        for (int i = 0; i < 2; ++i) slides[i] = pair.exists ? pair.along[i] : 0;
      }
      for (uint32_t i = 0; i < last; ++i) {
        shifts[i + 1] = media.edges[path.joints[i].edge].direction * slides[i];
        path.joints[i].along_m += static_cast<float>(slides[i]);
      }
    }
    for (uint32_t i = 0; i <= last; ++i)
      path.arms[i] = with_ends_moved(media.exact, path.arms[i], path.walls_of(i, vertices), shifts[i], shifts[i + 1]);
  }
};

}  // namespace rfsim
