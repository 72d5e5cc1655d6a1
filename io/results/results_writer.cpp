#include "io/results/results_writer.hpp"

#include <fmt/core.h>
#include <tbb/task_group.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <set>

#include "base/stopwatch.hpp"
#include "io/format/escape.hpp"
#include "io/format/npy.hpp"
#include "io/geo/geotiff.hpp"
#include "io/picture/plan.hpp"
#include "io/report/report.hpp"
#include "io/results/comparison.hpp"
#include "io/results/map_arrays.hpp"
#include "io/results/path_tables.hpp"
#include "io/results/summary.hpp"
#include "rfsim/paths.hpp"
#include "sim/analysis/responses.hpp"

namespace rfsim {
namespace {

std::string transmitters_csv(const Scene& scene) {
  std::string text = "index,name,x,y,z,frequency_hz,bandwidth_hz,power_dbm,azimuth_deg,downtilt_deg\n";
  for (size_t i = 0; i < scene.transmitters.size(); ++i) {
    const Transmitter& tx = scene.transmitters[i];
    text += fmt::format("{},{},{:.3f},{:.3f},{:.3f},{},{},{:g},{:g},{:g}\n", i, csv_field(tx.name), tx.position.x,
                        tx.position.y, tx.position.z, tx.frequency_hz, tx.bandwidth_hz, tx.power_dbm,
                        tx.antenna.azimuth_deg, tx.antenna.downtilt_deg);
  }
  return text;
}

/// From the best server at each receiver; without receivers, as predicted at each measurement.
std::vector<PlanPoint> received_powers(const Outcome& outcome) {
  const Scene& scene = outcome.scene;
  std::vector<PlanPoint> points;
  if (outcome.results.paths) {
    for (const Receiver& receiver : scene.receivers) points.push_back({receiver.position, std::nanf("")});
    for (const Link& link : outcome.results.paths->links) {
      double gain = 0;
      for (const Path& path : link.paths) gain += path.gain;
      if (scene.prediction == Prediction::expected) gain = link.expected_gain;
      if (gain == 0) continue;
      float& best_dbm = points[link.receiver].value;
      best_dbm = std::fmax(best_dbm,
                           static_cast<float>(scene.transmitters[link.transmitter].power_dbm + 10 * std::log10(gain)));
    }
  } else if (scene.measurements && outcome.comparison) {
    for (const Measurement& point : scene.measurements->points) {
      points.push_back({point.position, static_cast<float>(outcome.comparison->predicted_dbm[points.size()])});
    }
  }
  return points;
}

/// The files of one run, each written by a task of its own.
class OutcomeWriter {
 public:
  OutcomeWriter(const Outcome& outcome, std::filesystem::path folder, const std::function<void()>& poll)
      : outcome_(outcome), scene_(outcome.scene), folder_(std::move(folder)), poll_(poll) {}

  Timings write() {
    const Stopwatch watch;
    // Inside a task, so that a failure here still waits for the tasks already started.
    tasks_.run_and_wait([&] { start_all(); });

    Timings timings = outcome_.results.timing_ms;
    timings.write = watch.elapsed_ms();
    timings.total += timings.write;
    summary_["timing_ms"] = timings_json(timings);
    report_->write(folder_ / "report.html", summary_);
    std::set<std::string> files{"summary.json"};
    for (const auto& entry : std::filesystem::directory_iterator(folder_)) files.insert(entry.path().filename());
    summary_["files"] = files;
    timings.write = watch.elapsed_ms();
    timings.total = outcome_.results.timing_ms.total + timings.write;
    summary_["timing_ms"] = timings_json(timings);
    write_file(folder_ / "summary.json", json_text(summary_, 1) + "\n");
    return timings;
  }

 private:
  void start(std::function<void()> work) {
    tasks_.run([this, work = std::move(work)] {
      if (poll_) poll_();
      work();
    });
  }

  void start_all() {
    start([&] { summary_ = summary_of(outcome_); });
    start([&] { write_file(folder_ / "transmitters.csv", transmitters_csv(scene_)); });
    if (outcome_.results.paths) start([&] { write_channel_files(folder_, scene_, *outcome_.results.paths); });
    if (outcome_.comparison) start([&] { write_comparison(scene_, *outcome_.comparison, folder_); });
    if (outcome_.results.map && outcome_.network) {
      start_arrays(*outcome_.results.map, *outcome_.network);
      start_map_pictures(*outcome_.results.map, *outcome_.network);
      if (scene_.origin && gdal_is_available()) start_geotiffs(*outcome_.results.map, *scene_.origin);
    } else {
      start_point_picture();
    }
    start([&] { report_.emplace(outcome_, *plan_, layers_); });
  }

  void start_arrays(const MapResults& map, const NetworkMaps& network) {
    for_each_map_array(map, network, [&](const std::string& name, const ArrayShape& shape, const auto& values) {
      start([this, name, shape, &values] { write_npy(folder_ / (name + ".npy"), shape, values); });
    });
  }

