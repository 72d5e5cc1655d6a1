#pragma once

#include "io/scene/geometry.hpp"

namespace rfsim {

/// Adds a warning for each thing in a scene that can be solved but is probably not what was meant.
void warn_of_slips(const Node& root, const Landscape& land, const SceneGeometry& geometry, Scene& scene);

/// Whether a mesh that was taken as Z-up looks like one with Y up: wide in x and z, and open above.
bool looks_y_up(const Mesh& mesh);

/// Whether a mesh is as wide as a town, and has too little area in plan to have a ground under it.
bool lacks_ground(const Mesh& mesh);

}  // namespace rfsim
