#include "geometry/face_groups.hpp"

#include <algorithm>

namespace rfsim {

Vec3d area_normal(const PreparedGeometry& geometry, uint32_t triangle) {
  const Vec3d a = geometry.corner(triangle, 0);
  return cross(geometry.corner(triangle, 1) - a, geometry.corner(triangle, 2) - a);
}

Box<double> bounds_of(const PreparedGeometry& geometry, std::span<const uint32_t> triangles) {
  Box<double> bounds;
  for (const uint32_t triangle : triangles) {
    for (int corner = 0; corner < 3; ++corner) bounds.add(geometry.corner(triangle, corner));
  }
  return bounds;
}

Vec3d crease_inward(const PreparedGeometry& geometry, uint32_t triangle, int side) {
  const Vec3d from = geometry.corner(triangle, side);
  const Vec3d along = normalized(geometry.corner(triangle, (side + 1) % 3) - from);
  const auto into = [&](uint32_t t) {
    const Vec3d bulk = geometry.corner(t, 0) + geometry.corner(t, 1) + geometry.corner(t, 2) - from * 3.0;
    return normalized(bulk - along * dot(bulk, along));
  };
  return into(triangle) + into(geometry.neighbours[triangle][side]);
}

std::vector<FaceGroup> FaceGrouper::split(std::span<const uint32_t> triangles, double sharpest_rad) {
  for (const uint32_t triangle : triangles) is_left_[triangle] = true;
  std::vector<FaceGroup> groups;
  std::vector<uint32_t> open;
  for (const uint32_t seed : triangles) {
    if (!is_left_[seed]) continue;
    is_left_[seed] = false;
    FaceGroup& group = groups.emplace_back();
    for (open = {seed}; !open.empty();) {
      const uint32_t triangle = group.emplace_back(open.back());
      open.pop_back();
      for (int side = 0; side < 3; ++side) {
        const uint32_t next = geometry_.neighbours[triangle][side];
        if (next == kNone || !is_left_[next] || geometry_.object_of[next] != geometry_.object_of[triangle]) continue;
        if (sharpest_rad < kPi<double> && geometry_.patch_of[next] != geometry_.patch_of[triangle] &&
            length(crease_inward(geometry_, triangle, side)) > 2 * std::sin(sharpest_rad / 2))
          continue;
        is_left_[next] = false;
        open.push_back(next);
      }
    }
  }
  return groups;
}

}  // namespace rfsim
