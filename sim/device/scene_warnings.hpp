#pragma once

#include "rfsim/scene.hpp"
#include "sim/device/world.hpp"

namespace rfsim {

/// What looks wrong once the geometry is known: materials outside their range, and transmitters in or on walls.
Warnings scene_warnings(const Scene& scene, World& world);

}  // namespace rfsim
