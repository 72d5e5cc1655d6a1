#include "cli/terminal.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "base/memory.hpp"
#include "base/text.hpp"
#include "io/results/assumptions.hpp"
#include "io/results/comparison.hpp"
#include "io/results/setting_changes.hpp"
#include "rfsim/paths.hpp"
#include "sim/network/goal.hpp"
#include "sim/plan/spectrum.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

std::string counted(uint64_t count, const char* noun) {
  std::string digits = std::to_string(count);
  for (auto at = std::ssize(digits) - 3; at > 0; at -= 3) digits.insert(at, ",");
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

std::string duration_text(double ms) {
  if (ms < 1000) return fmt::format("{:.{}f} ms", ms, ms < 10 ? 1 : 0);
  return ms < 120'000 ? fmt::format("{:.1f} s", ms / 1000) : fmt::format("{:.0f} min", ms / 60'000);
}

std::string size_text(double size) {
  if (size < 1e6) return fmt::format("{:.1f} kB", size / 1e3);
  return size < 1e9 ? fmt::format("{:.1f} MB", size / 1e6) : fmt::format("{:.1f} GB", size / 1e9);
}

void print_row(const char* label, const std::string& text) {
  fmt::print("{:<10}{}\n", label, text);
}

void print_scene_rows(const Scene& scene, uint64_t triangles) {
  std::string text = counted(triangles, "triangle") + ", " + counted(scene.transmitters.size(), "transmitter");
  const size_t receivers = scene.receivers.size();
  if (receivers > 0) text += ", " + counted(receivers, "receiver");
  if (scene.measurements) text += ", " + counted(scene.measurements->points.size(), "measurement");
  if (scene.map)
    text += fmt::format(", {} x {} pixels of {:g} m", scene.map->columns, scene.map->rows, scene.map->cell_m);
  print_row("Scene", text);
}

void print_device_rows(const Outcome& outcome) {
  const Results& results = outcome.results;
  const LaunchReport& launch = results.launch;
  const bool gpu = results.backend == "gpu";
  print_row(gpu ? "GPU" : "CPU", results.device +
                                     (gpu || launch.threads == 0 ? "" : ", " + counted(launch.threads, "thread")) +
                                     (outcome.backend_reason.empty() ? "" : " (" + outcome.backend_reason + ")"));
  if (!gpu || launch.launches == 0) return;
  print_row("Launch", fmt::format("{} x {} of {} threads, {:.1f} rays a thread", launch.launches,
                                  counted(launch.grid, "block"), launch.block, launch.rays_per_thread));
  print_row(
      "", fmt::format("GPU {:.0f}% full, {:.0f}% of {} SMs at work, {:.2f} waves, {:.0f}% occupancy", 100 * launch.fill,
                      100 * launch.sm_share, launch.sms, launch.waves, 100 * launch.occupancy));
}

void print_accuracy_row(const MapResults& map) {
  const MapAccuracy& worst = *std::ranges::min_element(map.accuracy, {}, &MapAccuracy::share_on_target);
  if (worst.cells == 0) return;
  print_row("Accuracy",
            fmt::format("{:.1f}% of pixels have a sampling error of {:g} dB or less{}", 100 * worst.share_on_target(),
                        worst.target_error_db, map.transmitters > 1 ? ", for the worst transmitter" : ""));
}

void print_carrier_rows(const Scene& scene) {
  constexpr size_t kMostRows = 6;
  std::vector<std::string> rows;
  for (const Transmitter& tx : scene.transmitters) {
    const Carrier carrier = carrier_of(tx, scene.network);
    if (carrier.technology == Technology::other || rows.size() == kMostRows) continue;
    const std::string row = fmt::format("{} at {:g} MHz: {:g} MHz, {:g} resource blocks at {:g} kHz",
                                        carrier.technology == Technology::lte ? "LTE" : "NR", tx.frequency_hz / 1e6,
                                        tx.bandwidth_hz / 1e6, carrier.subcarriers / 12, carrier.spacing_hz / 1e3);
    if (std::ranges::find(rows, row) != rows.end()) continue;
    print_row(rows.empty() ? "Carriers" : "", row);
    rows.push_back(row);
  }
}

void print_site_rows(const MapResults& map) {
  if (map.sites.resumed > 0) print_row("Resumed", counted(map.sites.resumed, "site") + " of a run that was stopped");
  if (map.left_out.traced_share == 1) return;
  print_row("Reach",
            fmt::format("each site covers {:.1f}% of the map; the rest may cost the SINR up to {:.1f} dB in the median "
                        "pixel, and {:.1f} dB in 95%",
                        100 * map.left_out.traced_share, map.left_out.median_db, map.left_out.percentile_95_db));
}

const char* main_level_in_words(const Scene& scene) {
  return is_wifi_job(scene) ? "a power" : "an RSRP";
}

