#pragma once
// Several workers in one process, each on a thread of its own, that may in turn be part of a team of processes.

#include <functional>

#include "rfsim/simulator.hpp"

namespace rfsim {

/// Runs `work(team, index)` for each of `workers` workers, the first on the calling thread. `processes` may be null;
/// otherwise the team spans the workers of all of them. When one worker throws, the others are released from
/// `Team::sum`, and that first exception is passed on once all have ended.
void run_team(uint32_t workers, Team* processes, const std::function<void(Team&, uint32_t)>& work);

}  // namespace rfsim
