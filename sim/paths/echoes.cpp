#include "sim/paths/echoes.hpp"

#include <algorithm>
#include <span>

#include "geometry/joined_trees.hpp"
#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/crossing.hpp"
#include "sim/kernel/field.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

std::span<const Interaction> vertices_of(const Link& link, const Path& path) {
  return std::span(link.interactions).subspan(path.first_interaction, path.interaction_count);
}

/// Calls `take(triangle)` for those that hang together with the first and that `belongs`, until it returns false.
/// Returns whether it got to the end, which it does not for a finely divided shape.
template <class Belongs, class Take>
bool spread_from(const PreparedGeometry& geometry, uint32_t first, const Belongs& belongs, const Take& take) {
  constexpr size_t kMostTriangles = 512;
  std::vector<uint32_t> seen{first};
  for (size_t i = 0; i < seen.size(); ++i) {
    if (seen.size() > kMostTriangles || !take(seen[i])) return false;
    for (const uint32_t next : geometry.neighbours[seen[i]]) {
      if (next != kNone && belongs(next) && std::ranges::find(seen, next) == seen.end()) seen.push_back(next);
    }
  }
  return true;
}

}  // namespace

Echoes::Echoes(const Scene& scene, World& world) : geometry_(world.geometry()), bvh_(world.host_bvh().view()) {
  auto own_index = static_cast<uint32_t>(scene.mesh->object_names.size());
  for (const SceneObject& object : scene.objects) {
    velocities_[own_index++] = object.velocity;
    for (const uint32_t index : objects_named(*scene.mesh, object.name)) velocities_[index] = object.velocity;
    any_moves_ = any_moves_ || object.velocity != Vec3d{};
  }
}

Vec3d Echoes::velocity_at(const Interaction& vertex) const {
  const auto of_face = [&](uint32_t face) {
    const auto known = velocities_.find(geometry_.object_of[face]);
    return known == velocities_.end() ? Vec3d{} : known->second;
  };
  if (vertex.face != kNone) return of_face(vertex.face);
  if (vertex.kind() == InteractionKind::scattering) return {};  // Clutter stands still.
  // A bend names no face, and lies on the rim of one.
  constexpr auto kNear = static_cast<float>(3 * kOneWallM);
  const Box<float> box{vertex.offset - Vec3f{kNear, kNear, kNear}, vertex.offset + Vec3f{kNear, kNear, kNear}};
  uint32_t first = kNone;
  visit_region(
      bvh_, [&](Vec3f center, Vec3f half) { return boxes_meet(center, half, box); },
      [&](const BvhTriangle& face) {
        const Crossing foot = line_crossing(vertex.offset.as<double>(), geometry_.faces[face.id].normal.as<double>(),
                                            face.a.as<double>(), face.b.as<double>(), face.c.as<double>(), 0.01);
        if (foot.found && std::abs(foot.distance) < kNear) first = std::min(first, face.id);
      });
  return first == kNone ? Vec3d{} : of_face(first);
}

// A vertex that moves shortens the path at the rate v . (outgoing - incoming).
double Echoes::closing_speed(const Link& link, const Path& path, Vec3f departure, Vec3f arrival) const {
  const std::span<const Interaction> vertices = vertices_of(link, path);
  Vec3d incoming = departure.as<double>();
  double closing = 0;
  for (size_t i = 0; any_moves_ && i < vertices.size(); ++i) {
    // Legs in a corner are too short to take their directions from their ends.
    Vec3d outgoing = incoming;
    if (i + 1 == vertices.size()) {
      outgoing = -arrival.as<double>();
    } else if (vertices[i].kind() == InteractionKind::reflection) {
      outgoing = mirrored(incoming, geometry_.surfaces[geometry_.surface_of[vertices[i].face]].normal);
    } else if (vertices[i].kind() != InteractionKind::transmission && vertices[i + 1].offset != vertices[i].offset) {
      outgoing = normalized((vertices[i + 1].offset - vertices[i].offset).as<double>());
    }
    closing += dot(velocity_at(vertices[i]), outgoing - incoming);
    incoming = outgoing;
  }
  return closing;
}

bool Echoes::is_small_thing(uint32_t face) const {
  constexpr double kLargestM = 5;
  if (velocities_.contains(geometry_.object_of[face])) return true;
  Box<double> box;
  const auto stays_small = [&](uint32_t triangle) {
    for (int corner = 0; corner < 3; ++corner) box.add(geometry_.corner(triangle, corner));
    return length(box.size()) < kLargestM;
  };
  return spread_from(
      geometry_, face, [](uint32_t) { return true; }, stays_small);
}

// By physical optics, a plate of sides a and b, as the wave sees them, gives a b / r^2 of an endless mirror's field
// while they are well below r, the radius of the first Fresnel zone. Each side counts up to r.
double Echoes::mirror_share(uint32_t face, Vec3d direction, double fresnel_radius_m) const {
  const Vec3d across = te_axis(direction, geometry_.surfaces[geometry_.surface_of[face]].normal);
  const Vec3d along = cross(across, direction);
  Box<double> seen;
  double area = 0, share = 0;
  const auto stays_small = [&](uint32_t triangle) {
    const Vec3d a = geometry_.corner(triangle, 0), b = geometry_.corner(triangle, 1), c = geometry_.corner(triangle, 2);
    for (const Vec3d corner : {a, b, c}) seen.add({dot(corner, across), dot(corner, along), 0});
    area += std::abs(dot(cross(b - a, c - a), direction)) / 2;
    const double longest = std::max(seen.size().x, seen.size().y);
    share = std::min(longest / fresnel_radius_m, 1.0) * std::min(area / longest / fresnel_radius_m, 1.0);
    return share < 1;
  };
  const auto in_patch = [&](uint32_t triangle) { return geometry_.patch_of[triangle] == geometry_.patch_of[face]; };
  return spread_from(geometry_, face, in_patch, stays_small) ? share : 1;
}

double Echoes::overstated_db(const Link& link, Vec3d source, double wavelength_m, bool is_radar) const {
  constexpr double kMainShare = 0.1;
  double echoes = 0, least_share = 1;
  for (const Path& path : link.paths) echoes += path.interaction_count > 0 ? path.gain : 0;
  for (const Path& path : link.paths) {
    const std::span<const Interaction> vertices = vertices_of(link, path);
    if (path.gain < kMainShare * echoes) continue;
    const auto point = [&](size_t i) { return vertices[i].offset.as<double>(); };
    const double whole_m = path.delay_s * kSpeedOfLight;
    double before_m = 0;
    for (size_t i = 0; i < vertices.size(); ++i) {
      const Vec3d leg = point(i) - (i == 0 ? source : point(i - 1));
      before_m += length(leg);
      if (vertices[i].kind() != InteractionKind::reflection || length(leg) < kOneWallM || before_m >= whole_m) continue;
      if (!is_radar && !is_small_thing(vertices[i].face)) continue;
      const double radius_m = std::sqrt(wavelength_m * before_m * (whole_m - before_m) / whole_m);
      least_share = std::min(least_share, mirror_share(vertices[i].face, normalized(leg), radius_m));
    }
  }
  return -20 * std::log10(std::max(least_share, 1e-10));
}

}  // namespace rfsim
