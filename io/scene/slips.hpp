#pragma once

#include "io/sources/geometry.hpp"

namespace rfsim {

/// Adds a warning for each thing in a scene that can be solved but is probably not what was meant.
void warn_of_slips(const Node& root, const Landscape& land, const SceneGeometry& geometry, Scene& scene);

}  // namespace rfsim
