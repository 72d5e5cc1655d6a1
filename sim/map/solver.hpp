#pragma once

#include "rfsim/simulator.hpp"
#include "sim/map/sink.hpp"
#include "sim/map/sites.hpp"

namespace rfsim {

/// Traces the scene's map for some of its sites, and hands each finished window to the sink. Its rays must have been
/// chosen. A shared site needs learned sampling, and names one transmitter. Returns the work that it took from the back
/// end's tally; the rest is still there.
Work solve_map(Scene scene, const PlacedSurface& surface, const std::vector<Site>& sites, World& world,
               const SolveControl& control, MapSink& sink);

}  // namespace rfsim
