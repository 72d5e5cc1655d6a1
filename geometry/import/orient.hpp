#pragma once

#include "rfsim/geometry.hpp"

namespace rfsim {

/// Winds the faces of each closed volume outwards, however they were wound. False if the mesh has a hole.
bool orient_outwards(Mesh& mesh);

}  // namespace rfsim
