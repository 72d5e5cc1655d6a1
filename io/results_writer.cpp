#include "io/results_writer.hpp"

#include <fmt/core.h>
#include <tbb/task_group.h>

#include <deque>
#include <nlohmann/json.hpp>
#include <set>

#include "base/stopwatch.hpp"
#include "io/format/npy.hpp"
#include "io/geo/gdal.hpp"
#include "io/picture/plan.hpp"
#include "io/picture/profile_picture.hpp"
#include "io/report/report.hpp"
#include "io/results/comparison.hpp"
#include "io/results/coverage.hpp"
#include "io/results/deepmimo.hpp"
#include "io/results/kmz.hpp"
#include "io/results/map_arrays.hpp"
#include "io/results/path_tables.hpp"
#include "io/results/summary.hpp"
#include "io/results/tables.hpp"
#include "rfsim/paths.hpp"
#include "rfsim/scene_file.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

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
                           static_cast<float>(scene.transmitters[link.transmitter].fed_dbm() + 10 * std::log10(gain)));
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
    if (outcome_.results.paths) start([&] { write_channel_files(folder_, outcome_); });
    if (scene_.exports_deepmimo) start([&] { write_deepmimo(folder_, scene_, *outcome_.results.paths); });
    if (outcome_.comparison) start([&] { write_comparison(scene_to_repeat(outcome_), *outcome_.comparison, folder_); });
    if (outcome_.optimization) start([&] { write_optimization(); });
    if (scene_.link_profiles) start_profiles();
    if (outcome_.results.map && outcome_.network) {
      start_arrays();
      start_map_pictures();
      if (scene_.map_options.by_building)
        start([&] { write_file(folder_ / "buildings.csv", buildings_csv(outcome_)); });
      if (scene_.origin) start([&] { write_kmz(folder_ / "map.kmz", outcome_, layers_); });
      if (scene_.origin && gdal_is_available()) start_geotiffs(*outcome_.results.map, *scene_.origin);
    } else {
      start_point_picture();
    }
    start([&] { report_.emplace(outcome_, plans_.front(), layers_); });
  }

  void write_optimization() const {
    write_file(folder_ / "optimized.yaml", scene_to_yaml(scene_to_repeat(outcome_)));
    write_file(folder_ / "changes.csv", changes_csv(outcome_));
  }

  void start_profiles() {
    start([&] { write_file(folder_ / "profiles.csv", profiles_csv(scene_, outcome_.results.profiles)); });
    for (const LinkProfile& profile : outcome_.results.profiles)
      start([&] {
        write_profile_picture(folder_ / profile_picture_name(profile.transmitter, profile.receiver), scene_, profile);
      });
  }

  void start_arrays() {
    for (const MapView& view : map_views(outcome_)) {
      for_each_map_array(view, [&](const MapArray& array, const auto& values) {
        start([file = folder_ / (array.name + view.suffix + ".npy"), array, &values] {
          write_npy(file, array.shape, values);
        });
      });
    }
  }

  void start_map_pictures() {
    layers_ = map_layers(outcome_);
    std::map<const MapResults*, const PlanView*> plan_of;
    for (const MapLayer& layer : layers_) {
      const PlanView*& plan = plan_of[layer.map];
      if (plan == nullptr) plan = &plans_.emplace_back(scene_, layer.map->grid);
      const std::string name = &layer == &layers_.front() ? "map" : layer.name;
      start([this, name, plan, &layer] { plan->write_layer(folder_ / (name + ".png"), layer); });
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
    if (!map.path_gain.empty()) start_raster("path_gain", gains);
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
    plans_.emplace_back(scene_, points);
    start([this, points, scale = scale_for(levels, kWidestScaleDb)] {
      plans_.front().write_points(folder_ / "map.png", points, scale,
                                  fmt::format("Received power, {}", name_of(prediction_of(scene_))),
                                  "Received power (dBm)");
    });
  }

  const Outcome& outcome_;
  const Scene& scene_;
  std::filesystem::path folder_;
  const std::function<void()>& poll_;
  std::vector<MapLayer> layers_;
  std::deque<PlanView> plans_;  ///< One for each height.
  std::optional<Report> report_;
  Json summary_;
  tbb::task_group tasks_;
};

}  // namespace

Timings write_outcome(const Outcome& outcome, const std::filesystem::path& folder, const std::function<void()>& poll) {
  return OutcomeWriter(outcome, folder, poll).write();
}

}  // namespace rfsim
