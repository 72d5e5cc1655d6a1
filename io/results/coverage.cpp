#include "io/results/coverage.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/statistics.hpp"
#include "geometry/parallel.hpp"
#include "io/format/escape.hpp"
#include "io/picture/map_views.hpp"
#include "sim/network/goal.hpp"
#include "sim/network/layer_table.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

/// Levels are counted in steps of 1 dB, and the first and the last step also hold all beyond them.
constexpr int kLowestDb = -400, kHighestDb = 200;

/// One layer over weighted cells. A cell without a signal lies below every level, and has no throughput.
class WeightedTally {
 public:
  explicit WeightedTally(std::vector<double> thresholds)
      : thresholds_(std::move(thresholds)), reaching_(thresholds_.size()) {}

  void add(float value, double weight) {
    total += weight;
    if (std::isnan(value)) return;
    with_signal += weight;
    sum_ += value * weight;
    for (size_t i = 0; i < reaching_.size() && value >= thresholds_[i]; ++i) reaching_[i] += weight;
    const double level = std::clamp<double>(value, kLowestDb, kHighestDb);
    by_level_[static_cast<size_t>(level - kLowestDb)] += weight;
  }

  [[nodiscard]] double percent(double weight) const { return total > 0 ? rounded(100 * weight / total, 4) : 0; }

  /// Levels in dB get a distribution, and the rest a mean.
  [[nodiscard]] Json json(bool is_level) const {
    Json at_least = Json::object(), levels = Json::array(), below = Json::array();
    for (size_t i = 0; i < reaching_.size(); ++i) at_least[fmt::format("{:g}", thresholds_[i])] = percent(reaching_[i]);
    if (!is_level) return {{"percent_at_least", at_least}, {"mean", total > 0 ? rounded(sum_ / total, 6) : 0}};
    const auto is_used = [](double weight) { return weight > 0; };
    const auto first = std::ranges::find_if(by_level_, is_used),
               last = std::find_if(by_level_.rbegin(), by_level_.rend(), is_used).base();
    double under = total - with_signal;
    for (auto at = first; at <= last && at != by_level_.end(); under += *at++) {
      levels.push_back(at - by_level_.begin() + kLowestDb);
      below.push_back(percent(under));
    }
    return {{"percent_at_least", at_least}, {"cdf", {{"level", levels}, {"percent_below", below}}}};
  }

  double total = 0, with_signal = 0;

 private:
  double sum_ = 0;
  std::vector<double> thresholds_, reaching_, by_level_ = std::vector<double>(kHighestDb - kLowestDb + 1);
};

std::string building_row(const Scene& scene, const MapView& view, const std::vector<uint32_t>& cells,
                         double above_ground_m) {
  constexpr double kStoreyM = 3;
  const MapGrid& grid = view.map.grid;
  const NetworkMaps& network = view.network;
  const std::vector<float>& main = main_level_dbm(scene, network);
  const auto count = static_cast<double>(cells.size());
  const double usable_dbm = usable_level_dbm(scene);
  std::vector<float> levels, sinrs;
  std::map<int32_t, size_t> servers;
  double x = 0, y = 0, served = 0, mbps = 0;
  for (const uint32_t cell : cells) {
    x += grid.center_x(cell % grid.columns) / count;
    y += grid.center_y(cell / grid.columns) / count;
    const bool has_signal = network.best_server[cell] >= 0;
    levels.push_back(has_signal ? network.assured(main, cell) : -INFINITY);
    sinrs.push_back(has_signal ? network.assured(network.sinr_db, cell) : -INFINITY);
    if (!has_signal) continue;
    served += levels.back() >= usable_dbm ? 1 : 0;
    mbps += network.throughput_mbps[cell] / count;
    ++servers[network.best_server[cell]];
  }
  const auto field = [](double level) { return std::isfinite(level) ? fmt::format("{:.2f}", level) : ""; };
  const auto usual = std::ranges::max_element(servers, {}, [](const auto& entry) { return entry.second; });
  const uint32_t building = view.map.building[cells.front()];
  return fmt::format("{},{},{:.2f},{:.2f},{:g},{:.0f},{:g},{:.1f},{},{},{},{:.2f},{}\n", building,
                     csv_field(scene.mesh->object_names.at(building)), x, y, grid.height_m,
                     std::floor(above_ground_m / kStoreyM), count * grid.cell_m * grid.cell_m, 100 * served / count,
                     field(quantile_of(levels, 0.5)), field(quantile_of(levels, 0.1)), field(quantile_of(sinrs, 0.5)),
                     mbps, usual == servers.end() ? "" : csv_field(scene.transmitters[usual->first].name));
}

}  // namespace

Json coverage_json(const Scene& scene, const MapResults& map, const NetworkMaps& network) {
  std::vector<LayerRecord> layers = layer_table();
  std::erase_if(layers, [&](const auto& layer) { return layer.thresholds.empty() || layer.floats(network).empty(); });
  const auto is_level = [&](size_t i) { return layers[i].look.colors == LayerLook::kLevels; };
  const std::vector<float> people = people_in_cells(scene, map.grid);
  std::vector<std::string> parts{"outdoor", "indoor"};
  if (!people.empty()) parts.emplace_back("people");
  std::vector<std::vector<WeightedTally>> tallies(layers.size());
  const auto tally = [&](size_t i) {
    const auto given = scene.map_options.classes.find(layers[i].name);
    const WeightedTally none(given != scene.map_options.classes.end() ? given->second : layers[i].thresholds);
    tallies[i].assign(parts.size(), none);
    const std::vector<float>& values = layers[i].floats(network);
    for (size_t cell = 0; cell < map.indoor.size(); ++cell) {
      const float value = is_level(i) ? network.assured(values, cell) : values[cell];
      tallies[i][map.indoor[cell] != 0 ? 1 : 0].add(value, 1);
      if (!people.empty()) tallies[i].back().add(value, people[cell]);
    }
  };
  parallel_each(layers.size(), tally, 1);
  Json json;
  for (size_t part = 0; part < parts.size(); ++part) {
    const WeightedTally& any = tallies.at(0)[part];
    Json& own = json[parts[part]] = {{parts[part] == "people" ? "people" : "cells", std::llround(any.total)},
                                     {"percent_with_signal", any.percent(any.with_signal)}};
    for (size_t i = 0; i < layers.size(); ++i) own[layers[i].name] = tallies[i][part].json(is_level(i));
  }
  return json;
}

std::string buildings_csv(const Outcome& outcome) {
  const Scene scene = with_objects_in_mesh(outcome.scene);
  const double ground_z = scene.terrain ? 0 : scene.mesh->bounds().min.z;
  std::vector<std::string> rows(scene.mesh->object_names.size());
  for (const MapView& view : map_views(outcome)) {
    if (view.is_band()) continue;
    std::vector<std::vector<uint32_t>> cells(rows.size());
    for (uint32_t cell = 0; cell < view.map.building.size(); ++cell) {
      if (view.map.building[cell] != kNone) cells.at(view.map.building[cell]).push_back(cell);
    }
    parallel_each(
        rows.size(),
        [&](size_t i) {
          if (!cells[i].empty()) rows[i] += building_row(scene, view, cells[i], view.map.grid.height_m - ground_z);
        },
        64);
  }
  std::string text = fmt::format(
      "building,name,x,y,height,floor,area_m2,percent_served,median_{0},lowest_decile_{0},median_sinr_db,mean_"
      "throughput_mbps,best_server\n",
      is_wifi_job(scene) ? "power_dbm" : "rsrp_dbm");
  for (const std::string& row : rows) text += row;
  return text;
}

}  // namespace rfsim
