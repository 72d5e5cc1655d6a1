#include "sim/physics/ridges.hpp"

#include "geometry/face_groups.hpp"
#include "geometry/joined_trees.hpp"
#include "sim/kernel/over_roof.hpp"

namespace rfsim {
namespace {

/// Whether a triangle's side is a crest too gentle to be a wedge.
bool is_gentle_crest(const PreparedGeometry& geometry, uint32_t triangle, int side) {
  // Flatter is rounding, and sharper is a wedge, which the edges have already.
  constexpr double kFlattestRad = 1e-5;
  constexpr double kSharpestRad = 2 * kPi<double> / 180;
  const uint32_t other = geometry.neighbours[triangle][side];
  if (other == kNone || other < triangle || geometry.surface_of[other] == geometry.surface_of[triangle]) return false;
  const Vec3d inward = crease_inward(geometry, triangle, side);
  const double bend = length(inward);
  return bend > kFlattestRad && bend <= kSharpestRad && inward.z < -0.1 * bend;
}

/// Each is a triangle without area.
struct RidgeLines {
  std::vector<Vec3d> ends;
  std::vector<TriangleCorners> ridges;
};

RidgeLines find_ridges(const PreparedGeometry& geometry, const EdgeSet& edges, const Terrain* rounded) {
  std::vector<Vec3d> ends;
  std::vector<TriangleCorners> ridges;
  const auto add = [&](Vec3d a, Vec3d b) {
    if (lies_on_terrain(rounded, geometry, a, b)) return;
    const auto first = static_cast<uint32_t>(ends.size());
    ends.insert(ends.end(), {a, b});
    ridges.push_back({first, first + 1, first + 1});
  };
  for (const Edge& edge : edges.edges) {
    if (is_ridge(wedge_shape<double>(edge))) add(edge.start, edge.start + edge.direction * edge.length);
  }
  for (uint32_t triangle = 0; triangle < geometry.triangles.size(); ++triangle) {
    for (int side = 0; side < 3; ++side) {
      if (!is_gentle_crest(geometry, triangle, side) || edges.bodies.is_round(geometry.patch_of[triangle])) continue;
      add(geometry.corner(triangle, side), geometry.corner(triangle, (side + 1) % 3));
    }
  }
  return {std::move(ends), std::move(ridges)};
}

}  // namespace

Bvh build_ridges(const PreparedGeometry& geometry, const EdgeSet& edges, const Terrain* rounded) {
  const auto [ends, ridges] = find_ridges(geometry, edges, rounded);
  return build_bvh(ends, ridges, geometry.tolerance(), SpatialSplits::off);
}

Bvh build_loose_ridges(const PreparedGeometry& geometry, const EdgeSet& edges, const Bvh* at_rest) {
  const auto [ends, ridges] = find_ridges(geometry, edges, nullptr);
  // It is small, and far from the origin.
  const float padding = geometry.tolerance() + static_cast<float>(length(geometry.bounds.center()) * 0x1p-20);
  // A tree without ridges has one record too.
  if (at_rest != nullptr && ridges.size() > 1 && ridges.size() == at_rest->triangle_count)
    return refitted(*at_rest, ends, ridges, padding);
  return build_bvh(ends, ridges, padding, SpatialSplits::off, nullptr, kJoiningDepth);
}

}  // namespace rfsim
