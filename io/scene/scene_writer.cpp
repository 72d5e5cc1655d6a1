#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "io/scene/close_sheets.hpp"
#include "io/scene/migrate.hpp"
#include "io/scene/source.hpp"
#include "io/sections/devices.hpp"
#include "io/sections/settings.hpp"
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
  std::set<double> frequencies;
  for (const Transmitter& transmitter : scene.transmitters) frequencies.insert(transmitter.frequency_hz);
  for (const Material& material : scene.materials) {
    if (is_of_joined_sheets(material)) continue;
    Node node = material_node(material, scene);
    const auto is_beyond_table = [&](double frequency_hz) { return range_warning(material, frequency_hz).has_value(); };
    if (material.may_extrapolate && std::ranges::any_of(frequencies, is_beyond_table)) node.set("extrapolate", true);
    materials.set(material.name, std::move(node));
  }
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
  root.set("format_version", kSceneFormatVersion);
  if (scene.origin) root.set("origin", origin_node(*scene.origin));
  if (source.geometry) root.fill_from(source.geometry->resolved);
  if (!scene.objects.empty()) root.set("objects", objects_node(scene.objects, source.objects.get()));
  write_transmitters(scene.transmitters, root);
  root.set("materials", materials_node(scene, source));
  if (!scene.receivers.empty() || scene.random_receivers) root.set("receivers", receivers_node(scene, source));
  if (scene.measurements && !source.measurements.section.is_null()) {
    Node measurements = source.measurements.section;
    measurements.erase("floor");
    if (scene.measurements->floor_dbm) measurements.set("floor", *scene.measurements->floor_dbm);
    root.set("measurements", measurements);
  }
  write_settings(scene, root);
  return root;
}

/// Gives each device of a list the latitude and longitude that it was written with, unless it has moved since.
void restore_lat_lon(const DeviceSection& written, Landscape land, Node& devices) {
  if (!written.node().is_list() || !devices.is_list()) return;
  std::map<std::array<double, 3>, Node> by_place;
  for (const Node& device : written.node().items()) {
    const Node* given = device.find("position");
    if (given == nullptr || !given->has("lat")) continue;
    const char* vertical = given->has("z") ? "z" : "height";
    Node position = origin_node(read_lat_lon(*given)).set(vertical, given->at(vertical).number(ranges::kCoordinate));
    const Vec3d place = land.position(position);
    by_place.try_emplace({place.x, place.y, place.z}, std::move(position));
  }
  for (Node& device : devices.children()) {
    if (!device.has("position")) continue;
    const Vec3d place = read_vector(device.at("position"), {});
    if (const auto found = by_place.find({place.x, place.y, place.z}); found != by_place.end())
      device.set("position", found->second);
  }
}

}  // namespace

std::string scene_to_json(const Scene& scene) {
  return to_json(scene_node(with_defaults(scene)));
}

std::string scene_to_yaml(const Scene& scene) {
  Node root = scene_node(with_defaults(scene));
  if (const SceneSource* source = scene.source.get();
      source != nullptr && scene.origin && Landscape{scene.origin} == Landscape{source->as_read->origin}) {
    Landscape land = source->geometry->land;
    land.origin = scene.origin;
    restore_lat_lon(*source->written.transmitters, land, *root.find("transmitters"));
    if (source->written.receivers && root.has("receivers"))
      restore_lat_lon(*source->written.receivers, land, *root.find("receivers"));
  }
  return to_yaml(root);
}

}  // namespace rfsim
