// All that a scene asks for, in each of its time steps.

#include "app/solve_outcome.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/calibration/calibration.hpp"
#include "app/estimate.hpp"
#include "base/stopwatch.hpp"
#include "sim/device/progress.hpp"

namespace rfsim {
namespace {

void derive_network(Outcome& outcome) {
  const Scene& scene = outcome.scene;
  for (MapResults& map : outcome.results.more_heights) {
    if (!map.network) map.network = network_maps(scene, map);
  }
  if (auto& map = outcome.results.map)
    outcome.network = map->network ? std::exchange(map->network, std::nullopt) : network_maps(scene, *map);
}

/// Compares with any measurements, which may change the scene, and then solves its map and receivers.
Outcome compare_and_solve(Simulator& simulator, const CalibrationOptions* calibration, const SolveControl& control) {
  const Stopwatch watch;
  Outcome outcome;
  outcome.scene = simulator.scene();
  const Scene& scene = outcome.scene;
  const bool has_own_solve = scene.map || !scene.receivers.empty() || !scene.measurements;
  const size_t parts = scene.measurements && has_own_solve ? 2 : 1;
  Results measuring;
  if (scene.measurements) {
    const SolveControl part = part_of(control, 0, parts);
    const Comparison& comparison = outcome.comparison.emplace(
        calibration != nullptr ? calibrate(simulator, scene, *calibration, part, measuring)
                               : compare_with_measurements(simulator, scene, part, measuring));
    if (comparison.calibration) outcome.scene = comparison.calibration->fitted_scene;
    simulator.set_scene(scene);
  }
  if (has_own_solve) outcome.results = simulator.solve(part_of(control, parts - 1, parts));
  if (scene.measurements) add_solve(outcome.results, std::move(measuring));
  derive_network(outcome);
  outcome.results.timing_ms.total = watch.elapsed_ms();
  return outcome;
}

/// Counts add up. Of the rest, which differ in little from step to step, the first of a kind and a line stands for all.
Warnings news_of_step(const Warnings& found, const Warnings& known, double time_s) {
  const std::vector<Warning> before = known.details();
  Warnings news;
  for (Warning warning : found.details()) {
    const auto is_alike = [&](const Warning& other) {
      return other.kind == warning.kind && other.where.describe("") == warning.where.describe("");
    };
    if (!warning.tally && std::ranges::any_of(before, is_alike)) continue;
    if (!warning.tally) warning.message = fmt::format("at {:g} s, {}", time_s, warning.message);
    news.add(std::move(warning));
  }
  return news;
}

/// Each later step has only its map and its paths.
Outcome solve_in_time(Simulator& simulator, const CalibrationOptions* calibration, SolveControl control) {
  const Stopwatch watch;
  const TimeSteps time = simulator.scene().time.value_or(TimeSteps{});
  const bool keeps_steps = time.count > 1 && !control.take_step;
  if (keeps_steps) check_steps_fit(simulator.scene(), nullptr);
  Outcome first = compare_and_solve(simulator, calibration, part_of(control, 0, time.count));
  if (keeps_steps) check_steps_fit(first.scene, first.results.paths.get());
  if (first.scene.time && control.take_step) control.take_step(first);
  control.store = nullptr;
  for (uint32_t step = 1; step < time.count; ++step) {
    Scene scene = scene_at(first.scene, step * time.step_s);
    scene.measurements.reset();
    scene.link_profiles = scene.exports_deepmimo = false;
    simulator.set_scene(std::move(scene));
    Outcome later = compare_and_solve(simulator, nullptr, part_of(control, step, time.count));
    add_work(first.results, later.results);
    first.results.warnings.merge(news_of_step(later.results.warnings, first.results.warnings, step * time.step_s));
    if (keeps_steps) {
      first.later_steps.push_back(std::move(later));
    } else {
      control.take_step(later);
    }
    first.results.timing_ms.total = watch.elapsed_ms();
  }
  return first;
}

Outcome solve_all(Simulator& simulator, const CalibrationOptions* calibration, const SolveControl& control) {
  if (!simulator.scene().measurements && !simulator.scene().time)
    return compare_and_solve(simulator, calibration, control);
  if (simulator.scene().time && !simulator.scene().map && simulator.scene().receivers.empty())
    throw InputError("time steps need a map or receivers");
  return keeping_scene(simulator, [&](const Scene&) { return solve_in_time(simulator, calibration, control); });
}

}  // namespace

void add_work(Results& totals, const Results& part) {
  totals.rays += part.rays;
  totals.segments += part.segments;
  for (double Timings::*time : {&Timings::trace, &Timings::ray_kernel, &Timings::cell_passes, &Timings::download}) {
    totals.timing_ms.*time += part.timing_ms.*time;
  }
}

void add_solve(Results& totals, Results part) {
  if (totals.backend.empty()) {
    totals = std::move(part);
    return;
  }
  add_work(totals, part);
  totals.warnings.merge(part.warnings);
}

void remove_links(Scene& scene) {
  scene.receivers.clear();
  scene.random_receivers.reset();
  scene.measurements.reset();
  scene.channel.reset();
  scene.link_profiles = false;
}

Outcome keeping_scene(Simulator& simulator, const std::function<Outcome(const Scene&)>& job) {
  const Scene own = simulator.scene();
  try {
    Outcome outcome = job(own);
    simulator.set_scene(own);
    return outcome;
  } catch (...) {
    simulator.set_scene(own);
    throw;
  }
}

void check_can_calibrate(const Scene& scene) {
  if (!scene.measurements) throw InputError("a calibration needs a scene with `measurements:`");
  for (const Measurement& point : scene.measurements->points) {
    const Transmitter& transmitter = scene.transmitters.at(point.transmitter);
    if (transmitter.antenna.beams.empty()) continue;
    throw InputError(transmitter.where,
                     "a calibration cannot fit an antenna with beams; give it the measured one as 'steering'");
  }
}

Outcome solve_outcome(Simulator& simulator, const SolveControl& control) {
  return solve_all(simulator, nullptr, control);
}

Outcome outcome_of(Scene scene, Results results) {
  Outcome outcome;
  outcome.scene = std::move(scene);
  outcome.scene.measurements.reset();
  outcome.scene.time.reset();
  outcome.results = std::move(results);
  derive_network(outcome);
  return outcome;
}

Outcome calibrate_outcome(Simulator& simulator, const CalibrationOptions& options, const SolveControl& control) {
  check_can_calibrate(simulator.scene());
  return solve_all(simulator, &options, control);
}

}  // namespace rfsim
