#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "io/format/npy.hpp"
#include "io/geo/geotiff.hpp"
#include "io/picture/plan.hpp"
#include "io/results/result_folder.hpp"
#include "io/results/summary.hpp"
#include "sim/analysis/statistics.hpp"

namespace rfsim {
namespace {

/// What a folder of results says of its map.
class StoredRun {
 public:
  explicit StoredRun(const std::filesystem::path& path)
      : folder_(path.filename() == "summary.json" ? path.parent_path() : path) {
    const std::filesystem::path file = folder_ / "summary.json";
    try {
      read_summary(Json::parse(read_text(file, limits::kTableFileBytes)), file);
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
        "{} x {} cells of {:g} m from ({:.2f}, {:.2f}){}", grid.columns, grid.rows, grid.cell_m, grid.corner_x,
        grid.corner_y,
        scene.origin ? fmt::format(" round {:.7f}, {:.7f}", scene.origin->latitude_deg, scene.origin->longitude_deg)
                     : "");
  }

  Scene scene;     ///< With its origin and its transmitters, but no antennas.
  MapResults map;  ///< With its grid and its indoor cells.

 private:
  void read_summary(const Json& summary, const std::filesystem::path& file) {
    if (!summary.contains("map")) throw InputError({file.string()}, "this run has no map");
    const Json &grid = summary.at("map"), &settings = summary.at("scene");
    map.grid = {grid.at("corner").at(0), grid.at("corner").at(1), grid.at("cell"),
                grid.at("shape").at(1),  grid.at("shape").at(0),  grid.at("height")};
    if (map.grid.cells() == 0 || !(map.grid.cell_m > 0)) throw InputError({file.string()}, "its map has no cells");
    if (settings.contains("origin")) scene.origin = {settings.at("origin").at("lat"), settings.at("origin").at("lon")};
    scene.indoor = settings.value("indoor", false);
    scene.network = {settings.at("network").at("noise_figure"), settings.at("network").at("load")};
    for (const Json& item : settings.at("transmitters")) {
      Transmitter& transmitter = scene.transmitters.emplace_back();
      transmitter.name = item.at("name");
      transmitter.position = {item.at("position").at(0), item.at("position").at(1), item.at("position").at(2)};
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
    if (std::isnan(change[cell]) || (run.map.indoor[cell] != 0) != run.scene.indoor) continue;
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

void write_change_layer(const std::filesystem::path& folder, const StoredRun& run, const Plan& plan,
                        const MapLayer& layer, const std::vector<float>& values) {
  write_npy(folder / (layer.name + ".npy"), {run.map.grid.rows, run.map.grid.columns}, values);
  plan.write_layer(folder / (layer.name + ".png"), layer);
  if (!run.scene.origin || !gdal_is_available()) return;
  write_geotiff(folder / (layer.name + ".tif"), *run.scene.origin, run.map.grid,
                {{layer.title}, layer.unit, [&](size_t /*band*/, float* band) { std::ranges::copy(values, band); }});
}

}  // namespace

std::vector<LayerChange> write_difference(const std::filesystem::path& before, const std::filesystem::path& after,
                                          const std::filesystem::path& out) {
  const StoredRun old(before), now(after);
  if (old.grid_text() != now.grid_text()) {
    throw InputError(
        fmt::format("the two maps differ: {} has {}, and {} has {}; give both scenes the same origin and map",
                    before.string(), old.grid_text(), after.string(), now.grid_text()));
  }
  ResultFolder folder(out, "difference");
  const Plan plan(now.scene, now.map.grid);
  const auto old_errors = old.errors_db(), new_errors = now.errors_db();
  std::vector<LayerChange> changes;
  Json summary = {{"format_version", 1}, {"before", before.string()}, {"after", after.string()}};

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
    write_change_layer(folder.staging(), now, plan, layer, change);
    layer = {stem + "_significant_db",
             layer.title + " beyond two errors",
             "dB",
             [&](size_t cell) { return sure[cell]; },
             {},
             layer.scale,
             0.1,
             "",
             &now.map};
    write_change_layer(folder.staging(), now, plan, layer, sure);
    layer = {stem + "_error_db",
             fmt::format("Standard error of the change of {}", title),
             "dB",
             [&](size_t cell) { return error[cell]; },
             {},
             {0, 3},
             0.1,
             "",
             &now.map};
    write_change_layer(folder.staging(), now, plan, layer, error);
    const LayerChange& judged = changes.emplace_back(judge_change(name, now, change, error));
    summary[name] = {{"mean_db", rounded(judged.mean_db, 3)},
                     {"median_db", rounded(judged.median_db, 3)},
                     {"percent_higher", rounded(judged.percent_higher, 3)},
                     {"percent_lower", rounded(judged.percent_lower, 3)}};
  }
  write_file(folder.staging() / "difference.json", json_text(summary, 1) + "\n");
  folder.commit();
  return changes;
}

}  // namespace rfsim
