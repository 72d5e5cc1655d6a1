#include "io/results/summary.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "io/picture/map_views.hpp"
#include "io/results/assumptions.hpp"
#include "io/results/comparison.hpp"
#include "io/results/coverage.hpp"
#include "io/results/tables.hpp"
#include "io/sections/optimize_section.hpp"
#include "rfsim/job.hpp"
#include "rfsim/paths.hpp"
#include "rfsim/scene_file.hpp"
#include "sim/network/goal.hpp"
#include "sim/plan/spectrum.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

constexpr int kSummaryFormatVersion = 1;

Json launch_json(const Results& results) {
  const LaunchReport& launch = results.launch;
  if (results.backend != "gpu") return {{"threads", launch.threads}, {"launches", launch.launches}};
  return {{"launches", launch.launches},
          {"block", launch.block},
          {"grid", launch.grid},
          {"rays_per_thread", rounded(launch.rays_per_thread, 2)},
          {"sms", launch.sms},
          {"blocks_per_sm", launch.blocks_per_sm},
          {"registers", launch.registers},
          {"occupancy", rounded(launch.occupancy, 4)},
          {"waves", rounded(launch.waves, 4)},
          {"fill", rounded(launch.fill, 4)},
          {"sm_share", rounded(launch.sm_share, 4)}};
}

Json map_json(const MapResults& map) {
  const MapGrid& grid = map.grid;
  Json accuracy = Json::array();
  for (const MapAccuracy& each : map.accuracy) {
    accuracy.push_back({{"rays", each.rays},
                        {"target_error_db", each.target_error_db},
                        {"cells", each.cells},
                        {"cells_on_target", each.cells_on_target},
                        {"cells_unknown", each.cells_unknown}});
  }
  return {{"corner", {grid.corner_x, grid.corner_y}},
          {"cell", grid.cell_m},
          {"shape", {grid.rows, grid.columns}},
          {"height", grid.height_m},
          {"rounds", map.rounds},
          {"accuracy", accuracy},
          {"per_transmitter", !map.path_gain.empty()},
          {"sites", {{"traced", map.sites.traced}, {"reused", map.sites.reused}, {"resumed", map.sites.resumed}}},
          {"left_out",
           {{"traced_share", rounded(map.left_out.traced_share, 4)},
            {"sinr_loss_db",
             {{"median", rounded(map.left_out.median_db, 3)},
              {"percentile_95", rounded(map.left_out.percentile_95_db, 3)}}}}}};
}

Json carriers_json(const Scene& scene) {
  Json carriers = Json::array();
  std::map<std::tuple<Technology, double, double, double>, size_t> places;
  for (const Transmitter& tx : scene.transmitters) {
    const Carrier carrier = carrier_of(tx, scene.network);
    const auto [known, is_new] =
        places.try_emplace({carrier.technology, tx.frequency_hz, tx.bandwidth_hz, carrier.spacing_hz}, carriers.size());
    if (is_new) {
      carriers.push_back({{"technology", carrier.name()},
                          {"frequency_hz", tx.frequency_hz},
                          {"bandwidth_hz", tx.bandwidth_hz},
                          {"subcarrier_spacing_hz", carrier.spacing_hz},
                          {"subcarriers", std::llround(carrier.subcarriers)},
                          {"transmitters", 0}});
    }
    Json& count = carriers[known->second]["transmitters"];
    count = count.get<int>() + 1;
  }
  return carriers;
}

Json view_json(const Scene& scene, const MapView& view) {
  Json json = {{"suffix", view.suffix}, {"label", view.label}, {"height", view.map.grid.height_m}};
  if (view.is_band()) json["frequency_hz"] = view.network.frequency_hz;
  json["coverage"] = coverage_json(scene, view.map, view.network);
  return json;
}

Json optimization_json(const Outcome& outcome) {
  const Optimization& found = *outcome.optimization;
  Json json = Json::parse(to_json(optimize_node(found.settings)));
  json["unit"] = found.settings.goal == Goal::throughput ? "Mbit/s" : "%";
  json["score_before"] = rounded(found.score_before, 4);
  json["score_after"] = rounded(found.score_after, 4);
  if (found.score_with_common_tilt)
    json["common_tilt"] = {{"tilt", found.common_tilt_deg}, {"score", rounded(*found.score_with_common_tilt, 4)}};
  json["search"] = {{"seed", found.search_seed}, {"score", rounded(found.search_score, 4)}};
  json["coverage_before"] = coverage_json(outcome.scene, *outcome.results.map, found.network_before);
  json["changes"] = Json::array();
  for (const TransmitterChange& change : transmitter_changes(outcome)) {
    if (!change.kept || change.before != change.after)
      json["changes"].push_back({{"name", change.name},
                                 {"kept", change.kept},
                                 {"azimuth", {change.before[0], change.after[0]}},
                                 {"tilt", {change.before[1], change.after[1]}}});
  }
  return json;
}

Json calibration_json(const Calibration& calibration) {
  Json parameters = Json::array();
  for (const FittedParameter& parameter : calibration.parameters) {
    parameters.push_back({{"name", parameter.name},
                          {"of", parameter.of},
                          {"value", rounded(parameter.value, 4)},
                          {"unit", parameter.unit},
                          {"low", parameter.low},
                          {"high", parameter.high},
                          {"on_bound", parameter.on_bound}});
  }
  const auto placements_json = [](const std::vector<double>& rmse_db) {
    Json json = {{"mean", rounded(mean_of(rmse_db), 3)}};
    for (const double value : rmse_db) json["placements"].push_back(rounded(value, 3));
    return json;
  };
  return {{"square", calibration.square_m},
          {"held_out_rmse_db", placements_json(calibration.held_out_rmse_db)},
          {"baseline_held_out_rmse_db", placements_json(calibration.baseline_held_out_rmse_db)},
          {"parameters", parameters}};
}

