#include "rfsim/scene_file.hpp"

#include <fmt/core.h>

#include "base/files.hpp"
#include "io/scene/antenna_section.hpp"
#include "io/scene/devices.hpp"
#include "io/scene/measurements.hpp"
#include "io/scene/settings.hpp"
#include "io/scene/slips.hpp"
#include "io/scene/source.hpp"

namespace rfsim {
namespace {

constexpr uint32_t kSceneFormatVersion = 1;

uint64_t checksum_of_receivers(const std::vector<Receiver>& receivers) {
  uint64_t sum = 0;
  for (const Receiver& receiver : receivers) {
    sum = sum * 0x100000001B3 + std::hash<std::string>()(to_json(receiver_list_node({receiver})));
  }
  return sum;
}

/// A section that names a table, as it can stand in a scene file anywhere.
Node with_absolute_files(Node section) {
  for (Node& entry : section.children()) {
    const bool names_file =
        entry.is_scalar() && (entry.key() == "file" || (entry.key() == "pattern" && names_pattern_file(entry)));
    if (names_file) {
      entry.set_text(entry.file().string());
    } else if (entry.is_mapping() && entry.key() != "columns") {
      entry = with_absolute_files(entry);
    }
  }
  return section;
}

void take_geometry(const SceneSource& source, Scene& scene) {
  const SceneGeometry& geometry = *source.geometry;
  scene.mesh = geometry.mesh;
  scene.terrain = geometry.land.terrain;
  scene.vegetation = geometry.vegetation;
  scene.warnings = geometry.warnings;
  check_material_definitions(source.materials, geometry.palette.used());
  for (const Material& material : geometry.palette.used()) {
    scene.materials.push_back(adjusted_material(material, source.materials));
  }
}

void read_requests(const Node& root, Landscape& land, SceneSource& source, Scene& scene) {
  if (const Node* receivers = root.find("receivers")) {
    read_receivers(*receivers, land, scene);
    if (receivers->is_mapping() && !scene.random_receivers) {
      source.receivers = with_absolute_files(*receivers);
      source.receivers_checksum = checksum_of_receivers(scene.receivers);
    }
  }
  if (const Node* measurements = root.find("measurements")) {
    read_measurements(*measurements, land, scene);
    source.measurements = with_absolute_files(*measurements);
  }
  if (const Node* map = root.find("map")) read_map(*map, source.geometry->subject, land, scene);
  const bool has_receivers = !scene.receivers.empty() || scene.random_receivers;
  if (scene.channel && !has_receivers)
    root.at("channel").fail("channels are computed for receivers, and there are none");
  if (!scene.map && !has_receivers && !scene.measurements) {
    throw InputError({root.where().file},
                     "there is nothing to compute: a scene needs a map, receivers or measurements");
  }
}

Scene read_scene(Node root, const std::filesystem::path& folder, const std::vector<std::string>& overrides,
                 const Scene* previous) {
  if (root.is_null()) root.fail("the scene is empty");
  for (const std::string& assignment : overrides) apply_override(root, assignment, folder);
  root.allow({"frequency", "bandwidth", "origin", "geometry", "materials", "vegetation", "atmosphere", "transmitters",
              "receivers", "channel", "measurements", "map", "network", "solver", "launch", "format_version"});
  if (const Node* version = root.find("format_version");
      version != nullptr && version->number() != kSceneFormatVersion) {
    version->fail(fmt::format("this rfsim reads version {}", kSceneFormatVersion));
  }
  Scene scene;
  read_settings(root, scene);  // First, so that a typing mistake shows before a large mesh is read.

  const auto source = std::make_shared<SceneSource>();
  if (const Node* materials = root.find("materials")) source->materials = *materials;
  source->geometry =
      read_geometry(root, previous != nullptr && previous->source ? previous->source->geometry : nullptr);
  take_geometry(*source, scene);
  Landscape land = source->geometry->land;
  read_transmitters(root, land, scene);
  read_requests(root, land, *source, scene);
  warn_of_slips(root, land, source->geometry->bounds, source->geometry->subject, scene);
  scene.origin = land.origin;
  scene.source = source;
  return scene;
}

Node receivers_node(const Scene& scene, const SceneSource& source) {
  if (scene.random_receivers) return random_drop_node(*scene.random_receivers);
  const bool as_read =
      !source.receivers.is_null() && checksum_of_receivers(scene.receivers) == source.receivers_checksum;
  return as_read ? source.receivers : receiver_list_node(scene.receivers);
}

Node scene_node(const Scene& scene) {
  const SceneSource source = scene.source ? *scene.source : SceneSource{};
  Node root;
  root.set("format_version", kSceneFormatVersion);
  if (scene.origin) root.set("origin", origin_node(*scene.origin));
  if (source.geometry) root.fill_from(source.geometry->resolved);
  write_transmitters(scene.transmitters, root);
  Node materials = Node::mapping();
  for (const Material& material : scene.materials) materials.set(material.name, material_node(material));
  for (const Node& entry : source.materials.entries()) {
    if (!defines_one_of(entry, scene.materials)) materials.set(entry.key(), entry);
  }
  root.set("materials", materials);
  if (!scene.receivers.empty() || scene.random_receivers) root.set("receivers", receivers_node(scene, source));
  if (scene.measurements && !source.measurements.is_null()) {
    Node measurements = source.measurements;
    measurements.erase("floor");
    if (scene.measurements->floor_dbm) measurements.set("floor", *scene.measurements->floor_dbm);
    root.set("measurements", measurements);
  }
  write_settings(scene, root);
  return root;
}

}  // namespace

Scene load_scene(const std::filesystem::path& file, const std::vector<std::string>& overrides) {
  const std::filesystem::path found = find_file(file.string(), {}, {});
  return read_scene(load_yaml(found), found.parent_path(), overrides, nullptr);
}

Scene parse_scene(const std::string& text, const std::string& name, const std::filesystem::path& base_dir,
                  const std::vector<std::string>& overrides) {
  return read_scene(parse_yaml(text, name, base_dir), base_dir, overrides, nullptr);
}

Scene reparse_scene(const Scene& previous, const std::string& text, const std::string& name,
                    const std::filesystem::path& base_dir, const std::vector<std::string>& overrides) {
  return read_scene(parse_yaml(text, name, base_dir), base_dir, overrides, &previous);
}

std::string scene_to_json(const Scene& scene) {
  return to_json(scene_node(scene));
}

std::string scene_to_yaml(const Scene& scene) {
  return to_yaml(scene_node(scene));
}

}  // namespace rfsim
