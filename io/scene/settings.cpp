#include "io/scene/settings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/scene/planning.hpp"
#include "sim/scene/checks.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

std::vector<std::string> sampling_names() {
  return {"aimed", "uniform", "learned"};
}

std::vector<std::string> prediction_names() {
  return {name_of(Prediction::traced), name_of(Prediction::expected)};
}

std::vector<std::string> building_model_names() {
  return {"shell", "facade"};
}

std::vector<std::string> building_entry_names() {
  return {"traditional", "efficient"};
}

void read_buildings(const Node& node, Buildings& buildings) {
  node.allow({"model", "entry"});
  if (node.has("model")) node.read("model", buildings.model.emplace(), building_model_names());
  node.read("entry", buildings.entry, building_entry_names());
}

Node buildings_node(const Buildings& buildings) {
  Node node;
  if (buildings.model) node.set("model", building_model_names()[static_cast<size_t>(*buildings.model)]);
  return node.set("entry", building_entry_names()[static_cast<size_t>(buildings.entry)]);
}

Node solver_node(const SolverSettings& solver) {
  Node node;
  if (!solver.chooses_rays()) node.set("rays", solver.rays);
  node.set("max_depth", solver.max_depth).set("seed", solver.seed);
  node.set("reflection", solver.reflection).set("transmission", solver.transmission);
  node.set("scattering", solver.scattering).set("diffraction", solver.diffraction).set("over_roof", solver.over_roof);
  node.set("sampling", sampling_names()[static_cast<size_t>(solver.sampling)]).set("smoothing", solver.smoothing_m);
  if (solver.walls_are_free()) node.set("through_walls", true);
  if (solver.shared_trace) node.set("shared_trace", *solver.shared_trace);
  if (!solver.direct) node.set("direct", false);
  if (solver.pruning_db != kUsualPruningDb) node.set("pruning", solver.pruning_db);
  if (solver.target_error_db) node.set("target_error", *solver.target_error_db);
  if (solver.receiver_rays) node.set("receiver_rays", *solver.receiver_rays);
  return node.set("target_floor", solver.target_floor_db).set("paths_per_link", solver.paths_per_link);
}

void read_launch(const Node& node, LaunchOverrides& launch) {
  node.allow({"block", "grid", "batch"});
  node.read("block", launch.block, ranges::kBlock);
  node.read("grid", launch.grid, ranges::kGrid);
  node.read("batch", launch.batch, ranges::kBatch);
  if (launch.block % 32 != 0) node.at("block").fail("it must be a multiple of 32, the threads of a warp");
}

TapSettings read_taps(const Node& node) {
  node.allow({"bandwidth", "l_min", "l_max"});
  const auto tap = [&](const char* key, double least) {
    const double number = node.at(key).number({Unit::none, least, ranges::kTap.max});
    if (number != std::round(number)) node.at(key).fail("it must be a whole number");
    return static_cast<int>(number);
  };
  const int first = tap("l_min", ranges::kTap.min);
  return {node.at("bandwidth").number(ranges::kBandwidth), first, tap("l_max", first)};
}

Node channel_node(const ChannelSettings& channel) {
  Node node;
  node.set("subcarriers", channel.subcarriers).set("spacing", channel.spacing_hz);
  node.set("max_paths", channel.max_paths).set("normalize_delays", channel.normalize_delays);
  if (channel.time_steps > 1 || channel.sampling_frequency_hz != 1)
    node.set("num_time_steps", channel.time_steps).set("sampling_frequency", channel.sampling_frequency_hz);
  if (const auto& taps = channel.taps) {
    node.set("taps", Node()
                         .set("bandwidth", taps->bandwidth_hz)
                         .set("l_min", static_cast<double>(taps->first))
                         .set("l_max", static_cast<double>(taps->last)));
  }
  if (channel.exact_arrays) node.set("exact_arrays", true);
  return node;
}

