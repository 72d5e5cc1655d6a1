#pragma once

#include "rfsim/scene.hpp"
#include "sim/device/world.hpp"

namespace rfsim {

/// See MapResults::building_height_m. Without a terrain or a flat ground, the ground is the geometry's lowest point.
std::vector<float> building_heights(const Scene& scene, World& world);

}  // namespace rfsim
