#include "io/scene/migrate.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "io/sections/materials.hpp"
#include "io/sources/geometry_file.hpp"

namespace rfsim {
namespace {

/// Version 1 had smooth ground on a flat Earth.
void keep_terrain_plain(const Node& item, Node& root) {
  Node plain = parse_yaml("{earth: {k: .inf}}", "");
  const std::string material = item.has("material") ? item.at("material").text() : "medium_dry_ground";
  const std::string key = root.has("materials") ? key_of_definition(root.at("materials"), material) : material;
  root.fill_from(plain.set("materials", Node().set(key, Node().set("rough", false))));
}

/// Returns whether the item is among those that version 1 got wrong.
bool migrate_geometry_item(Node& item, Node& root) {
  if (!item.is_mapping()) return false;
  const std::string extension = item.has("file") ? extension_of(item.at("file").text()) : "";
  const bool is_terrain = item.has("terrain") || extension == ".ter";
  if (is_terrain) keep_terrain_plain(item, root);
  // A floor plan was bare lines.
  if (names_footprints(extension)) item.fill_from(parse_yaml("{ceiling: false, merge_within: 0}", ""));
  return is_terrain || names_footprints(extension);
}

void migrate_version_1(Node& root, Warnings& warnings) {
  const auto has = [&](const char* section, const char* key) { return root.has(section) && root.at(section).has(key); };
  Node defaults = parse_yaml(
      "{technology: other, prediction: traced, indoor: false, buildings: {model: shell},"
      " solver: {rays: 1e7, max_depth: 5, sampling: aimed}}",
      "");
  // The air absorbed only where it was described.
  const bool has_air =
      has("atmosphere", "temperature") || has("atmosphere", "pressure") || has("atmosphere", "water_vapour");
  root.fill_from(defaults.set("atmosphere", Node().set("gas", has_air)));

  const auto is_woodland = [](const Node& item) { return !item.has("loss"); };
  bool is_corrected = root.has("vegetation") && std::ranges::any_of(root.at("vegetation").children(), is_woodland);
  if (Node* geometry = root.find("geometry"); geometry != nullptr && geometry->is_list()) {
    for (Node& item : geometry->children()) is_corrected = migrate_geometry_item(item, root) || is_corrected;
  }
  if (!is_corrected) return;
  warnings.add(
      "results_corrected", root.at("format_version").where(),
      "this scene keeps the defaults of format version 1, but not its wrong results: the loss in woods levels "
      "off, hills are rounded, roofs have their shapes, heights follow their units, and floor plans have their "
      "doors and windows and leave out hidden layers");
}

/// Whether a calibration has written the scene. Every one has measurements with a floor, and some users take those out.
bool was_calibrated(const Node& root) {
  const auto differs = [&](const char* section, const char* key, double usual) {
    return root.has(section) && root.at(section).has(key) && parse_real(root.at(section).at(key).text()) != usual;
  };
  return differs("blend", "median_weight", 0.6) || differs("blend", "pattern_depth", 20) ||
         differs("atmosphere", "clutter_loss", 0) || (root.has("measurements") && root.at("measurements").has("floor"));
}

/// Version 2 had no clutter. Its land cover acted on the expected level, and now does so as clutter.
void migrate_version_2(Node& root, Warnings& warnings) {
  const bool is_traced = root.has("prediction") && lower_case(root.at("prediction").text()) == "traced";
  if (!is_traced && root.has("prediction")) {
    const char* corrected =
        "the expected level now leans on its median only out of sight and within that formula's range, so it is not "
        "what format version 2 gave";
    if (const Location where = root.at("format_version").where(); was_calibrated(root)) {
      warnings.add(
          "calibration_outdated", where,
          fmt::format("{}; if this scene was fitted to measurements, add 'clutter: auto' and calibrate it again",
                      corrected));
    } else {
      warnings.add("results_corrected", where, fmt::format("{}; 'clutter: auto' adds today's clutter", corrected));
    }
  }
  root.fill_from(Node()
                     .set("clutter", root.has("land_cover") && !is_traced ? "auto" : "none")
                     .set("blend", Node().set("median_weight", 0.6)));
}

}  // namespace

void migrate(Node& root, Warnings& warnings) {
  const Node* given = root.find("format_version");
  const double version = given == nullptr ? kSceneFormatVersion : given->number();
  if (version == kSceneFormatVersion) return;
  if (version != 1 && version != 2) given->fail(fmt::format("this rfsim reads versions 1 to {}", kSceneFormatVersion));
  if (version == 1) migrate_version_1(root, warnings);
  migrate_version_2(root, warnings);
  root.set("format_version", kSceneFormatVersion);
}

}  // namespace rfsim
