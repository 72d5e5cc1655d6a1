#include "io/picture/map_views.hpp"

#include <fmt/core.h>

namespace rfsim {

std::vector<MapView> map_views(const Outcome& outcome) {
  std::vector<MapView> views;
  if (!outcome.results.map || !outcome.network) return views;
  const auto add = [&](const MapView& whole) {
    views.push_back(whole);
    for (const NetworkMaps& band : whole.network.bands) {
      const double mhz = band.frequency_hz / 1e6;
      views.push_back({whole.map, band, fmt::format("{}_{:.10g}MHz", whole.suffix, mhz),
                       fmt::format("{}{}{:.10g} MHz", whole.label, whole.label.empty() ? "" : ", ", mhz)});
    }
  };
  add({*outcome.results.map, *outcome.network});
  for (const MapResults& map : outcome.results.more_heights)
    add({map, map.network.value(), fmt::format("_{:.10g}m", map.grid.height_m),
         fmt::format("{:.10g} m", map.grid.height_m)});
  return views;
}

}  // namespace rfsim
