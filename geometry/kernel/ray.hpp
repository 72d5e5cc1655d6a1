#pragma once

#include "geometry/kernel/portable.hpp"

namespace rfsim {

/// The points from `origin` to `origin + direction * reach`. The direction has unit length.
struct Ray {
  Vec3f origin;
  Vec3f direction;
  float reach;
};

struct Hit {
  float distance;     ///< The ray's reach if nothing was hit.
  uint32_t triangle;  ///< kNone if nothing was hit.

  [[nodiscard]] RF_HD bool found() const { return triangle != kNone; }
};

/// A point is indoors if this ray hits anything. One that lies on a roof is not.
RF_HD Ray ray_to_sky(Vec3f point, float tolerance) {
  return {{point.x, point.y, point.z + 2 * tolerance}, {0, 0, 1}, kFar};
}

/// Faces within this distance of each other along a ray are one wall.
inline constexpr double kOneWallM = 0.01;

}  // namespace rfsim
