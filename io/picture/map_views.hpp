#pragma once

#include "rfsim/job.hpp"

namespace rfsim {

/// One set of a run's network layers: at one height, of all transmitters or of one band.
struct MapView {
  const MapResults& map;
  const NetworkMaps& network;
  std::string suffix{};  ///< Of its files' names, as in `_10m_1800MHz`; empty for the first.
  std::string label{};   ///< The same for people.

  [[nodiscard]] bool is_band() const { return network.frequency_hz > 0; }
};

/// Each height, followed by its bands. None without a map.
std::vector<MapView> map_views(const Outcome& outcome);

}  // namespace rfsim
