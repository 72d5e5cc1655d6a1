#include "geometry/bodies.hpp"

#include <algorithm>
#include <map>
#include <unordered_map>

#include "geometry/joined_trees.hpp"
#include "geometry/kernel/traversal.hpp"
#include "geometry/rounds.hpp"

namespace rfsim {
namespace {

/// Across the sphere round a small thing. A van is one, and a house is not.
constexpr double kLargestThingM = 6.5;
/// Gentler creases of a small thing stand for a curve. Sixteen sides make 22.5 degrees.
constexpr double kSmoothRad = 25 * kPi<double> / 180;

Vec3d centroid_of(const PreparedGeometry& geometry, uint32_t triangle) {
  return (geometry.corner(triangle, 0) + geometry.corner(triangle, 1) + geometry.corner(triangle, 2)) / 3.0;
}

Vec3d middle_of(const PreparedGeometry& geometry, const FaceGroup& faces) {
  Vec3d sum{};
  double area = 0;
  for (const uint32_t triangle : faces) {
    const double own = length(area_normal(geometry, triangle));
    sum = sum + centroid_of(geometry, triangle) * own;
    area += own;
  }
  return sum / area;
}

bool is_small(const PreparedGeometry& geometry, const FaceGroup& thing) {
  const Vec3d middle = middle_of(geometry, thing);
  return std::ranges::all_of(thing, [&](uint32_t triangle) {
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int corner) {
      return length(geometry.corner(triangle, corner) - middle) < kLargestThingM / 2;
    });
  });
}

Box<double> own_bounds(const PreparedGeometry& geometry, const Body& body, const FaceGroup& faces) {
  Box<double> bounds;
  for (const uint32_t triangle : faces) {
    for (int corner = 0; corner < 3; ++corner) bounds.add(body.to_own(geometry.corner(triangle, corner) - body.center));
  }
  return bounds;
}

/// Its every crease bends towards its middle, and it is open only where it stands.
bool is_convex(const PreparedGeometry& geometry, const FaceGroup& thing) {
  const double bottom = bounds_of(geometry, thing).min.z + kOneWallM;
  const Vec3d middle = middle_of(geometry, thing);
  return std::ranges::all_of(thing, [&](uint32_t triangle) {
    const Vec3d normal = normalized(area_normal(geometry, triangle)), point = geometry.corner(triangle, 0);
    return std::ranges::all_of(std::array{0, 1, 2}, [&](int side) {
      const uint32_t next = geometry.neighbours[triangle][side];
      if (next == kNone)
        return std::max(geometry.corner(triangle, side).z, geometry.corner(triangle, (side + 1) % 3).z) < bottom;
      return geometry.patch_of[next] == geometry.patch_of[triangle] ||
             dot(centroid_of(geometry, next) - point, normal) * dot(middle - point, normal) > 0;
    });
  });
}

class BodyFinder {
 public:
  BodyFinder(const PreparedGeometry& geometry, const Bvh& bvh)
      : geometry_(geometry), bvh_(bvh), grouper_(geometry), is_loose_(geometry.triangles.size()) {
    set_.of_patch.assign(geometry.patches, kNone);
  }

  BodySet find(FaceGroup triangles) {
    for (const RoundFaces& round : find_rounds(geometry_, bvh_, triangles, grouper_)) add_round(round);
    std::erase_if(triangles, [&](uint32_t triangle) { return is_loose_[triangle]; });
    std::vector<FaceGroup> things = grouper_.split(triangles);
    std::erase_if(things, [&](const FaceGroup& thing) { return !is_small(geometry_, thing); });
    for (const FaceGroup& thing : things) {
      for (const uint32_t triangle : thing) is_loose_[triangle] = true;
    }
    for (const FaceGroup& thing : things) {
      if (is_built_in(thing)) continue;
      if (!is_convex(geometry_, thing)) {
        add_faces(thing, thing).is_convex = false;
        continue;
      }
      for (const FaceGroup& part : grouper_.split(thing, kSmoothRad)) add_faces(part, thing);
    }
    return set_.bodies.empty() ? BodySet{} : std::move(set_);
  }

