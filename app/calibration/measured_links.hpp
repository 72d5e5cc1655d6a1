#pragma once
// The links from transmitters to their measured points.

#include <functional>
#include <vector>

#include "rfsim/simulator.hpp"

namespace rfsim {

/// Gives the simulator one scene after another, each with one of `scene`'s transmitters and some of its measured
/// `points` as receivers, and adds the work, times and warnings of what `solve` returns to `totals`.
void for_each_measured_batch(
    Simulator& simulator, const Scene& scene, const SolveControl& control, Results& totals,
    const std::function<Results(const std::vector<uint32_t>& points, const SolveControl&)>& solve);

}  // namespace rfsim
