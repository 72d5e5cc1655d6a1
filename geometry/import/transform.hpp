#pragma once

#include "geometry/import/model.hpp"

namespace rfsim {

/// From a 4 x 4 matrix, row by row.
inline Transform affine_of_rows(const std::array<double, 16>& m) {
  return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

/// Moves every vertex. Throws InputError if that takes one past the limit on coordinates.
void transform_mesh(Mesh& mesh, const Transform& transform, const Location& where);

}  // namespace rfsim