 private:
  /// A door or a piece of wall goes on in the faces that it touches. What only stands on one does not.
  [[nodiscard]] bool is_built_in(const FaceGroup& thing) const {
    const Box<double> bounds = bounds_of(geometry_, thing);
    const Vec3d half = bounds.size() / 2.0 + Vec3d{kOneWallM, kOneWallM, kOneWallM}, middle = bounds.center();
    const Box<float> region{(middle - half).as<float>(), (middle + half).as<float>()};
    bool touches = false;
    visit_region(
        bvh_.view(), [&](Vec3f center, Vec3f size) { return !touches && boxes_meet(center, size, region); },
        [&](const BvhTriangle& other) {
          if (touches || is_loose_[other.id]) return;
          const Surface& plane = geometry_.surfaces[geometry_.surface_of[other.id]];
          const Box<double> box = bounds_of(geometry_, {&other.id, 1});
          const double height = dot(plane.normal, middle) - plane.offset;
          const bool carries_it = std::abs(plane.normal.z) > 0.7 && height * plane.normal.z > kOneWallM;
          const auto reaches_plane = [&](uint32_t triangle) {
            return std::ranges::any_of(std::array{0, 1, 2}, [&](int corner) {
              return (dot(plane.normal, geometry_.corner(triangle, corner)) - plane.offset) * std::copysign(1, height) <
                     kOneWallM;
            });
          };
          touches = !carries_it && boxes_meet(box.center().as<float>(), (box.size() / 2.0).as<float>(), region) &&
                    std::ranges::any_of(thing, reaches_plane);
        });
    return touches;
  }

  Body& add(const Body& body, const FaceGroup& faces) {
    for (const uint32_t triangle : faces) {
      set_.of_patch[geometry_.patch_of[triangle]] = static_cast<uint32_t>(set_.bodies.size());
      is_loose_[triangle] = true;
    }
    return set_.bodies.emplace_back(body);
  }

  void add_round(const RoundFaces& round) {
    const auto index = static_cast<uint32_t>(set_.bodies.size());
    add(round.body, round.faces).round = index;
    for (const FaceGroup& end : round.ends) add_faces(end, round.faces).round = index;
  }

  /// Along the longest border of its largest flat face, so that it turns with the shape.
  [[nodiscard]] Body framed(const FaceGroup& faces, uint32_t largest_patch) const {
    Body body{};
    Vec3d longest{};
    for (const uint32_t triangle : faces) {
      for (int side = 0; side < 3 && geometry_.patch_of[triangle] == largest_patch; ++side) {
        const uint32_t next = geometry_.neighbours[triangle][side];
        const Vec3d along = geometry_.corner(triangle, (side + 1) % 3) - geometry_.corner(triangle, side);
        if ((next != kNone && geometry_.patch_of[next] == largest_patch) || length(along) <= length(longest)) continue;
        longest = along;
        body.face = triangle;
      }
    }
    body.axes[2] = geometry_.surfaces[geometry_.surface_of[body.face]].normal;
    body.axes[1] = length(longest) > 0 ? normalized(cross(body.axes[2], longest)) : perpendicular(body.axes[2]);
    body.axes[0] = cross(body.axes[1], body.axes[2]);
    const Box<double> bounds = own_bounds(geometry_, body, faces);
    body.center = body.from_own(bounds.center());
    body.half = bounds.size() / 2.0;
    return body;
  }

  /// A plate or a shell.
  Body& add_faces(FaceGroup faces, const FaceGroup& thing) {
    std::map<uint32_t, double> patch_areas;
    std::unordered_map<uint32_t, FaceGroup> at_vertex;
    for (const uint32_t triangle : faces) {
      patch_areas[geometry_.patch_of[triangle]] += length(area_normal(geometry_, triangle)) / 2;
      for (int corner = 0; corner < 3; ++corner) at_vertex[geometry_.triangles[triangle][corner]].push_back(triangle);
    }
    Body body = framed(faces, std::ranges::max_element(patch_areas, {}, [](auto& each) { return each.second; })->first);
    body.kind = patch_areas.size() == 1 ? BodyKind::plate : BodyKind::shell;
    body.thing = own_bounds(geometry_, body, thing);
    body.first_facet = static_cast<uint32_t>(set_.facets.size());
    body.facet_count = static_cast<uint32_t>(faces.size());
    std::ranges::stable_sort(faces, {}, [&](uint32_t triangle) { return geometry_.faces[triangle].material; });
    double mirror_side_m = 0, curved_m2 = 0, turned = 0;
    for (const uint32_t triangle : faces) {
      const Vec3d normal = normalized(area_normal(geometry_, triangle));
      Facet facet{{}, {}, geometry_.faces[triangle].material, 0};
      double turn_rad = 0;
      for (int corner = 0; corner < 3; ++corner) {
        const Vec3d smooth = body.kind == BodyKind::plate
                                 ? normal
                                 : smooth_normal(normal, at_vertex[geometry_.triangles[triangle][corner]], patch_areas);
        facet.corners[corner] = body.to_own(geometry_.corner(triangle, corner) - body.center).as<float>();
        facet.normals[corner] = body.to_own(smooth).as<float>();
        turn_rad = std::max(turn_rad, length(smooth - normal));
      }
      const double area = length(area_normal(geometry_, triangle)) / 2;
      body.area_m2 += static_cast<float>(area);
      if (turn_rad > 1e-4) {
        curved_m2 += area;
        turned += 2 * turn_rad * area;
      } else {
        facet.flat_side_m = static_cast<float>(std::sqrt(patch_areas[geometry_.patch_of[triangle]]));
        mirror_side_m = std::max<double>(mirror_side_m, facet.flat_side_m);
      }
      set_.facets.push_back(facet);
    }
    // A narrow strip is summed in pieces, of which there must not be too many.
    if (body.kind == BodyKind::plate) mirror_side_m = std::max(mirror_side_m, length(body.half) / 4);
    body.mirror_side_mm = static_cast<uint16_t>(std::min(1e3 * mirror_side_m, UINT16_MAX - 1.0));
    body.crease_rad = static_cast<float>(curved_m2 > 0 ? turned / curved_m2 : 0);
    return add(body, faces);
  }

