#include "io/sections/optimize_section.hpp"

#include <algorithm>

#include "base/text.hpp"
#include "sim/network/goal.hpp"
#include "sim/scene/defaults.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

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
  settings.cells = scene.population ? GoalCells::all : (is_indoor(scene) ? GoalCells::indoor : GoalCells::outdoor);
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
