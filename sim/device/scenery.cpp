#include "sim/device/scenery.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "base/text.hpp"
#include "geometry/joined_trees.hpp"
#include "geometry/parallel.hpp"
#include "sim/physics/ridges.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {

bool Scenery::displace(std::vector<uint32_t> objects) {
  if (objects == displaced_) return false;
  Layout left;
  if (!objects.empty()) {
    left = without_objects(*mesh_.geometry, *mesh_.bvh, *mesh_.edges, rounded_, objects);
    left.ridges = build_ridges(left.geometry, left.edges, rounded_);
  }
  left_ = std::move(left);
  fixed_ = objects.empty() ? mesh_ : LayoutView{&left_.geometry, &left_.bvh, &left_.edges, &left_.ridges};
  displaced_ = std::move(objects);
  whole_ = {};
  fixed_edges_kept_ = 0;
  return true;
}

Scenery::Loose& Scenery::prepared(const Scene& scene, const SceneObject& object) {
  const auto known = loose_.find(object.name);
  if (known != loose_.end() && known->second.mesh == object.mesh && known->second.material == object.material &&
      known->second.rcs == object.rcs)
    return known->second;
  ObjectShape shape = shape_of(scene, object);
  const std::vector<uint32_t> objects = std::exchange(shape.mesh.objects, {});
  Loose loose{object.mesh, object.material, object.rcs, shape.bounds,
              loose_layout(shape.mesh, materials_of_things(scene), object.rcs)};
  PreparedGeometry& geometry = loose.shape.geometry;
  loose.shape.ridges = build_loose_ridges(geometry, loose.shape.edges, nullptr);
  for (size_t i = 0; i < geometry.triangles.size(); ++i) {
    if (!objects.empty()) geometry.object_of[i] = objects[geometry.input_of[i]];
    geometry.input_of[i] = shape.inputs[geometry.input_of[i]];
  }
  if (!object.mesh) geometry.warnings = {};  // The scene's mesh has had them.
  return loose_.insert_or_assign(object.name, std::move(loose)).first->second;
}

void Scenery::move(const SceneObject& object, Loose& loose) const {
  const Transform pose = Transform::translation(loose.shape.geometry.origin)
                             .then(pose_of(object, loose.bounds))
                             .then(Transform::translation(-mesh_.geometry->origin));
  if (loose.pose == pose) return;
  if (length(pose.origin) > kLargestSceneM / 2) {
    throw InputError(object.where,
                     fmt::format("object {} is {:.0f} km from the middle of the scene, and the limit is {:.0f} km",
                                 in_quotes(object.name), length(pose.origin) / 1e3, kLargestSceneM / 2e3));
  }
  Layout moved = posed(loose.shape, pose, mesh_.geometry->tolerance());
  moved.ridges = build_loose_ridges(moved.geometry, moved.edges, &loose.shape.ridges);
  loose.posed = std::move(moved);
  loose.pose = pose;
}

bool Scenery::arrange(const Scene& scene) {
  // First what may be refused, so that the whole then stays as it was.
  std::vector<std::pair<const SceneObject*, Loose*>> standing;
  std::vector<LayoutPart> parts;
  std::vector<TreeBranch> ridges;
  auto input = static_cast<uint32_t>(scene.mesh->triangles.size());
  auto index = static_cast<uint32_t>(scene.mesh->object_names.size());
  for (const SceneObject& object : scene.objects) {
    if (Loose* loose = is_loose(object) ? &prepared(scene, object) : nullptr;
        loose != nullptr && !loose->shape.geometry.triangles.empty()) {
      standing.emplace_back(&object, loose);
      parts.push_back({&loose->posed, object.mesh ? input : 0, index});
      ridges.push_back({&loose->posed.ridges});
    }
    if (object.mesh) input += static_cast<uint32_t>(object.mesh->triangles.size());
    ++index;
  }
  parallel_each(
      standing.size(), [&](size_t i) { move(*standing[i].first, *standing[i].second); }, 4);

  const bool has_changed = displace(displaced_objects(scene));
  loose_tree_ =
      assemble_layout(*fixed_.geometry, *fixed_.bvh, *fixed_.edges, rounded_, parts, whole_, fixed_edges_kept_);
  graft_tree(*fixed_.ridges, join_trees(ridges), whole_.ridges);
  std::set<std::string_view> names;
  for (const SceneObject& object : scene.objects) names.insert(object.name);
  std::erase_if(loose_, [&](const auto& entry) { return !names.contains(entry.first); });
  return has_changed;
}

}  // namespace rfsim
