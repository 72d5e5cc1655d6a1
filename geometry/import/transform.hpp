#pragma once

#include "geometry/import/model.hpp"

namespace rfsim {

/// An affine map, given by where it takes the three axes and the origin.
struct Transform {
  Vec3d x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin{};

  [[nodiscard]] Vec3d direction(Vec3d d) const { return x * d.x + y * d.y + z * d.z; }
  [[nodiscard]] Vec3d point(Vec3d p) const { return direction(p) + origin; }
  /// This map followed by `next`.
  [[nodiscard]] Transform then(const Transform& next) const {
    return {next.direction(x), next.direction(y), next.direction(z), next.point(origin)};
  }

  static Transform translation(Vec3d by);
  static Transform scaling(Vec3d by);
  /// Anticlockwise, looking against a unit axis.
  static Transform rotation(Vec3d axis, double angle_deg);
  /// The turn that brings this axis to +z.
  static Transform upright(UpAxis up);
};

/// From a 4 x 4 matrix, row by row.
inline Transform affine_of_rows(const std::array<double, 16>& m) {
  return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

/// Moves every vertex. Throws InputError if that takes one past the limit on coordinates.
void transform_mesh(Mesh& mesh, const Transform& transform, const Location& where);

}  // namespace rfsim
