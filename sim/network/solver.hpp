#pragma once

#include "sim/network/trace_cache.hpp"

namespace rfsim {

/// Solves the scene's map at each of its heights, site by site. Returns the work that it took from the back end's
/// tally; the rest is still there.
Work solve_network(const Scene& scene, World& world, const SolveControl& control, TraceCache& cache, Results& results);

/// 1 for each cell with geometry above it.
std::vector<uint8_t> indoor_cells(const PlacedSurface& surface, World& world);

}  // namespace rfsim
