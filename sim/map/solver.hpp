#pragma once

#include "rfsim/simulator.hpp"
#include "sim/backend/processor.hpp"

namespace rfsim {

/// Sets `results.map`, and adds to its rays, warnings and download time. Returns the work that it took from the back
/// end's tally; the rest is still there.
Work solve_map(const Scene& scene, World& world, const SolveControl& control, Results& results);

/// The knots that guide the first transmitter's rays; none if they are not guided.
std::vector<uint32_t> learn_first_guide(const Scene& scene, World& world);

}  // namespace rfsim
