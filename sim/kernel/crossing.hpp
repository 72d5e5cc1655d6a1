#pragma once

#include "geometry/kernel/portable.hpp"

namespace rfsim {

struct Crossing {
  double distance;  ///< Along the line, of either sign.
  bool found;
  bool leaves;  ///< Whether the line runs the way that the triangle's winding faces.
};

/// Where a line meets a triangle, in double precision (Moeller and Trumbore, 1997). The triangle is grown by `slack`
/// times its own size.
RF_HD Crossing line_crossing(Vec3d origin, Vec3d direction, Vec3d a, Vec3d b, Vec3d c, double slack) {
  const Vec3d normal = cross(b - a, c - a);
  const double facing = dot(direction, normal);
  // A line in the triangle's plane slides along it.
  if (square(facing) <= 1e-20 * dot(normal, normal)) return {};
  const double inverse = 1 / facing;
  const Vec3d turn = cross(a - origin, direction);
  const double u = dot(c - a, turn) * inverse;
  const double v = dot(a - b, turn) * inverse;
  return {dot(a - origin, normal) * inverse, u >= -slack && v >= -slack && u + v <= 1 + slack, facing > 0};
}

}  // namespace rfsim
