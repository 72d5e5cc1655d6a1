#pragma once

#include "rfsim/simulator.hpp"
#include "sim/backend/world.hpp"

namespace rfsim {

/// What rfsim's own tools, such as the sweep, may see of a simulator.
struct SimulatorInsides {
  static World& world(const Simulator& simulator);
};

}  // namespace rfsim
