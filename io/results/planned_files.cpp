#include "io/results/planned_files.hpp"

#include "io/format/npy.hpp"
#include "io/picture/layers.hpp"
#include "io/results/deepmimo.hpp"
#include "io/results/map_arrays.hpp"
#include "io/results/path_tables.hpp"
#include "io/results/tables.hpp"
#include "sim/analysis/responses.hpp"
#include "sim/plan/memory.hpp"

namespace rfsim {
namespace {

/// With a map of one cell, from which the writers' own lists tell the files of the real one.
Outcome outcome_in_miniature(const Scene& scene, JobKind kind) {
  Outcome outcome;
  outcome.scene.transmitters = scene.transmitters;
  outcome.scene.network = scene.network;
  outcome.scene.indoor = scene.indoor;
  const auto map_at = [&](double height_m) {
    MapResults map;
    map.grid = {.columns = 1, .rows = 1, .height_m = height_m};
    map.indoor = {0};
    const auto fill = [&, options = layer_options(scene)](TransmitterRecord record, auto& layer) {
      if (options.meet(record.need)) layer.resize(scene.transmitters.size());
    };
    for_each_transmitter_layer(fill, map);
    map.network = network_maps(scene, map);
    if (!keeps_layers(scene)) for_each_transmitter_layer([](TransmitterRecord, auto& layer) { layer.clear(); }, map);
    return map;
  };
  outcome.network = outcome.results.map.emplace(map_at(scene.map->height_m)).network;
  if (scene.map_options.building_height) outcome.results.map->building_height_m = {0};
  for (const double height_m : scene.map_options.more_heights_m)
    outcome.results.more_heights.push_back(map_at(height_m));
  if (kind == JobKind::optimization) outcome.optimization.emplace().network_before = *outcome.network;
  return outcome;
}

void plan_map_files(const Scene& scene, JobKind kind, std::vector<PlannedFile>& files) {
  const Outcome outcome = outcome_in_miniature(scene, kind);
  for (const MapView& view : map_views(outcome)) {
    for_each_map_array(view, [&](const MapArray& array, const auto& values) {
      const PlannedFile file{array.name + view.suffix + ".npy",
                             static_cast<double>(bytes_of(values).size() * scene.map->cells())};
      files.push_back(file);
      if (scene.time && view.suffix.empty() && array.is_in_steps)
        files.push_back({file_of_steps(file.name), file.bytes * scene.time->count});
    });
  }
  const std::vector<MapLayer> layers = map_layers(outcome);
  for (const MapLayer& layer : layers) {
    if (&layer != &layers.front()) files.push_back({layer.name + ".png"});
    if (scene.origin) files.push_back({layer.name + ".tif"});
  }
  if (scene.origin) files.push_back({"map.kmz"});
  if (scene.origin && keeps_layers(scene)) files.push_back({"path_gain.tif"});
  if (scene.map_options.by_building) files.push_back({"buildings.csv"});
}

void plan_link_files(const Scene& scene, std::vector<PlannedFile>& files) {
  if (scene.receivers.empty() && !scene.random_receivers) return;
  const auto add = [&](const std::string& name, double bytes) {
    files.push_back({name, bytes});
    if (scene.time) files.push_back({file_of_steps(name), bytes * scene.time->count});
  };
  add("paths.csv", 0);
  add("receivers.csv", 0);
  if (!scene.channel) return;
  const ResponseShape shape = ResponseShape::of(scene);
  add("cir_tau.npy", 4 * static_cast<double>(size_of_extents(shape.delays())));
  for (const auto& [name, request] : responses_asked(*scene.channel))
    add(name + ".npy", 8 * static_cast<double>(size_of_extents(request.extents(shape))));
}

}  // namespace

JobKind kind_of(const Outcome& outcome) {
  if (outcome.optimization) return JobKind::optimization;
  return outcome.comparison && outcome.comparison->calibration ? JobKind::calibration : JobKind::plain;
}

std::vector<PlannedFile> planned_files(const Scene& scene, JobKind kind) {
  std::vector<PlannedFile> files{{"summary.json"}, {"report.html"}, {"map.png"}, {"transmitters.csv"}};
  if (scene.map) plan_map_files(scene, kind, files);
  plan_link_files(scene, files);
  if (scene.exports_deepmimo) {
    for (const std::string& name : deepmimo_files(scene)) files.push_back({name});
  }
  if (scene.measurements && kind != JobKind::optimization)
    files.insert(files.end(), {{"residuals.csv"}, {"residuals.png"}, {"scatter.png"}});
  if (kind == JobKind::calibration) files.push_back({"calibrated.yaml"});
  if (kind == JobKind::optimization) files.insert(files.end(), {{"optimized.yaml"}, {"changes.csv"}});
  if (!scene.link_profiles) return files;
  files.push_back({"profiles.csv"});
  const size_t receivers = scene.receivers.size() + (scene.random_receivers ? scene.random_receivers->count : 0);
  for (size_t link = 0; link < scene.transmitters.size() * receivers; ++link)
    files.push_back({profile_picture_name(link / receivers, link % receivers)});
  return files;
}

}  // namespace rfsim
