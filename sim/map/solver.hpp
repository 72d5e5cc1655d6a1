#pragma once

#include "rfsim/simulator.hpp"
#include "sim/map/sink.hpp"
#include "sim/map/sites.hpp"

namespace rfsim {

struct MapReport {
  Work work;  ///< What the solver took from the back end's tally; the rest is still there.
  uint64_t rays = 0;
  Warnings warnings;
};

/// Traces the scene's map for some of its sites, and hands each finished window to the sink.
MapReport solve_map(const Scene& scene, const std::vector<Site>& sites, World& world, const SolveControl& control,
                    MapSink& sink);

}  // namespace rfsim