  /// At a corner of a face with this normal: the mean of the flat faces there that run smoothly into it. A much larger
  /// one has all the say, so that a panel stays flat beside its rounded rim.
  [[nodiscard]] Vec3d smooth_normal(Vec3d own, const FaceGroup& around, const std::map<uint32_t, double>& areas) const {
    constexpr double kMuchLarger = 4;
    std::map<uint32_t, Vec3d> normals;
    double largest = 0;
    for (const uint32_t triangle : around) {
      const Vec3d normal = geometry_.surfaces[geometry_.surface_of[triangle]].normal;
      if (std::abs(dot(normal, own)) < std::cos(1.5 * kSmoothRad)) continue;
      normals[geometry_.patch_of[triangle]] = dot(normal, own) < 0 ? -normal : normal;
      largest = std::max(largest, areas.at(geometry_.patch_of[triangle]));
    }
    Vec3d sum{};
    for (const auto& [patch, normal] : normals)
      sum = sum + (kMuchLarger * areas.at(patch) > largest ? normal : Vec3d{});
    return largest > 0 ? normalized(sum) : own;
  }

  const PreparedGeometry& geometry_;
  const Bvh& bvh_;
  FaceGrouper grouper_;
  std::vector<bool> is_loose_;  ///< By triangle: it is part of a round or a small thing.
  BodySet set_;
};

}  // namespace

BodySet find_bodies(const PreparedGeometry& geometry, const Bvh& bvh, const std::vector<bool>& of_things) {
  FaceGroup triangles;
  for (uint32_t triangle = 0; triangle < geometry.triangles.size(); ++triangle) {
    if (of_things[geometry.faces[triangle].material]) triangles.push_back(triangle);
  }
  return triangles.empty() ? BodySet{} : BodyFinder(geometry, bvh).find(std::move(triangles));
}

BodySet whole_target(const PreparedGeometry& geometry, CrossSection cross_section) {
  if (geometry.triangles.empty()) return {};
  // A sheet too must hold the point that its echo comes from.
  const Vec3d half = geometry.bounds.size() / 2.0 + Vec3d{1e-4, 1e-4, 1e-4};
  Body body{geometry.bounds.center(), {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, half, BodyKind::target, 0};
  body.thing = {-half, half};
  body.cross_section = cross_section;
  for (uint32_t triangle = 0; triangle < geometry.triangles.size(); ++triangle)
    body.area_m2 += static_cast<float>(length(area_normal(geometry, triangle)) / 2);
  return {{body}, {}, std::vector<uint32_t>(geometry.patches, 0)};
}

void append_bodies(BodySet& set, const BodySet& more, uint32_t first_triangle, uint32_t first_patch, uint32_t patches) {
  if (set.bodies.empty() && more.bodies.empty()) return;
  const auto first_body = static_cast<uint32_t>(set.bodies.size());
  const auto shifted = [&](uint32_t body) { return body == kNone ? kNone : first_body + body; };
  set.of_patch.resize(patches, kNone);
  std::ranges::transform(more.of_patch, set.of_patch.begin() + first_patch, shifted);
  for (Body body : more.bodies) {
    body.face += first_triangle;
    body.round = shifted(body.round);
    body.first_facet += static_cast<uint32_t>(set.facets.size());
    set.bodies.push_back(body);
  }
  set.facets.insert(set.facets.end(), more.facets.begin(), more.facets.end());
}

}  // namespace rfsim