void print_coverage_rows(const Scene& scene, const MapResults& map, const NetworkMaps& network) {
  const std::vector<float>& levels = main_level_dbm(scene, network);
  const double usable_dbm = usable_level_dbm(scene);
  const std::vector<float> people = people_in_cells(scene, map.grid);
  struct Part {
    const char *label, *noun;
    double all = 0, with_signal = 0, usable = 0;
  };
  std::array<Part, 3> parts{{{"Outdoors", "pixels"}, {"Indoors", "pixels"}, {"People", "them"}}};
  for (size_t cell = 0; cell < map.indoor.size(); ++cell) {
    const float level = network.assured(levels, cell);
    for (const auto& [part, weight] :
         {std::pair{&parts[map.indoor[cell]], 1.F}, {&parts[2], people.empty() ? 0 : people[cell]}}) {
      part->all += weight;
      part->with_signal += std::isnan(level) ? 0 : weight;
      part->usable += level >= usable_dbm ? weight : 0;
    }
  }
  if (is_indoor(scene)) std::swap(parts[0], parts[1]);
  const std::string at_locations =
      network.deviations == 0 ? "" : fmt::format(" at {:g}% of locations", 100 * scene.network.location_probability);
  for (const Part& part : parts) {
    if (part.all == 0) continue;
    const auto percent = [&](double some) { return std::floor(1000 * (some / part.all)) / 10; };
    print_row(part.label,
              fmt::format("{:.1f}% of {} have a signal, {:.1f}% {} of {:g} dBm or more{}", percent(part.with_signal),
                          part.noun, percent(part.usable), main_level_in_words(scene), usable_dbm, at_locations));
  }
}

void print_optimization_rows(const Scene& scene, const Optimization& found) {
  const OptimizeSettings& settings = found.settings;
  const bool is_rate = settings.goal == Goal::throughput, is_sinr = settings.goal == Goal::sinr;
  const auto score = [&](double value) { return fmt::format("{:.1f}{}", value, is_rate ? " Mbit/s" : "%"); };
  print_row("Goal", is_rate ? "the mean throughput"
                            : fmt::format("the share with {} of {:g} {} or more",
                                          is_sinr ? "a SINR" : main_level_in_words(scene), settings.threshold,
                                          is_sinr ? "dB" : "dBm"));
  const std::string common = found.score_with_common_tilt
                                 ? fmt::format("; {} with the best common tilt of {:g}",
                                               score(*found.score_with_common_tilt), found.common_tilt_deg)
                                 : "";
  print_row("Score", fmt::format("{} before and {} after, on a fresh trace{}", score(found.score_before),
                                 score(found.score_after), common));
}

void print_comparison_rows(const Comparison& comparison) {
  print_row("Errors", fmt::format("{:<20}{:>10}{:>10}{:>13}", "", "bias", "RMSE", "correlation"));
  for (const Score& score : comparison.scores) {
    print_row(
        "", fmt::format("{:<20}{:>7.2f} dB{:>7.2f} dB{:>13}", replace_all(score.name, "_", " "), score.bias_db,
                        score.rmse_db, std::isnan(score.correlation) ? "-" : fmt::format("{:.2f}", score.correlation)));
  }
  if (!comparison.calibration) return;
  const Calibration& calibration = *comparison.calibration;
  print_row("Held out",
            fmt::format("RMSE {:.2f} dB (log-distance baseline {:.2f} dB), over {} placements of {:g} m squares",
                        mean_of(calibration.held_out_rmse_db), mean_of(calibration.baseline_held_out_rmse_db),
                        calibration.held_out_rmse_db.size(), calibration.square_m));
  constexpr size_t kMostRows = 30;
  for (size_t i = 0; i < std::min(calibration.parameters.size(), kMostRows); ++i) {
    const FittedParameter& parameter = calibration.parameters[i];
    print_row(i == 0 ? "Fitted" : "", fmt::format("{:<40} {}", parameter.label(), parameter.value_text()));
  }
  if (calibration.parameters.size() > kMostRows) print_row("", "and more in summary.json");
}

}  // namespace

ProgressBar::ProgressBar() : at_terminal_(isatty(STDERR_FILENO) != 0) {}

ProgressBar::~ProgressBar() {
  erase();
}

void ProgressBar::show(double share_done) {
  constexpr size_t kBarWidth = 30;
  if (!watch_) watch_.emplace();
  const double elapsed_ms = watch_->elapsed_ms(), share = std::clamp(share_done, 0.0, 1.0);
  if (!at_terminal_ || elapsed_ms < next_ms_) return;
  next_ms_ = elapsed_ms + 100;
  visible_ = true;
  fmt::print(stderr, "\r[{:<{}}] {:3.0f}%{}\x1b[K", std::string(static_cast<size_t>(share * kBarWidth), '#'), kBarWidth,
             100 * share, share > 0.01 ? ", about " + duration_text(elapsed_ms * (1 - share) / share) + " left" : "");
}

void ProgressBar::erase() {
  if (visible_) std::fputs("\r\x1b[K", stderr);
  visible_ = false;
}

void print_warnings(const Warnings& warnings) {
  for (const std::string& warning : warnings) fmt::print(stderr, "warning: {}\n", warning);
}

