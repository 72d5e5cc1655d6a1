#include "sim/scene/objects.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>
#include <unordered_map>

#include "base/encoding.hpp"
#include "base/text.hpp"

namespace rfsim {

bool displaces_mesh(const SceneObject& object) {
  return object.removed || object.mesh || object.material || object.position || object.offset != Vec3d{} ||
         object.rotation_deg != 0 || object.pitch_deg != 0 || object.roll_deg != 0 || object.rcs;
}

bool has_triangles(const Scene& scene) {
  return !scene.mesh->triangles.empty() || std::ranges::any_of(scene.objects, is_loose);
}

std::vector<bool> materials_of_things(const Scene& scene) {
  std::vector<bool> marks;
  marks.reserve(scene.materials.size());
  for (const Material& material : scene.materials) marks.push_back(material.role == MaterialRole::object);
  return marks;
}

std::vector<uint32_t> objects_named(const Mesh& mesh, const std::string& name) {
  std::vector<uint32_t> named;
  for (uint32_t i = 0; i < mesh.object_names.size(); ++i) {
    if (same_name(mesh.object_names[i], name)) named.push_back(i);
  }
  return named;
}

size_t entry_named(const std::vector<SceneObject>& objects, const std::string& name) {
  return std::ranges::find_if(objects, [&](const SceneObject& each) { return same_name(each.name, name); }) -
         objects.begin();
}

std::vector<uint32_t> displaced_objects(const Scene& scene) {
  std::vector<uint32_t> all;
  for (const SceneObject& object : scene.objects) {
    if (!displaces_mesh(object)) continue;
    const std::vector<uint32_t> named = objects_named(*scene.mesh, object.name);
    all.insert(all.end(), named.begin(), named.end());
  }
  std::ranges::sort(all);
  return all;
}

ObjectShape shape_of(const Scene& scene, const SceneObject& object) {
  const Mesh& source = object.mesh ? *object.mesh : *scene.mesh;
  const std::vector<uint32_t> named = objects_named(*scene.mesh, object.name);
  ObjectShape shape;
  std::unordered_map<uint32_t, uint32_t> vertex_of;
  for (uint32_t i = 0; i < source.triangles.size(); ++i) {
    if (!object.mesh && !std::ranges::binary_search(named, source.object_of(i))) continue;
    for (uint32_t& vertex : shape.mesh.triangles.emplace_back(source.triangles[i])) {
      const auto [known, is_new] = vertex_of.try_emplace(vertex, shape.mesh.vertices.size());
      if (is_new) shape.mesh.vertices.push_back(source.vertices.at(vertex));
      vertex = known->second;
    }
    shape.mesh.materials.push_back(object.material.value_or(source.materials.at(i)));
    if (!object.mesh) shape.mesh.objects.push_back(source.object_of(i));
    shape.inputs.push_back(i);
  }
  shape.bounds = shape.mesh.bounds();
  return shape;
}

Transform pose_of(const SceneObject& object, const Box<double>& bounds) {
  const Vec3d foot{bounds.center().x, bounds.center().y, bounds.min.z};
  return Transform::translation(-foot)
      .then(Transform::rotation({1, 0, 0}, object.roll_deg))
      .then(Transform::rotation({0, 1, 0}, object.pitch_deg))
      .then(Transform::rotation({0, 0, 1}, -object.rotation_deg))
      .then(Transform::translation(object.position.value_or(foot) + object.offset));
}

bool stand_alike(const Scene& a, const Scene& b) {
  const auto standing = [](const Scene& scene) {
    const auto place = [](const SceneObject& o, size_t index) {
      return std::tuple(o.mesh ? index : 0, o.name, o.mesh, o.material, o.position, o.offset, o.rotation_deg,
                        o.pitch_deg, o.roll_deg, o.removed, o.rcs);
    };
    std::vector<decltype(place({}, 0))> places;
    for (size_t i = 0; i < scene.objects.size(); ++i) {
      if (displaces_mesh(scene.objects[i])) places.push_back(place(scene.objects[i], i));
    }
    return places;
  };
  return standing(a) == standing(b);
}

Scene with_objects_in_mesh(Scene scene) {
  scene.mesh = whole_mesh(scene);
  scene.objects.clear();
  return scene;
}

SceneObject& Scene::object(const std::string& name) {
  if (const size_t known = entry_named(objects, name); known < objects.size()) return objects[known];
  if (!objects_named(*mesh, name).empty()) return objects.emplace_back(SceneObject{name});
  std::vector<std::string> names = mesh->object_names;
  for (const SceneObject& each : objects) names.push_back(each.name);
  throw InputError(
      fmt::format("no object is named {}; there are {}", in_quotes(name), names_and_suggestion(name, names)));
}

std::shared_ptr<const Mesh> whole_mesh(const Scene& scene) {
  if (std::ranges::none_of(scene.objects, displaces_mesh)) return scene.mesh;
  const Mesh& fixed = *scene.mesh;
  const std::vector<uint32_t> displaced = displaced_objects(scene);
  const auto whole = std::make_shared<Mesh>(Mesh{fixed.vertices, {}, {}, {}, fixed.object_names});
  for (size_t i = 0; i < fixed.triangles.size(); ++i) {
    if (std::ranges::binary_search(displaced, fixed.object_of(i))) continue;
    whole->triangles.push_back(fixed.triangles[i]);
    whole->materials.push_back(fixed.materials[i]);
    whole->objects.push_back(fixed.object_of(i));
  }
  for (const SceneObject& object : scene.objects) {
    whole->object_names.push_back(object.name);
    if (!is_loose(object)) continue;
    ObjectShape shape = shape_of(scene, object);
    const Transform pose = pose_of(object, shape.bounds);
    for (Vec3d& vertex : shape.mesh.vertices) vertex = pose.point(vertex);
    shape.mesh.objects.resize(shape.inputs.size(), static_cast<uint32_t>(whole->object_names.size() - 1));
    whole->objects.insert(whole->objects.end(), shape.mesh.objects.begin(), shape.mesh.objects.end());
    shape.mesh.objects.clear();
    whole->append(shape.mesh);
  }
  return whole;
}

}  // namespace rfsim
