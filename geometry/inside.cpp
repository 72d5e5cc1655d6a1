#include "geometry/inside.hpp"

#include <set>

#include "geometry/kernel/traversal.hpp"

namespace rfsim {
namespace {

bool is_inside(const PreparedGeometry& geometry, const BvhView& bvh, uint32_t object, Vec3d point) {
  const Ray ray{point.as<float>(), {0, 0, 1}, kFar};
  const RayTriangleTest test(ray);
  // Planes, since a ray may meet one triangle in several leaves, or two on their shared side.
  std::set<uint32_t> above;
  visit_along(bvh, ray, [&](const BvhTriangle& face, float& /*reach*/) {
    if (geometry.object_of[face.id] == object && test.distance(face) > 0) above.insert(geometry.surface_of[face.id]);
    return false;
  });
  return above.size() % 2 == 1;
}

}  // namespace

std::optional<Vec3d> outward_normal(const PreparedGeometry& geometry, const BvhView& bvh, uint32_t triangle) {
  // Uneven weights keep the point from under a ridge or a corner of a symmetric building.
  const Vec3d point =
      geometry.corner(triangle, 0) * 0.31 + geometry.corner(triangle, 1) * 0.33 + geometry.corner(triangle, 2) * 0.36;
  const Vec3d normal = geometry.surfaces[geometry.surface_of[triangle]].normal;
  const Vec3d step = normal * std::max(kOneWallM, 4.0 * geometry.tolerance());
  const bool ahead = is_inside(geometry, bvh, geometry.object_of[triangle], point + step);
  if (ahead == is_inside(geometry, bvh, geometry.object_of[triangle], point - step)) return std::nullopt;
  return ahead ? -normal : normal;
}

}  // namespace rfsim