void read_channel(const Node& node, ChannelSettings& channel) {
  node.allow({"subcarriers", "spacing", "max_paths", "normalize_delays", "num_time_steps", "sampling_frequency", "taps",
              "exact_arrays"});
  node.read("exact_arrays", channel.exact_arrays);
  node.read("num_time_steps", channel.time_steps, ranges::kTimeSteps);
  node.read("sampling_frequency", channel.sampling_frequency_hz, ranges::kSamplingFrequency);
  if (channel.time_steps > 1 && !node.has("sampling_frequency"))
    node.at("num_time_steps").fail("several steps need a 'sampling_frequency', such as 1 kHz");
  if (const Node* taps = node.find("taps")) channel.taps = read_taps(*taps);
  node.read("normalize_delays", channel.normalize_delays);
  node.read("subcarriers", channel.subcarriers, ranges::kSubcarriers);
  node.read("spacing", channel.spacing_hz, ranges::kChannelSpacing);
  node.read("max_paths", channel.max_paths, ranges::kChannelPaths);
}

void read_atmosphere(const Node& node, Atmosphere& air) {
  node.allow({"gas", "temperature", "pressure", "water_vapour", "rain", "clutter_loss"});
  // Whoever describes the air wants it to absorb, also in a scene of version 1.
  air.gas = air.gas || node.has("temperature") || node.has("pressure") || node.has("water_vapour");
  node.read("gas", air.gas);
  node.read("temperature", air.temperature_c, ranges::kTemperature);
  node.read("pressure", air.pressure_hpa, ranges::kPressure);
  node.read("water_vapour", air.water_vapour_g_m3, ranges::kWaterVapour);
  node.read("rain", air.rain_mm_h, ranges::kRain);
  node.read("clutter_loss", air.clutter_db_per_m, ranges::kClutterLoss);
}

/// One metre, or the next of 2, 5, 10, ... that keeps the map to a size for viewing.
double default_cell_m(Vec3d size) {
  constexpr double kMostCellsAcross = 2000;
  for (double decade = 1;; decade *= 10) {
    for (const double step : {1, 2, 5}) {
      if (std::max(size.x, size.y) <= step * decade * kMostCellsAcross) return step * decade;
    }
  }
}

Node map_node(const Scene& scene) {
  const MapGrid& map = *scene.map;
  Node node;
  node.set("corner", std::vector{map.corner_x, map.corner_y});
  node.set("size", std::vector{map.columns * map.cell_m, map.rows * map.cell_m});
  node.set("cell", map.cell_m).set("height", map.height_m).set("delay_spread", scene.map_delay_spread);
  write_map_options(scene, node);
  return node;
}

}  // namespace

void read_solver(const Node& node, SolverSettings& solver) {
  node.allow({"rays", "max_depth", "seed", "reflection", "transmission", "scattering", "diffraction", "over_roof",
              "sampling", "smoothing", "target_error", "target_floor", "paths_per_link", "receiver_rays",
              "through_walls", "shared_trace", "direct", "pruning"});
  node.read("direct", solver.direct);
  node.read("pruning", solver.pruning_db, ranges::kPruning);
  node.read("through_walls", solver.automatic_depth);
  if (const Node* flag = node.find("shared_trace")) solver.shared_trace = flag->flag();
  node.read("rays", solver.rays, ranges::kRays);
  node.read("max_depth", solver.max_depth, ranges::kDepth);
  node.read("seed", solver.seed, 0, UINT64_MAX);
  node.read("reflection", solver.reflection);
  node.read("transmission", solver.transmission);
  node.read("scattering", solver.scattering);
  node.read("diffraction", solver.diffraction);
  node.read("over_roof", solver.over_roof);
  node.read("sampling", solver.sampling, sampling_names());
  node.read("smoothing", solver.smoothing_m, ranges::kSmoothing);
  node.read("target_error", solver.target_error_db, ranges::kTargetError);
  node.read("target_floor", solver.target_floor_db, ranges::kTargetFloor);
  node.read("paths_per_link", solver.paths_per_link, ranges::kPathsPerLink);
  if (const Node* rays = node.find("receiver_rays"))
    solver.receiver_rays = static_cast<uint32_t>(rays->count(ranges::kReceiverRays));
}

