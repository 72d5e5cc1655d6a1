#pragma once

#include "sim/device/world.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim {

/// Foresees what `narrow_windows` will do, in a time that hardly grows with the network. A few sites are narrowed among
/// their neighbours, and each other site takes the window of the nearest of those.
void foresee_windows(const Scene& scene, World& world, MapPlan& map);

}  // namespace rfsim
