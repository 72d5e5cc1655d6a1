#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/statistics.hpp"
#include "io/format/npy.hpp"
#include "io/geo/gdal.hpp"
#include "io/picture/plan.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/setting_changes.hpp"
#include "io/results/summary.hpp"

namespace rfsim {
namespace {

/// What a folder of results says of its map.
class StoredRun {
 public:
  explicit StoredRun(const std::filesystem::path& path)
      : folder_(path.filename() == "summary.json" ? path.parent_path() : path) {
    const std::filesystem::path file = folder_ / "summary.json";
    try {
      summary = Json::parse(read_text(file, limits::kTableFileBytes));
      read_summary(file);
    } catch (const Json::exception& error) {
      throw InputError({file.string()}, std::string("this is not a summary that rfsim wrote: ") + error.what());
    }
    map.indoor = layer<uint8_t>("indoor");
  }

  template <class Value>
  [[nodiscard]] std::vector<Value> layer(const std::string& name) const {
    return read_npy<Value>(folder_ / (name + ".npy"), {map.grid.rows, map.grid.columns});
  }

  /// Those of the RSRP and the SINR. Release 0.1 stored only each transmitter's.
  [[nodiscard]] std::array<std::vector<float>, 2> errors_db() const {
    if (std::filesystem::exists(folder_ / "sinr_error_db.npy"))
      return {layer<float>("sampling_error_db"), layer<float>("sinr_error_db")};
    const ArrayShape shape{scene.transmitters.size(), map.grid.rows, map.grid.columns};
    MapResults layers = map;
    layers.path_gain = read_npy<float>(folder_ / "path_gain.npy", shape);
    layers.error_db = read_npy<float>(folder_ / "path_gain_error_db.npy", shape);
    layers.line_of_sight.resize(layers.path_gain.size());
    NetworkMaps network = network_maps(scene, layers);
    return {std::move(network.error_db), std::move(network.sinr_error_db)};
  }

  [[nodiscard]] std::string grid_text() const {
    const MapGrid& grid = map.grid;
    return fmt::format(
        "{} x {} pixels of {:g} m from ({:.2f}, {:.2f}){}", grid.columns, grid.rows, grid.cell_m, grid.corner_x,
        grid.corner_y,
        scene.origin ? fmt::format(" round {:.7f}, {:.7f}", scene.origin->latitude_deg, scene.origin->longitude_deg)
                     : "");
  }

  Json summary;
  Scene scene;     ///< With its origin and its transmitters, but no antennas.
  MapResults map;  ///< With its grid and its indoor cells.

 private:
  void read_summary(const std::filesystem::path& file) {
    if (!summary.contains("map")) throw InputError({file.string()}, "this run has no map");
    const Json &grid = summary.at("map"), &settings = summary.at("scene");
    map.grid = {grid.at("corner").at(0), grid.at("corner").at(1), grid.at("cell"),
                grid.at("shape").at(1),  grid.at("shape").at(0),  grid.at("height")};
    if (map.grid.cells() == 0 || !(map.grid.cell_m > 0)) throw InputError({file.string()}, "its map has no pixels");
    if (settings.contains("origin")) scene.origin = {settings.at("origin").at("lat"), settings.at("origin").at("lon")};
    scene.indoor = settings.value("indoor", false);
    scene.network = {settings.at("network").at("noise_figure"), settings.at("network").at("load")};
    for (const Json& item : settings.at("transmitters")) {
      Transmitter& transmitter = scene.transmitters.emplace_back();
      transmitter.name = item.at("name");
      transmitter.position = {item.at("position").at(0), item.at("position").at(1), item.at("position").at(2)};
      transmitter.technology = Technology::other;  // As in the only runs whose network is worked out again.
      transmitter.power_dbm = item.at("power");
      transmitter.frequency_hz = (item.contains("frequency") ? item : settings).at("frequency");
      transmitter.bandwidth_hz = (item.contains("bandwidth") ? item : settings).at("bandwidth");
    }
  }

