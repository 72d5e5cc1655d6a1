#pragma once

#include "rfsim/simulator.hpp"
#include "sim/device/world.hpp"

namespace rfsim {

/// What rfsim's own tools, such as the sweep and calibration, may see of a simulator.
struct SimulatorInsides {
  static World& world(const Simulator& simulator);
  /// Runs a job on the simulator's scene, and gives its results what every solve reports: the back end, warnings,
  /// times and work. The job returns any work that it took from the back end's tally.
  static Results run(Simulator& simulator, const std::function<Work(const Scene&, World&, Results&)>& job);
};

}  // namespace rfsim
