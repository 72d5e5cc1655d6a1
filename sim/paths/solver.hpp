#pragma once

#include "rfsim/simulator.hpp"

namespace rfsim {

/// The receivers of `scene.random_receivers`.
std::vector<Receiver> drop_receivers(const Scene& scene, World& world);

/// Sets `results.paths`, and adds to its rays, warnings and download time. The simulator books all else.
void solve_paths(const Scene& scene, World& world, const SolveControl& control, Results& results);

}  // namespace rfsim
