#pragma once
// Signs that a mesh is not what its user meant.

#include "rfsim/geometry.hpp"

namespace rfsim {

bool is_town_sized(const Box<double>& box);

/// Whether a mesh that was taken as Z-up looks like one with Y up: wide in x and z, and open above.
bool looks_y_up(const Mesh& mesh);

/// Whether a mesh is as wide as a town, and has too little area in plan to have a ground under it.
bool lacks_ground(const Mesh& mesh);

}  // namespace rfsim
