#pragma once
// Which transmitters share their rays, and which share a whole trace.

#include "rfsim/scene.hpp"

namespace rfsim {

/// What a shared trace radiates in place of its site's antennas. It is alike in all azimuths.
struct StandIn {
  Polarization polarization;
  /// It favours the horizon, as sector panels do. Near a mast, what they send there and walls return outweighs the
  /// direct wave, and rays must be guided to it.
  bool is_panel;

  [[nodiscard]] Antenna antenna() const;
};

/// Transmitters at one position and on one frequency, such as the sectors of a mast. They launch the same rays.
struct Site {
  Vec3d position;
  double frequency_hz;
  std::vector<uint32_t> transmitters;  ///< Indices into the scene's, rising.
  uint32_t key = 0;                    ///< Numbers its rays: the first transmitter at this position and frequency.
  std::optional<StandIn> shared{};     ///< If set, it is traced once, and the departures are kept.
  double focus_m = 0;  ///< It may be the best server this far off, and gets less work beyond. 0 is everywhere.
};

/// In the order of their first transmitters.
std::vector<Site> sites_of(const Scene& scene);

/// The sites, each split into the traces that it takes: one for antennas that can share it, and one for each other.
std::vector<Site> traces_of(const Scene& scene);

/// That of a shared trace which suits the antenna, if any does.
std::optional<Polarization> polarization_of_trace(const Antenna& antenna);

}  // namespace rfsim