void print_outcome(const Outcome& outcome, const std::filesystem::path& out) {
  const Results& results = outcome.results;
  const Timings& time = results.timing_ms;
  print_scene_rows(outcome.scene, results.triangles);
  print_device_rows(outcome);
  for (size_t i = 0; i < outcome.workers.size(); ++i) {
    const WorkerReport& worker = outcome.workers[i];
    print_row(i == 0 ? "Workers" : "",
              fmt::format("{}: {} on {}, start {}, trace {}, wait {}", i, worker.device, worker.host,
                          duration_text(worker.device_init), duration_text(worker.trace), duration_text(worker.wait)));
  }
  print_row("Traced", counted(results.rays, "ray") + ", " + counted(results.segments, "segment") +
                          (results.paths ? ", " + counted(results.paths->path_count(), "path") : ""));
  if (results.map) {
    print_accuracy_row(*results.map);
    print_site_rows(*results.map);
    print_carrier_rows(outcome.scene);
  }
  print_row("Levels", outcome.scene.prediction == Prediction::expected
                          ? "expected: what a measurement is likely to read"
                          : "traced: the sum of the paths' powers");
  if (clutter_of(outcome.scene) != Clutter::none) print_row("Clutter", clutter_account(outcome.scene).text());
  if (outcome.comparison) print_comparison_rows(*outcome.comparison);
  if (results.map && outcome.network) print_coverage_rows(outcome.scene, *results.map, *outcome.network);
  if (outcome.optimization) print_optimization_rows(outcome.scene, *outcome.optimization);
  const std::string device_start = results.backend == "gpu" ? ", GPU start " + duration_text(time.device_init) : "";
  print_row("Time", fmt::format("{} (load {}, build {}{}, trace {}, write {})", duration_text(time.total),
                                duration_text(time.load), duration_text(time.build), device_start,
                                duration_text(time.trace), duration_text(time.write)));
  print_row("Results", fmt::format("{}, {} and the rest", (out / "report.html").string(),
                                   (out / std::array{"map.png", "calibrated.yaml",
                                                     "optimized.yaml"}[static_cast<size_t>(kind_of(outcome))])
                                       .string()));
}

void print_plan(const Scene& scene, uint64_t triangles, const JobEstimate& estimate, JobKind kind) {
  print_scene_rows(scene, triangles);
  const SolverSettings& solver = scene.solver;
  const std::string rays = scene.map && !solver.rays ? fmt::format("until the map's error is {:g} dB, with a cap",
                                                                   solver.target_error_db.value_or(kUsualTargetDb))
                                                     : counted(plan_paths(solver).rays, "ray") + " per transmitter";
  print_row("Rays", fmt::format("{}, depth {}", rays, solver.depth()));
  if (scene.map) {
    print_carrier_rows(scene);
    print_row("Traces", fmt::format("{}, each over {:.3g}% of the map", estimate.traces, 100 * estimate.traced_share));
  }
  const MemoryNeeds& memory = estimate.memory;
  print_row("Memory",
            fmt::format("predicted: {} on the CPU; or {} with {} on a GPU. This machine has {}",
                        size_text(memory.geometry + memory.results + memory.working),
                        size_text(memory.geometry + memory.results), size_text(memory.geometry + memory.working),
                        size_text(static_cast<double>(host_memory_bytes()))));
  print_row("Time", fmt::format("predicted for one solve: about {} on {} of a recent CPU, or {} on an H100",
                                duration_text(1e3 * estimate.cpu_s), counted(estimate.threads, "thread"),
                                duration_text(1e3 * estimate.gpu_s)));
  const std::vector<PlannedFile> files = planned_files(scene, kind);
  double total = 0;
  for (const PlannedFile& file : files) total += file.bytes;
  print_row("Results", counted(files.size(), "file") + (total > 0 ? ", with " + size_text(total) + " of arrays" : ""));
  for (const PlannedFile& file : files) {
    if (file.bytes > 0) print_row("", fmt::format("{:<24}{:>10}", file.name, size_text(file.bytes)));
  }
}

void print_difference(const std::vector<LayerChange>& changes, const std::vector<SettingChange>& settings,
                      const std::filesystem::path& out) {
  constexpr size_t kMostRows = 12;
  if (settings.empty()) print_row("Changed", "no setting");
  for (size_t i = 0; i < std::min(settings.size(), kMostRows); ++i)
    print_row(i == 0 ? "Changed" : "", change_in_words(settings[i]));
  if (settings.size() > kMostRows)
    print_row("", fmt::format("and {} more, in difference.json", settings.size() - kMostRows));
  print_row("Coverage",
            fmt::format("{} lost all signal, and {} gained one; the next rows are of those with a signal in both runs",
                        counted(changes.front().pixels_lost, "pixel"), changes.front().pixels_gained));
  for (const LayerChange& change : changes) {
    print_row(change.layer.c_str(),
              fmt::format("{:+.2f} dB in the mean; beyond two errors, {:.1f}% of pixels are higher and {:.1f}% lower",
                          change.mean_db, change.percent_higher, change.percent_lower));
  }
  print_row("Results", fmt::format("{}, {} and the rest", (out / "difference.json").string(),
                                   (out / "rsrp_change_db.png").string()));
}

}  // namespace rfsim
