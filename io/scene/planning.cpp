#include "io/scene/planning.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sim/network/goal.hpp"
#include "sim/scene/checks.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

/// A share, such as 0.95, or a percentage with its sign.
double read_probability(const Node& node) {
  const std::string_view text = trimmed(node.text());
  if (!text.ends_with('%')) return node.number(ranges::kLocationProbability);
  Node percent = node;
  percent.set_text(std::string(trimmed(text.substr(0, text.size() - 1))));
  return std::min(percent.number({Unit::none, 0.1, 99.9}) / 100, ranges::kLocationProbability.max);
}

void read_classes(const Node& node, MapOptions& options) {
  const std::map<std::string, Unit> units{{"rsrp_dbm", Unit::dbm},     {"power_dbm", Unit::dbm},
                                          {"sinr_db", Unit::decibels}, {"throughput_mbps", Unit::none},
                                          {"uplink_mbps", Unit::none}, {"field_v_m", Unit::none}};
  std::vector<std::string> names;
  names.reserve(units.size());
  for (const auto& entry : units) names.push_back(entry.first);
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

void read_tilts(const Node& node, OptimizeSettings& settings) {
  if (node.is_scalar()) {
    settings.tilts = node.flag();
    return;
  }
  const std::vector<double> ends = node.numbers(2, ranges::kTilt);
  if (ends[0] > ends[1]) node.fail("the least tilt comes first");
  settings.tilts = true;
  settings.least_tilt_deg = ends[0];
  settings.most_tilt_deg = ends[1];
}

}  // namespace

void read_network(const Node& node, NetworkSettings& network) {
  node.allow({"noise_figure", "load", "subcarrier_spacing", "location_probability", "overlap", "downlink_share",
              "handset_power", "site_noise_figure", "uplink_margin"});
  if (const Node* share = node.find("location_probability")) network.location_probability = read_probability(*share);
  node.read("noise_figure", network.noise_figure_db, ranges::kNoiseFigure);
  node.read("load", network.load, ranges::kLoad);
  node.read("subcarrier_spacing", network.subcarrier_spacing_hz, ranges::kSubcarrierSpacing);
  node.read("overlap", network.overlap_db, ranges::kOverlap);
  node.read("downlink_share", network.downlink_share, ranges::kDownlinkShare);
  node.read("handset_power", network.handset_power_dbm, ranges::kPower);
  node.read("site_noise_figure", network.site_noise_figure_db, ranges::kNoiseFigure);
  node.read("uplink_margin", network.uplink_margin_db, ranges::kNoiseFigure);
}

Node network_node(const NetworkSettings& network) {
  Node node;
  node.set("noise_figure", network.noise_figure_db).set("load", network.load);
  node.set("location_probability", network.location_probability)
      .set("subcarrier_spacing", network.subcarrier_spacing_hz);
  if (network.downlink_share) node.set("downlink_share", *network.downlink_share);
  node.set("overlap", network.overlap_db).set("handset_power", network.handset_power_dbm);
  return node.set("site_noise_figure", network.site_noise_figure_db).set("uplink_margin", network.uplink_margin_db);
}

std::vector<std::string> map_option_keys() {
  return {"heights", "floors", "per_transmitter", "reach", "by_building", "classes", "building_height"};
}

void read_map_options(const Node& section, double ground_z, Scene& scene) {
  MapOptions& options = scene.map_options;
  if (const std::vector<double> heights = read_heights_of_map(section, ground_z); !heights.empty()) {
    scene.map->height_m = heights.front();
    options.more_heights_m.assign(heights.begin() + 1, heights.end());
    options.by_building = true;
  }
  if (const Node* flag = section.find("per_transmitter")) options.per_transmitter = flag->flag();
  section.read("reach", options.reach_m, ranges::kReach);
  section.read("by_building", options.by_building);
  section.read("building_height", options.building_height);
  if (const Node* classes = section.find("classes")) read_classes(*classes, options);
}