  void start_map_pictures(const MapResults& map, const NetworkMaps& network) {
    layers_ = map_layers(scene_, map, network);
    plan_.emplace(scene_, map.grid);
    for (const MapLayer& layer : layers_) {
      const std::string name = &layer == &layers_.front() ? "map" : layer.name;
      start([this, name, &map, &layer] { plan_->write_layer(folder_ / (name + ".png"), map, layer); });
    }
  }

  void start_geotiffs(const MapResults& map, GeoOrigin origin) {
    const size_t cells = map.grid.cells();
    const auto start_raster = [&](const std::string& name, const RasterBands& bands) {
      start([this, name, origin, &map, bands] { write_geotiff(folder_ / (name + ".tif"), origin, map.grid, bands); });
    };
    RasterBands gains{
        {},
        "",
        [&map, cells](size_t tx, float* values) { std::copy_n(&map.path_gain[tx * cells], cells, values); },
        name_of(Prediction::traced)};
    for (const Transmitter& tx : scene_.transmitters) gains.names.push_back(tx.name);
    start_raster("path_gain", gains);
    for (const MapLayer& layer : layers_) {
      const auto fill = [&layer, cells](size_t, float* values) {
        for (size_t cell = 0; cell < cells; ++cell) values[cell] = layer.value(cell);
      };
      start_raster(layer.name, {{layer.title}, layer.unit, fill, layer.prediction});
    }
  }

  void start_point_picture() {
    const std::vector<PlanPoint> points = received_powers(outcome_);
    std::vector<float> levels;
    for (const PlanPoint& point : points) {
      if (!std::isnan(point.value)) levels.push_back(point.value);
    }
    plan_.emplace(scene_, points);
    start([this, points, scale = scale_for(levels, kWidestScaleDb)] {
      plan_->write_points(folder_ / "map.png", points, scale,
                          fmt::format("Received power, {}", name_of(scene_.prediction)), "Received power (dBm)");
    });
  }

  const Outcome& outcome_;
  const Scene& scene_;
  std::filesystem::path folder_;
  const std::function<void()>& poll_;
  std::vector<MapLayer> layers_;
  std::optional<Plan> plan_;
  std::optional<Report> report_;
  Json summary_;
  tbb::task_group tasks_;
};

}  // namespace

std::vector<PlannedFile> planned_files(const Scene& scene, bool calibrating) {
  std::vector<PlannedFile> files{{"summary.json"}, {"report.html"}, {"map.png"}, {"transmitters.csv"}};
  if (scene.map) {
    const auto cells = static_cast<double>(scene.map->cells());
    const double per_transmitter = cells * static_cast<double>(scene.transmitters.size()) * 4;
    files.push_back({"path_gain.npy", per_transmitter});
    if (scene.origin) files.insert(files.end(), {{"path_gain.tif"}, {"path_gain_db.tif"}});
    const auto add_layer = [&](const std::string& name, double bytes) {
      files.push_back({name + ".npy", bytes});
      if (name == "rsrp_dbm" && is_wifi_job(scene)) return;
      files.push_back({name + ".png"});
      if (scene.origin) files.push_back({name + ".tif"});
    };
    add_layer("path_gain_error_db", per_transmitter);
    for (const char* name : {"power_dbm", "rsrp_dbm", "sinr_db", "best_server"}) add_layer(name, cells * 4);

    for (const char* name : {"line_of_sight", "indoor"}) add_layer(name, cells);
    if (scene.map_delay_spread) add_layer("delay_spread_ns", cells * 4);
    if (scene.prediction == Prediction::expected) {
      files.insert(files.end(), {{"expected_gain.npy", per_transmitter}, {"path_gain_db.png"}});
      if (scene.origin) files.push_back({"expected_gain_db.tif"});
      add_layer("prediction_error_db", cells * 4);
      if (scene.network.location_probability != 0.5 && !is_wifi_job(scene)) {
        files.push_back({"assured_rsrp_dbm.png"});
        if (scene.origin) files.push_back({"assured_rsrp_dbm.tif"});
      }
    }
  }
  if (!scene.receivers.empty() || scene.random_receivers) files.insert(files.end(), {{"paths.csv"}, {"receivers.csv"}});
  if (scene.channel) {
    const ResponseShape shape = response_shape(scene);
    const auto bytes = [](const ArrayShape& extents, double each) {
      return std::accumulate(extents.begin(), extents.end(), each,
                             [](double size, uint64_t extent) { return size * static_cast<double>(extent); });
    };
    files.insert(files.end(), {{"cir_a.npy", bytes(shape.cir_a(), 8)},
                               {"cir_tau.npy", bytes(shape.cir_tau(), 4)},
                               {"cfr.npy", bytes(shape.cfr(), 8)}});
  }
  if (scene.measurements) files.insert(files.end(), {{"residuals.csv"}, {"residuals.png"}, {"scatter.png"}});
  if (calibrating) files.push_back({"calibrated.yaml"});
  return files;
}

Timings write_outcome(const Outcome& outcome, const std::filesystem::path& folder, const std::function<void()>& poll) {
  return OutcomeWriter(outcome, folder, poll).write();
}

}  // namespace rfsim
