#pragma once

#include "rfsim/scene.hpp"

namespace rfsim {

/// In plan, all that the devices, the measurements and the map's cells take up.
Box<double> area_in_use(const Scene& scene);

/// A few of the places where the scene asks for a level.
std::vector<Vec3d> sample_of_targets(const Scene& scene);

}  // namespace rfsim
