#pragma once
// Triangles that hang together.

#include <span>

#include "geometry/prepared.hpp"

namespace rfsim {

using FaceGroup = std::vector<uint32_t>;

/// Twice its area, towards the side that its winding faces.
Vec3d area_normal(const PreparedGeometry& geometry, uint32_t triangle);

Box<double> bounds_of(const PreparedGeometry& geometry, std::span<const uint32_t> triangles);

/// At a side that has a neighbour, the sum of the unit vectors that lead from it into the two triangles. It is 0 where
/// the surface goes on flat, whatever the windings.
Vec3d crease_inward(const PreparedGeometry& geometry, uint32_t triangle, int side);

/// Splits sets of triangles at the borders of objects, and at sharp creases.
class FaceGrouper {
 public:
  explicit FaceGrouper(const PreparedGeometry& geometry) : geometry_(geometry), is_left_(geometry.triangles.size()) {}

  /// Within a group, neighbours mostly follow each other.
  std::vector<FaceGroup> split(std::span<const uint32_t> triangles, double sharpest_rad = INFINITY);

 private:
  const PreparedGeometry& geometry_;
  std::vector<bool> is_left_;
};

}  // namespace rfsim
