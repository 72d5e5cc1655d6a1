#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "app/calibration/calibration.hpp"
#include "app/calibration/statistics.hpp"
#include "rfsim/results.hpp"

namespace rfsim {
namespace {

// A floor that the scene gives is a receiver's noise, and adds to the signal. The default only stands in for what is
// too weak to measure, and leaves stronger predictions as they are.
double above_floor_dbm(const Measurements& measurements, double floor_dbm, double level_dbm) {
  if (!measurements.floor_dbm) return std::max(level_dbm, floor_dbm);
  return 10 * std::log10(std::pow(10.0, level_dbm / 10) + std::pow(10.0, floor_dbm / 10));
}

// Starts from the median, which points in deep shadow do not drag away, then takes out the bias above the floor.
double fit_group_offset_db(const Measurements& measurements, const PointSet& group,
                           const std::vector<double>& signal_dbm, double floor_dbm) {
  std::vector<double> shortfall_db;
  for (const uint32_t i : group) {
    if (std::isfinite(signal_dbm[i])) shortfall_db.push_back(measurements.points[i].power_dbm - signal_dbm[i]);
  }
  if (shortfall_db.empty()) return 0;
  double offset_db = median_of(shortfall_db);
  constexpr int kNewtonSteps = 20;  // It settles within a few.
  for (int step = 0; step < kNewtonSteps; ++step) {
    double gradient = 0, curvature = 1e-9;
    for (const uint32_t i : group) {
      const double level_dbm = above_floor_dbm(measurements, floor_dbm, signal_dbm[i] + offset_db);
      const double slope = std::pow(10.0, (signal_dbm[i] + offset_db - level_dbm) / 10);
      if (!measurements.floor_dbm && slope < 1) continue;
      gradient += slope * (measurements.points[i].power_dbm - level_dbm);
      curvature += slope;
    }
    offset_db += gradient / curvature;
  }
  return offset_db;
}

/// What the measuring receivers would read.
struct Readings {
  std::vector<double> levels_dbm, without_offsets_dbm;
  std::vector<std::pair<std::string, double>> offsets_db;
};

Readings readings_of(const Scene& scene, const std::vector<double>& gains, double floor_dbm) {
  const Measurements& measurements = scene.measurements.value();
  Readings readings;
  std::vector<double> signal_dbm;
  std::vector<PointSet> groups(measurements.group_names.size());
  for (const uint32_t i : all_points(measurements)) {
    const Measurement& point = measurements.points[i];
    signal_dbm.push_back(scene.transmitters[point.transmitter].fed_dbm() + 10 * std::log10(gains[i]));
    readings.without_offsets_dbm.push_back(above_floor_dbm(measurements, floor_dbm, signal_dbm[i]));
    if (!groups.empty()) groups[point.group].push_back(i);
  }
  readings.levels_dbm = readings.without_offsets_dbm;
  for (size_t group = 0; group < groups.size(); ++group) {
    const double offset_db = fit_group_offset_db(measurements, groups[group], signal_dbm, floor_dbm);
    readings.offsets_db.emplace_back(measurements.group_names[group], offset_db);
    for (const uint32_t i : groups[group])
      readings.levels_dbm[i] = above_floor_dbm(measurements, floor_dbm, signal_dbm[i] + offset_db);
  }
  return readings;
}

}  // namespace

double measurement_floor_dbm(const Scene& scene) {
  const Measurements& measurements = scene.measurements.value();
  double floor_dbm = noise_power_dbm(scene.network.subcarrier_spacing_hz, scene.network.noise_figure_db);
  for (const Measurement& point : measurements.points) floor_dbm = std::min(floor_dbm, point.power_dbm);
  return measurements.floor_dbm.value_or(floor_dbm);
}

void note_missing_signal(const std::vector<double>& gains, Comparison& comparison, Warnings& warnings) {
  for (const double gain : gains) comparison.no_signal.push_back(gain > 0 ? 0 : 1);
  const auto missing = std::count(comparison.no_signal.begin(), comparison.no_signal.end(), 1);
  if (missing == 0) return;
  warnings.add("points_without_signal", {},
               fmt::format("no path reaches {} of {} measured points; they are scored at the floor of {:.1f} dBm",
                           missing, gains.size(), comparison.floor_dbm));
}

Comparison compare_with_measurements(Simulator& simulator, const Scene& scene, const SolveControl& control,
                                     Results& totals) {
  const Measurements& measurements = scene.measurements.value();
  Comparison comparison;
  std::vector<double> traced(measurements.points.size()), expected(traced.size());
  comparison.prediction_error_db.resize(traced.size());
  comparison.sampling_error_db.resize(traced.size());
  for_each_measured_batch(simulator, scene, control, totals, [&](const PointSet& points, const SolveControl& part) {
    Results results = simulator.solve(part);
    for (size_t i = 0; i < points.size(); ++i) {
      const Link& link = results.paths->link(0, i);
      traced[points[i]] = link_statistics(link).gain;
      expected[points[i]] = link.expected_gain;
      comparison.prediction_error_db[points[i]] = link.prediction_error_db;
      comparison.sampling_error_db[points[i]] = link.sampling_error_db;
    }
    return results;
  });
  const bool expects = scene.prediction == Prediction::expected;
  comparison.floor_dbm = measurement_floor_dbm(scene);
  note_missing_signal(expects ? expected : traced, comparison, totals.warnings);
  const Readings predicted = readings_of(scene, expects ? expected : traced, comparison.floor_dbm);
  comparison.predicted_dbm = predicted.levels_dbm;
  comparison.offsets_db = predicted.offsets_db;
  comparison.traced_dbm = readings_of(scene, traced, comparison.floor_dbm).levels_dbm;

  Scene grouped = scene;
  grouped.measurements = with_groups(scene);
  const LogDistanceModel baseline(grouped, all_points(measurements));
  comparison.baseline_exponent = baseline.exponent();
  for (const uint32_t i : all_points(measurements)) comparison.baseline_dbm.push_back(baseline.predict_dbm(i));

  comparison.scores = {score_of("prediction", measurements, comparison.predicted_dbm),
                       score_of("baseline", measurements, comparison.baseline_dbm)};
  if (!predicted.offsets_db.empty())
    comparison.scores.push_back(score_of("without_offsets", measurements, predicted.without_offsets_dbm));
  if (expects) comparison.scores.push_back(score_of("traced", measurements, comparison.traced_dbm));
  return comparison;
}

}  // namespace rfsim
