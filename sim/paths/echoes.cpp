#include "sim/paths/echoes.hpp"

#include <algorithm>
#include <span>

#include "geometry/joined_trees.hpp"
#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/crossing.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

std::span<const Interaction> vertices_of(const Link& link, const Path& path) {
  return std::span(link.interactions).subspan(path.first_interaction, path.interaction_count);
}

}  // namespace

Echoes::Echoes(const Scene& scene, World& world)
    : geometry_(world.geometry()), bvh_(world.host_bvh().view()), bodies_(world.host_bodies(scene)) {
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
  // An echo turns as the whole body does, and not as the face that it names.
  const auto is_flat = [&](size_t i) {
    const Body* body = bodies_.at(vertices[i].face);
    return body == nullptr || body->kind == BodyKind::plate ||
           length(vertices[i + 1].offset - vertices[i].offset) < kOneWallM;
  };
  double closing = 0;
  for (size_t i = 0; any_moves_ && i < vertices.size(); ++i) {
    // Legs in a corner are too short to take their directions from their ends.
    Vec3d outgoing = incoming;
    if (i + 1 == vertices.size()) {
      outgoing = -arrival.as<double>();
    } else if (vertices[i].kind() == InteractionKind::reflection && is_flat(i)) {
      outgoing = mirrored(incoming, geometry_.surfaces[geometry_.surface_of[vertices[i].face]].normal);
    } else if (vertices[i].kind() != InteractionKind::transmission && vertices[i + 1].offset != vertices[i].offset) {
      outgoing = normalized((vertices[i + 1].offset - vertices[i].offset).as<double>());
    }
    closing += dot(velocity_at(vertices[i]), outgoing - incoming);
    incoming = outgoing;
  }
  return closing;
}

}  // namespace rfsim
