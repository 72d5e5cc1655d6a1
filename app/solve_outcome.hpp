#pragma once
// For jobs that are made of several solves.

#include "rfsim/job.hpp"

namespace rfsim {

/// Adds the work and times of another solve of the same geometry.
void add_work(Results& totals, const Results& part);
/// Adds its warnings too. Empty totals become that solve.
void add_solve(Results& totals, Results part);

/// Removes the receivers and the measurements, and all that is derived from their links.
void remove_links(Scene& scene);

/// `job` gets the simulator's scene, and may give it others. It has its own again however the job ends.
Outcome keeping_scene(Simulator& simulator, const std::function<Outcome(const Scene&)>& job);

}  // namespace rfsim
