#pragma once

#include "sim/device/processor.hpp"
#include "sim/paths/found_paths.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim {

// Both add to the results' rays, warnings and download time. The simulator books all else.

/// Finds, evaluates and prunes a batch of receivers at a time, and sets `results.paths`. Returns the work that it took
/// from the back end's tally.
Work solve_paths(const Plan& plan, World& world, const SolveControl& control, Results& results);

using FoundSink = std::function<void(FoundBatch)>;

/// Only finds. Returns where it placed each receiver.
std::vector<Placement> find_paths(const Plan& plan, World& world, const SolveControl& control, Results& results,
                                  const FoundSink& keep);

}  // namespace rfsim