Json comparison_json(const Comparison& comparison) {
  Json json = {{"points", comparison.predicted_dbm.size()},
               {"no_signal", std::count(comparison.no_signal.begin(), comparison.no_signal.end(), 1)},
               {"floor_dbm", rounded(comparison.floor_dbm, 3)},
               {"baseline_exponent", rounded(comparison.baseline_exponent, 3)},
               {"offsets_db", Json::object()}};
  for (const auto& [group, offset_db] : comparison.offsets_db) json["offsets_db"][group] = rounded(offset_db, 3);
  for (const Score& score : comparison.scores) {
    json["scores"][score.name] = {{"bias_db", rounded(score.bias_db, 3)},
                                  {"rmse_db", rounded(score.rmse_db, 3)},
                                  {"correlation", rounded(score.correlation, 4)}};
  }
  if (comparison.calibration) json["calibration"] = calibration_json(*comparison.calibration);
  return json;
}

}  // namespace

double rounded(double value, int decimals) {
  const double scale = std::pow(10.0, decimals);
  return std::round(value * scale) / scale + 0.0;  // Adding zero turns -0 into 0.
}

Scene scene_to_repeat(const Outcome& outcome) {
  Scene scene = outcome.scene;
  if (!outcome.drop) return scene;
  scene.receivers.clear();
  RandomDrop& drop = scene.random_receivers.emplace(*outcome.drop);
  // They lie round the first transmitter, which an optimisation may have left out.
  if (const auto& found = outcome.optimization;
      found && drop.radius_m && !drop.center &&
      found->transmitters_before.front().position != scene.transmitters.front().position)
    drop.center = found->transmitters_before.front().position;
  return scene;
}

Json timings_json(const Timings& timings) {
  Json json = {{"load", timings.load},
               {"build", timings.build},
               {"device_init", timings.device_init},
               {"upload", timings.upload},
               {"trace", timings.trace},
               {"ray_kernel", timings.ray_kernel},
               {"cell_passes", timings.cell_passes},
               {"download", timings.download},
               {"write", timings.write},
               {"total", timings.total}};
  for (Json& time : json) time = rounded(time.get<double>(), 3);
  return json;
}

Json warnings_json(const Warnings& warnings) {
  Json list = Json::array();
  for (const Warning& warning : warnings.details()) {
    list.push_back({{"kind", warning.kind},
                    {"file", warning.where.file},
                    {"line", warning.where.line},
                    {"message", warning.message}});
  }
  return list;
}

Json worker_json(const WorkerReport& worker) {
  Json times = {{"device_init", worker.device_init},
                {"build", worker.build},
                {"upload", worker.upload},
                {"trace", worker.trace},
                {"wait", worker.wait}};
  for (Json& time : times) time = rounded(time.get<double>(), 3);
  return {{"host", worker.host}, {"device", worker.device}, {"timing_ms", times}};
}

Json summary_of(const Outcome& outcome) {
  const Results& results = outcome.results;
  const ClutterAccount clutter = clutter_account(outcome.scene);
  Json summary = {{"format_version", kSummaryFormatVersion},
                  {"rfsim_version", version()},
                  {"backend", results.backend},
                  {"device", results.device},
                  {"backend_reason", outcome.backend_reason},
                  {"prediction", name_of(prediction_of(outcome.scene))},
                  {"clutter", {{"kind", clutter.kind}, {"from_data", clutter.from_data}, {"assumed", clutter.assumed}}},
                  {"triangles", results.triangles},
                  {"transmitters", outcome.scene.transmitters.size()},
                  {"receivers", outcome.scene.receivers.size()},
                  {"rays", results.rays},
                  {"segments", results.segments},
                  {"warnings", std::vector<std::string>(results.warnings)},
                  {"warning_details", warnings_json(results.warnings)},
                  {"launch", launch_json(results)},
                  {"timing_ms", timings_json(results.timing_ms)}};
  if (results.map && outcome.network) {
    summary["map"] = map_json(*results.map);
    summary["main_level"] = is_wifi_job(outcome.scene) ? "power_dbm" : "rsrp_dbm";
    summary["location_probability"] = outcome.scene.network.location_probability;
    summary["carriers"] = carriers_json(outcome.scene);
    summary["coverage"] = coverage_json(outcome.scene, *results.map, *outcome.network);
    for (const MapView& view : map_views(outcome)) {
      if (!view.suffix.empty()) summary["views"].push_back(view_json(outcome.scene, view));
    }
    if (outcome.optimization) summary["optimization"] = optimization_json(outcome);
  }
  for (const WorkerReport& worker : outcome.workers) summary["workers"].push_back(worker_json(worker));
  if (results.paths) summary["paths"] = results.paths->path_count();
  if (outcome.comparison) summary["measurements"] = comparison_json(*outcome.comparison);
  summary["scene"] = Json::parse(scene_to_json(scene_to_repeat(outcome)));
  return summary;
}

std::string json_text(const Json& json, int indent) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string summary_text(const Outcome& outcome) {
  return json_text(summary_of(outcome), -1);
}

}  // namespace rfsim
