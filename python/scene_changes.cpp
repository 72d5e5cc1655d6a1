#include "python/scene_changes.hpp"

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>

#include <map>

#include "base/encoding.hpp"
#include "base/text.hpp"
#include "python/numpy.hpp"
#include "sim/scene/motion.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

using GivenVector = std::optional<std::array<double, 3>>;
using Vectors = nb::ndarray<const double, nb::shape<-1, 3>, nb::c_contig, nb::device::cpu>;

Vec3d vector_at(const double* numbers) {
  return {numbers[0], numbers[1], numbers[2]};
}

SceneObject& standing_object(Scene& scene, const std::string& name) {
  SceneObject& object = scene.object(name);
  if (object.removed) throw InputError("object " + in_quotes(name) + " has been removed");
  return object;
}

Scene checked(Scene scene) {
  check_scene(scene);
  settle_at_start(scene);
  return scene;
}

Scene with_object_moved(Scene scene, const std::string& name, GivenVector offset, GivenVector position,
                        GivenVector velocity, std::optional<double> rotation_deg, std::optional<double> pitch_deg,
                        std::optional<double> roll_deg) {
  SceneObject& object = standing_object(scene, name);
  if (!object.route.points.empty() && (position || velocity))
    throw InputError("object " + in_quotes(name) + " has a route, which gives its position and its velocity");
  if (position) {
    object.position = vector_at(position->data());
    object.offset = {};
  }
  if (offset) object.offset = object.offset + vector_at(offset->data());
  if (velocity) object.velocity = vector_at(velocity->data());
  object.rotation_deg = rotation_deg.value_or(object.rotation_deg);
  object.pitch_deg = pitch_deg.value_or(object.pitch_deg);
  object.roll_deg = roll_deg.value_or(object.roll_deg);
  return checked(std::move(scene));
}

Scene without_object(Scene scene, const std::string& name) {
  standing_object(scene, name).removed = true;
  if (objects_named(*scene.mesh, name).empty())
    scene.objects.erase(scene.objects.begin() + static_cast<ptrdiff_t>(entry_named(scene.objects, name)));
  return checked(std::move(scene));
}

bool has_standing_object(const Scene& scene, const std::string& name) {
  const auto entry = scene.objects.begin() + static_cast<ptrdiff_t>(entry_named(scene.objects, name));
  return entry == scene.objects.end() ? !objects_named(*scene.mesh, name).empty() : !entry->removed;
}

/// They get the antenna of the first that there is.
Scene with_receivers(Scene scene, const Vectors& positions, const std::optional<Vectors>& velocities) {
  Receiver common;
  if (!scene.receivers.empty()) common.antenna = scene.receivers.front().antenna;
  if (scene.random_receivers) common.antenna = scene.random_receivers->antenna;
  scene.random_receivers.reset();
  scene.receivers.assign(positions.shape(0), common);
  for (size_t i = 0; i < scene.receivers.size(); ++i) {
    scene.receivers[i].name = "rx" + std::to_string(i);
    scene.receivers[i].position = vector_at(positions.data() + 3 * i);
    if (velocities) scene.receivers[i].velocity = vector_at(velocities->data() + 3 * i);
  }
  return checked(std::move(scene));
}

nb::dict object_bounds(const Scene& scene) {
  const std::shared_ptr<const Mesh> mesh = whole_mesh(scene);
  std::map<std::string_view, Box<double>> boxes;
  for (size_t i = 0; i < mesh->triangles.size(); ++i) {
    if (mesh->object_of(i) == kNone) continue;
    Box<double>& box = boxes[mesh->object_names[mesh->object_of(i)]];
    for (const uint32_t vertex : mesh->triangles[i]) box.add(mesh->vertices[vertex]);
  }
  nb::dict all;
  for (const auto& [name, box] : boxes)
    all[nb::cast(as_utf8(name))] = numpy_positions(std::array{box.min, box.max}, std::identity());
  return all;
}

}  // namespace

void bind_scene_changes(nb::class_<Scene>& scene) {
  const auto optional = nb::arg().none();
  scene
      .def("with_object_moved", &with_object_moved, nb::arg(), optional, optional, optional, optional, optional,
           optional)
      .def("without_object", &without_object)
      .def("has_object", &has_standing_object)
      .def("with_receivers", &with_receivers, nb::arg(), optional)
      .def("object_bounds", &object_bounds)
      .def("at", &scene_at);
}

}  // namespace rfsim
