#include "io/sections/map_section.hpp"

#include <algorithm>
#include <cmath>

#include "io/sections/plain_keys.hpp"
#include "sim/network/layer_table.hpp"
#include "sim/scene/checks.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

/// One metre, or the next of 2, 5, 10, ... that keeps the map to a size for viewing.
double default_cell_m(Vec3d size) {
  constexpr double kMostCellsAcross = 2000;
  for (double decade = 1;; decade *= 10) {
    for (const double step : {1, 2, 5}) {
      if (std::max(size.x, size.y) <= step * decade * kMostCellsAcross) return step * decade;
    }
  }
}

void read_classes(const Node& node, MapOptions& options) {
  std::map<std::string, Unit> units;
  std::vector<std::string> names;
  for (const LayerRecord& record : layer_table()) {
    if (record.thresholds.empty()) continue;
    const std::string_view unit = record.look.unit;
    units[names.emplace_back(record.name)] = unit == "dBm" ? Unit::dbm : (unit == "dB" ? Unit::decibels : Unit::none);
  }
  node.allow(names);
  for (const Node& entry : node.entries()) {
    std::vector<double>& levels = options.classes[entry.key()];
    for (const Node& level : entry.one_or_more())
      levels.push_back(level.number({units.at(entry.key()), ranges::kThreshold.min, ranges::kThreshold.max}));
    std::ranges::sort(levels);
    if (const auto fault = classes_fault(levels)) entry.fail(*fault);
  }
}

std::vector<double> read_heights_of_map(const Node& section, double ground_z) {
  constexpr double kStoreyM = 3;
  if (int{section.has("height")} + int{section.has("heights")} + int{section.has("floors")} > 1)
    section.fail("give only one of height, heights and floors");
  std::vector<double> heights;
  if (const Node* floors = section.find("floors")) {
    for (uint64_t floor = 0; floor < floors->count(ranges::kMapHeights); ++floor)
      heights.push_back(ground_z + MapGrid{}.height_m + kStoreyM * static_cast<double>(floor));
  } else if (const Node* list = section.find("heights")) {
    for (const Node& item : list->one_or_more()) {
      const double height = item.number(ranges::kCoordinate);
      // Files are named after them.
      if (std::ranges::any_of(heights, [&](double other) { return std::abs(other - height) < 0.01; }))
        item.fail("this height is given twice");
      heights.push_back(height);
    }
    if (!ranges::kMapHeights.holds(heights.size())) list->fail("their number must be " + ranges::kMapHeights.text());
  }
  return heights;
}

}  // namespace

void read_map(const Node& section, const Box<double>& bounds, Landscape& land, Scene& scene) {
  const Keys<Scene>& plain = keys::section_named("map")->keys;
  section.allow(names_of(plain, {"center", "corner", "size", "height", "heights", "floors", "classes"}));
  if (section.has("center") && section.has("corner")) section.fail("give either a center or a corner, not both");
  if (!section.has("size") && !(bounds.size().x > 0 && bounds.size().y > 0)) {
    section.fail("'size' is missing, and there is no geometry with an area to take it from");
  }
  const Vec3d size = section.has("size") ? read_size(section.at("size")) : bounds.size();
  Vec3d corner = (bounds.empty() ? Vec3d{} : bounds.center()) - size / 2.0;
  if (const Node* center = section.find("center")) corner = land.place(*center) - size / 2.0;
  if (const Node* given = section.find("corner")) corner = land.place(*given);

  MapGrid& map = scene.map.emplace();
  map.corner_x = corner.x;
  map.corner_y = corner.y;
  map.cell_m = default_cell_m(size);
  if (!land.terrain) map.height_m += land.flat_ground_z.value_or(0);
  section.read("height", map.height_m, ranges::kCoordinate);
  const std::vector<double> heights = read_heights_of_map(section, land.terrain ? 0 : land.flat_ground_z.value_or(0));
  if (!heights.empty()) {
    map.height_m = heights.front();
    scene.map_options.more_heights_m.assign(heights.begin() + 1, heights.end());
    scene.map_options.by_building = true;
  }
  if (const Node* classes = section.find("classes")) read_classes(*classes, scene.map_options);
  read_keys(section, plain, scene);
  const size_t layers = scene.map_options.per_transmitter.value_or(false) ? scene.transmitters.size() : 1;
  // 2.1 / 0.3 is a little over 7 in binary, and must not become 8.
  const auto cells = [&](double length) { return std::ceil(length / map.cell_m * (1 - 1e-12)); };
  if (const auto fault = map_size_fault(cells(size.x), cells(size.y), layers)) section.fail(*fault);
  map.columns = static_cast<uint32_t>(cells(size.x));
  map.rows = static_cast<uint32_t>(cells(size.y));
}

Node map_places_node(const Scene& scene) {
  const MapGrid& map = *scene.map;
  Node node, classes;
  node.set("corner", std::vector{map.corner_x, map.corner_y});
  node.set("size", std::vector{map.columns * map.cell_m, map.rows * map.cell_m});
  std::vector<double> heights = scene.map_options.more_heights_m;
  heights.insert(heights.begin(), map.height_m);
  heights.size() > 1 ? node.set("heights", heights) : node.set("height", map.height_m);
  for (const auto& [layer, levels] : scene.map_options.classes) classes.set(layer, levels);
  if (!classes.is_null()) node.set("classes", classes);
  return node;
}

}  // namespace rfsim
