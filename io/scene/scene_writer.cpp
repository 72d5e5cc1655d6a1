#include "io/scene/devices.hpp"
#include "io/scene/settings.hpp"
#include "io/scene/source.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim {
namespace {

Node receivers_node(const Scene& scene, const SceneSource& source) {
  if (scene.random_receivers) return random_drop_node(*scene.random_receivers);
  const bool as_read =
      !source.receivers.section.is_null() && checksum_of_receivers(scene.receivers) == source.receivers_checksum;
  return as_read ? source.receivers.section : receiver_list_node(scene.receivers);
}

Node materials_node(const Scene& scene, const SceneSource& source) {
  Node materials = Node::mapping();
  for (const Material& material : scene.materials)
    materials.set(material.name, material_node(material, scene.buildings));
  if (const Node* definitions = source.written.root.find("materials")) {
    for (const Node& entry : definitions->entries()) {
      if (!defines_one_of(entry, scene.materials)) materials.set(entry.key(), entry);
    }
  }
  return materials;
}

Node scene_node(const Scene& scene) {
  const SceneSource none;
  const SceneSource& source = scene.source ? *scene.source : none;
  Node root;
  // A scene that was built in code has the defaults of version 1.
  const uint32_t format_version = source.geometry ? source.geometry->format_version : 1;
  root.set("format_version", format_version);
  if (scene.origin) root.set("origin", origin_node(*scene.origin));
  if (source.geometry) root.fill_from(source.geometry->resolved);
  if (!scene.objects.empty()) root.set("objects", objects_node(scene.objects, source.objects.get()));
  write_transmitters(scene.transmitters, format_version, root);
  root.set("materials", materials_node(scene, source));
  if (!scene.receivers.empty() || scene.random_receivers) root.set("receivers", receivers_node(scene, source));
  if (scene.measurements && !source.measurements.section.is_null()) {
    Node measurements = source.measurements.section;
    measurements.erase("floor");
    if (scene.measurements->floor_dbm) measurements.set("floor", *scene.measurements->floor_dbm);
    root.set("measurements", measurements);
  }
  write_settings(scene, root);
  if (source.written.root.has("indoor")) root.set("indoor", scene.indoor);
  return root;
}

}  // namespace

std::string scene_to_json(const Scene& scene) {
  return to_json(scene_node(scene));
}

std::string scene_to_yaml(const Scene& scene) {
  return to_yaml(scene_node(scene));
}

}  // namespace rfsim
