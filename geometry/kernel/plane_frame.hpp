#pragma once

#include "geometry/kernel/features.hpp"

namespace rfsim {

/// Coordinates in a surface's plane; `u` is level, so that a wall fills its bounding rectangle.
struct PlaneFrame {
  Vec3d u, v, normal;
  double offset;

  RF_HD explicit PlaneFrame(const Surface& surface) : normal(surface.normal), offset(surface.offset) {
    u = normalized(cross(std::abs(normal.z) < 0.999 ? Vec3d{0, 0, 1} : Vec3d{0, 1, 0}, normal));
    v = cross(normal, u);
  }
  /// Along u, along v, and along the normal.
  [[nodiscard]] RF_HD Vec3d coordinates(Vec3d p) const { return {dot(p, u), dot(p, v), dot(p, normal) - offset}; }
  [[nodiscard]] RF_HD Vec3d point(double at_u, double at_v) const { return u * at_u + v * at_v + normal * offset; }
};

/// More than a coordinate of this size loses by becoming a float.
RF_HD double rounding_margin(double size_m) {
  return 1e-3 + 2e-7 * size_m;
}

/// A rectangle in a PlaneFrame, empty until a point is added.
struct PlaneRect {
  float u_min = kFar, u_max = -kFar, v_min = kFar, v_max = -kFar;

  [[nodiscard]] RF_HD bool empty() const { return u_min > u_max || v_min > v_max; }
  RF_HD void add(double u, double v) {
    const double margin = rounding_margin(std::abs(u) + std::abs(v));
    u_min = min_of(u_min, static_cast<float>(u - margin));
    u_max = max_of(u_max, static_cast<float>(u + margin));
    v_min = min_of(v_min, static_cast<float>(v - margin));
    v_max = max_of(v_max, static_cast<float>(v + margin));
  }
  [[nodiscard]] RF_HD PlaneRect overlap(const PlaneRect& other) const {
    return {max_of(u_min, other.u_min), min_of(u_max, other.u_max), max_of(v_min, other.v_min),
            min_of(v_max, other.v_max)};
  }
};

}  // namespace rfsim
