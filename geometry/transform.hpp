#pragma once

#include "rfsim/kernel/vec.hpp"

namespace rfsim {

enum class UpAxis { x, y, z };

/// An affine map, given by where it takes the three axes and the origin.
struct Transform {
  Vec3d x{1, 0, 0}, y{0, 1, 0}, z{0, 0, 1}, origin{};

  [[nodiscard]] Vec3d direction(Vec3d d) const { return x * d.x + y * d.y + z * d.z; }
  [[nodiscard]] Vec3d point(Vec3d p) const { return direction(p) + origin; }
  /// This map followed by `next`.
  [[nodiscard]] Transform then(const Transform& next) const {
    return {next.direction(x), next.direction(y), next.direction(z), next.point(origin)};
  }

  [[nodiscard]] bool operator==(const Transform&) const = default;

  static Transform translation(Vec3d by);
  static Transform scaling(Vec3d by);
  /// Anticlockwise, looking against a unit axis.
  static Transform rotation(Vec3d axis, double angle_deg);
  /// The turn that brings this axis to +z.
  static Transform upright(UpAxis up);
};

}  // namespace rfsim