  std::filesystem::path folder_;
};

LayerChange judge_change(const std::string& name, const StoredRun& run, const std::vector<float>& change,
                         const std::vector<float>& error) {
  LayerChange judged{name};
  std::vector<float> counted;
  for (size_t cell = 0; cell < change.size(); ++cell) {
    if (std::isnan(change[cell]) || (run.map.indoor[cell] != 0) != (run.scene.indoor == true)) continue;
    counted.push_back(change[cell]);
    judged.mean_db += change[cell];
    if (std::abs(change[cell]) > 2 * error[cell])
      (change[cell] > 0 ? judged.percent_higher : judged.percent_lower) += 100;
  }
  if (counted.empty()) return judged;
  for (double* sum : {&judged.mean_db, &judged.percent_higher, &judged.percent_lower})
    *sum /= static_cast<double>(counted.size());
  judged.median_db = quantile_of(counted, 0.5);
  return judged;
}

DifferenceNotes notes_on(const StoredRun& old, const StoredRun& now) {
  try {
    return compare_settings(old.summary, now.summary);
  } catch (const Json::exception& error) {
    throw InputError(std::string("one of the summaries is not as rfsim wrote it: ") + error.what());
  }
}

Json settings_json(const std::vector<SettingChange>& changes) {
  const auto value = [](const std::string& text) { return text.empty() ? Json() : Json::parse(text); };
  Json list = Json::array();
  for (const auto& [key, before, after] : changes)
    list.push_back({{"key", key}, {"before", value(before)}, {"after", value(after)}});
  return list;
}

}  // namespace

std::vector<LayerChange> write_difference(const std::filesystem::path& before, const std::filesystem::path& after,
                                          const std::filesystem::path& out, DifferenceNotes* notes) {
  const StoredRun old(before), now(after);
  if (old.grid_text() != now.grid_text()) {
    throw InputError(
        fmt::format("the two maps differ: {} has {}, and {} has {}; give both scenes the same origin and map",
                    before.string(), old.grid_text(), after.string(), now.grid_text()));
  }
  const DifferenceNotes found = notes_on(old, now);
  if (notes != nullptr) *notes = found;
  ResultFolder folder(out, "difference");
  const PlanView plan(now.scene, now.map.grid);
  const auto write = [&](const MapLayer& layer, const std::vector<float>& values) {
    const std::string file = folder.staging() / layer.name;
    write_npy(file + ".npy", {now.map.grid.rows, now.map.grid.columns}, values);
    plan.write_layer(file + ".png", layer);
    if (!now.scene.origin || !gdal_is_available()) return;
    write_geotiff(file + ".tif", *now.scene.origin, now.map.grid,
                  {{layer.title}, layer.unit, [&](size_t /*band*/, float* band) { std::ranges::copy(values, band); }});
  };
  const auto old_errors = old.errors_db(), new_errors = now.errors_db();
  std::vector<LayerChange> changes;
  Json summary = {{"format_version", 1}, {"before", before.string()}, {"after", after.string()}};

  const std::vector<float> old_levels = old.layer<float>("rsrp_dbm"), new_levels = now.layer<float>("rsrp_dbm");
  const MapLayer of_coverage = coverage_change_layer(now.map, old_levels, new_levels);
  std::vector<float> coverage(old_levels.size());
  for (size_t cell = 0; cell < coverage.size(); ++cell) coverage[cell] = of_coverage.value(cell);
  const uint64_t lost = std::ranges::count(coverage, kSignalLost), gained = std::ranges::count(coverage, kSignalGained);
  summary["pixels_lost"] = lost;
  summary["pixels_gained"] = gained;
  write(of_coverage, coverage);
  // In a picture, a signal that came or went has the colour of the largest change.
  const auto as_drawn = [&](const std::vector<float>& change) {
    return [&](size_t cell) {
      return coverage[cell] == kSignalLost ? -kFar : (coverage[cell] == kSignalGained ? kFar : change[cell]);
    };
  };

  for (const auto& [name, title, which] : {std::tuple{"rsrp_dbm", "RSRP", 0}, {"sinr_db", "SINR", 1}}) {
    const std::vector<float> earlier = old.layer<float>(name);
    std::vector<float> change = now.layer<float>(name), error(change.size()), sure(change.size());
    for (size_t cell = 0; cell < change.size(); ++cell) {
      change[cell] -= earlier[cell];
      error[cell] = std::hypot(old_errors[which][cell], new_errors[which][cell]);
      sure[cell] = std::abs(change[cell]) > 2 * error[cell] || std::isnan(change[cell]) ? change[cell] : 0;
    }
    const std::string stem = std::string(name).substr(0, 4) + "_change";
    MapLayer layer = change_layer(stem + "_db", fmt::format("Change of {}", title), now.map,
                                  [&](size_t cell) { return change[cell]; });
    layer.value = as_drawn(change);
    write(layer, change);
    layer.name = stem + "_significant_db";
    layer.title += " beyond two errors";
    layer.value = as_drawn(sure);
    write(layer, sure);
    layer.name = stem + "_error_db";
    layer.title = fmt::format("Standard error of the change of {}", title);
    layer.value = [&](size_t cell) { return error[cell]; };
    layer.scale = {0, 3};
    write(layer, error);
    LayerChange& judged = changes.emplace_back(judge_change(name, now, change, error));
    judged.pixels_lost = lost;
    judged.pixels_gained = gained;
    summary[name] = {{"mean_db", rounded(judged.mean_db, 3)},
                     {"median_db", rounded(judged.median_db, 3)},
                     {"percent_higher", rounded(judged.percent_higher, 3)},
                     {"percent_lower", rounded(judged.percent_lower, 3)}};
  }
  summary["warnings"] = std::vector<std::string>(found.warnings);
  summary["settings"] = settings_json(found.settings);
  write_file(folder.staging() / "difference.json", json_text(summary, 1) + "\n");
  folder.commit();
  return changes;
}

}  // namespace rfsim
