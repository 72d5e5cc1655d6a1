#pragma once

#include "sim/device/world.hpp"

namespace rfsim {

/// For each link of the scene that is not upright.
std::vector<LinkProfile> link_profiles(const Scene& scene, World& world);

}  // namespace rfsim
