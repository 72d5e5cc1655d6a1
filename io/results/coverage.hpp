#pragma once
// How much of a map, of its people and of each building is served.

#include "io/results/summary.hpp"

namespace rfsim {

/// For outdoor and indoor cells, and for any people.
Json coverage_json(const Scene& scene, const MapResults& map, const NetworkMaps& network);

/// A row for each building at each of the map's heights.
std::string buildings_csv(const Outcome& outcome);

}  // namespace rfsim