void read_settings(const Node& root, Scene& scene) {
  if (const Node* node = root.find("solver")) read_solver(*node, scene.solver);
  if (const Node* node = root.find("launch")) read_launch(*node, scene.launch);
  if (const Node* node = root.find("channel")) read_channel(*node, scene.channel.emplace());
  if (const Node* node = root.find("atmosphere")) read_atmosphere(*node, scene.atmosphere);
  if (const Node* node = root.find("network")) read_network(*node, scene.network);
  if (const Node* node = root.find("buildings")) read_buildings(*node, scene.buildings);
  if (const Node* node = root.find("earth")) {
    node->allow({"k"});
    node->read("k", scene.earth.emplace().k, ranges::kEarthFactor);
  }
  root.read("prediction", scene.prediction, prediction_names());
  root.read("profiles", scene.link_profiles);
  root.read("deepmimo", scene.exports_deepmimo);
  if (const Node* node = root.find("time")) {
    node->allow({"steps", "step"});
    scene.time = {static_cast<uint32_t>(node->at("steps").count(ranges::kSceneSteps)),
                  node->at("step").number(ranges::kTimeStep)};
  }
  if (const Node* node = root.find("blend")) {
    node->allow({"median_weight", "pattern_depth"});
    node->read("median_weight", scene.blend.median_weight, ranges::kMedianWeight);
    node->read("pattern_depth", scene.blend.pattern_depth_db, ranges::kPatternDepth);
  }
}

void read_map(const Node& section, const Box<double>& bounds, Landscape& land, Scene& scene) {
  std::vector<std::string> keys = map_option_keys();
  keys.insert(keys.begin(), {"center", "corner", "size", "cell", "height", "delay_spread"});
  section.allow(keys);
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
  section.read("cell", map.cell_m, ranges::kExtent);
  section.read("height", map.height_m, ranges::kCoordinate);
  section.read("delay_spread", scene.map_delay_spread);
  read_map_options(section, land.terrain ? 0 : land.flat_ground_z.value_or(0), scene);
  const size_t layers = scene.map_options.per_transmitter.value_or(false) ? scene.transmitters.size() : 1;
  // 2.1 / 0.3 is a little over 7 in binary, and must not become 8.
  const auto cells = [&](double length) { return std::ceil(length / map.cell_m * (1 - 1e-12)); };
  if (const auto fault = map_size_fault(cells(size.x), cells(size.y), layers)) section.fail(*fault);
  map.columns = static_cast<uint32_t>(cells(size.x));
  map.rows = static_cast<uint32_t>(cells(size.y));
}

void write_settings(const Scene& scene, Node& root) {
  if (scene.map) root.set("map", map_node(scene));
  if (scene.channel) root.set("channel", channel_node(*scene.channel));
  if (scene.time) root.set("time", Node().set("steps", scene.time->count).set("step", scene.time->step_s));
  if (scene.exports_deepmimo) root.set("deepmimo", true);
  root.set("solver", solver_node(scene.solver));
  Node air;
  air.set("gas", scene.atmosphere.gas).set("temperature", scene.atmosphere.temperature_c);
  air.set("pressure", scene.atmosphere.pressure_hpa).set("water_vapour", scene.atmosphere.water_vapour_g_m3);
  root.set("atmosphere",
           air.set("rain", scene.atmosphere.rain_mm_h).set("clutter_loss", scene.atmosphere.clutter_db_per_m));

  root.set("buildings", buildings_node(scene.buildings)).set("prediction", name_of(scene.prediction));
  const Blend &blend = scene.blend, usual;
  if (scene.prediction == Prediction::expected || blend.median_weight != usual.median_weight ||
      blend.pattern_depth_db != usual.pattern_depth_db)
    root.set("blend", Node().set("median_weight", blend.median_weight).set("pattern_depth", blend.pattern_depth_db));
  if (scene.indoor) root.set("indoor", true);
  if (scene.earth) root.set("earth", Node().set("k", scene.earth->k));
  root.set("network", network_node(scene.network));
  if (scene.link_profiles) root.set("profiles", true);
  if (scene.optimize) root.set("optimize", optimize_node(*scene.optimize));
  const LaunchOverrides& launch = scene.launch;
  root.set("launch", Node().set("block", launch.block).set("grid", launch.grid).set("batch", launch.batch));
}

}  // namespace rfsim
