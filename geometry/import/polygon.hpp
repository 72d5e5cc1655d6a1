#pragma once

#include <cstdint>
#include <vector>

#include "rfsim/error.hpp"
#include "rfsim/geometry.hpp"

namespace rfsim {

/// Adds triangles that fill a flat polygon. Each ring lists indices of the mesh's vertices: first the outline, whose
/// winding the triangles get, then any holes, wound either way. Throws InputError past the limit on corners.
void add_polygon(Mesh& mesh, const std::vector<std::vector<uint32_t>>& rings, uint32_t material, const Location& where);

}  // namespace rfsim
