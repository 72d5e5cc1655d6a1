#include "geometry/overlaps.hpp"

#include "geometry/joined_trees.hpp"
#include "geometry/kernel/traversal.hpp"
#include "geometry/parallel.hpp"

namespace rfsim {
namespace {

/// Whether a side of the first of two coplanar triangles has all of the second beyond it, or on it.
bool keeps_clear_of(const PreparedGeometry& geometry, uint32_t first, uint32_t second) {
  const Vec3d a = geometry.corner(first, 0);
  const Vec3d normal = cross(geometry.corner(first, 1) - a, geometry.corner(first, 2) - a);
  for (int side = 0; side < 3; ++side) {
    const Vec3d from = geometry.corner(first, side);
    const Vec3d inwards = normalized(cross(normal, geometry.corner(first, (side + 1) % 3) - from));
    const auto outside = [&](int corner) {
      return dot(geometry.corner(second, corner) - from, inwards) < geometry.tolerance();
    };
    if (outside(0) && outside(1) && outside(2)) return true;
  }
  return false;
}

}  // namespace

Overlaps::Overlaps(const PreparedGeometry& geometry) : geometry_(geometry), has_rival_(geometry.triangles.size()) {
  constexpr uint32_t kMixed = kNone - 1;
  std::vector<uint32_t> material_so_far(geometry.surfaces.size(), kNone);
  for (size_t triangle = 0; triangle < has_rival_.size(); ++triangle) {
    uint32_t& material = material_so_far[geometry.surface_of[triangle]];
    const uint32_t own = geometry.faces[triangle].material;
    material = material == kNone || material == own ? own : kMixed;
  }
  std::vector<TriangleCorners> corners;
  for (uint32_t triangle = 0; triangle < has_rival_.size(); ++triangle) {
    if (material_so_far[geometry.surface_of[triangle]] != kMixed) continue;
    members_.push_back(triangle);
    corners.push_back(geometry.triangles[triangle]);
  }
  tree_ = build_bvh(geometry.vertices, corners, geometry.tolerance(), SpatialSplits::off);
  parallel_each(members_.size(),
                [&](size_t member) { has_rival_[members_[member]] = is_overlapped(members_[member]) ? 1 : 0; });
}

bool Overlaps::is_overlapped(uint32_t triangle) const {
  Box<float> box;
  for (int corner = 0; corner < 3; ++corner) box.add(geometry_.corner(triangle, corner).as<float>());
  bool found = false;
  const auto is_near = [&](Vec3f center, Vec3f half) { return !found && boxes_meet(center, half, box); };
  visit_region(tree_.view(), is_near, [&](const BvhTriangle& member) {
    const uint32_t rival = members_[member.id];
    found = found || (rival < triangle && geometry_.surface_of[rival] == geometry_.surface_of[triangle] &&
                      geometry_.faces[rival].material != geometry_.faces[triangle].material &&
                      !keeps_clear_of(geometry_, triangle, rival) && !keeps_clear_of(geometry_, rival, triangle));
  });
  return found;
}

Hit Overlaps::first_at(const Ray& ray, Hit hit) const {
  constexpr auto kReach = static_cast<float>(kOneWallM);
  const Vec3f normal = geometry_.faces[hit.triangle].normal;
  const Ray across{ray.origin + ray.direction * hit.distance - normal * kReach, normal, 2 * kReach};
  const RayTriangleTest test(across);
  visit_along(tree_.view(), across, [&](const BvhTriangle& member, float& /*reach*/) {
    const uint32_t rival = members_[member.id];
    if (rival < hit.triangle && geometry_.surface_of[rival] == geometry_.surface_of[hit.triangle] &&
        test.distance(member) >= 0) {
      hit.triangle = rival;
    }
    return false;
  });
  return hit;
}

}  // namespace rfsim