void write_map_options(const Scene& scene, Node& section) {
  const MapOptions& options = scene.map_options;
  if (!options.more_heights_m.empty()) {
    std::vector<double> heights = options.more_heights_m;
    heights.insert(heights.begin(), scene.map->height_m);
    section.erase("height");
    section.set("heights", heights);
  }
  if (options.by_building || section.has("heights")) section.set("by_building", options.by_building);
  if (options.building_height) section.set("building_height", true);
  if (options.per_transmitter) section.set("per_transmitter", *options.per_transmitter);
  if (options.reach_m) section.set("reach", *options.reach_m);
  Node classes;
  for (const auto& [layer, levels] : options.classes) classes.set(layer, levels);
  if (!classes.is_null()) section.set("classes", classes);
}

std::vector<std::string> goal_names() {
  return {"throughput", "sinr", "rsrp"};
}

std::vector<std::string> goal_cell_names() {
  return {"outdoor", "indoor", "all"};
}

OptimizeSettings read_optimize(const Node& node, const Scene& scene) {
  constexpr double kUsualRsrpDbm = -100;
  node.allow({"goal", "threshold", "cells", "tilt", "electrical", "azimuth", "sites", "fixed"});
  OptimizeSettings settings;
  node.read("goal", settings.goal, goal_names());
  if (settings.goal == Goal::throughput && node.has("threshold"))
    node.at("threshold").fail("only the goals sinr and rsrp have one");
  if (settings.goal == Goal::rsrp) settings.threshold = is_wifi_job(scene) ? usable_level_dbm(scene) : kUsualRsrpDbm;
  node.read("threshold", settings.threshold, {settings.goal == Goal::rsrp ? Unit::dbm : Unit::decibels, -300, 300});
  settings.cells = scene.population ? GoalCells::all : (scene.indoor ? GoalCells::indoor : GoalCells::outdoor);
  node.read("cells", settings.cells, goal_cell_names());
  if (const Node* sites = node.find("sites")) {
    settings.sites = static_cast<uint32_t>(sites->count(1, limits::kTransmitters));
    settings.tilts = false;
    settings.most_turn_deg = 0;
  }
  if (const Node* tilt = node.find("tilt")) read_tilts(*tilt, settings);
  node.read("electrical", settings.electrical);
  node.read("azimuth", settings.most_turn_deg, ranges::kTurn);
  if (const Node* fixed = node.find("fixed")) {
    for (const Node& pattern : fixed->one_or_more()) {
      const auto fits = [&](const Transmitter& transmitter) {
        return matches_pattern(transmitter.name, pattern.text());
      };
      if (std::ranges::none_of(scene.transmitters, fits))
        pattern.fail("no transmitter has a name like " + in_quotes(pattern.text()));
      settings.fixed.push_back(pattern.text());
    }
  }
  return settings;
}

OptimizeSettings optimize_settings(const Scene& scene) {
  return scene.optimize ? *scene.optimize : read_optimize(Node(), scene);
}

Node optimize_node(const OptimizeSettings& settings) {
  Node node, fixed = Node::list();
  node.set("goal", goal_names()[static_cast<size_t>(settings.goal)]);
  if (settings.goal != Goal::throughput) node.set("threshold", settings.threshold);
  node.set("cells", goal_cell_names()[static_cast<size_t>(settings.cells)]);
  node.set("tilt",
           settings.tilts ? Node::of(std::vector{settings.least_tilt_deg, settings.most_tilt_deg}) : Node::of(false));
  node.set("electrical", settings.electrical).set("azimuth", settings.most_turn_deg);
  if (settings.sites) node.set("sites", *settings.sites);
  for (const std::string& pattern : settings.fixed) fixed.children().push_back(Node::of(pattern));
  if (!settings.fixed.empty()) node.set("fixed", fixed);
  return node;
}

}  // namespace rfsim
