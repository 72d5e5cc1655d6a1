#include "io/results/comparison.hpp"

#include <fmt/core.h>

#include <numeric>

#include "io/format/escape.hpp"
#include "io/format/output_file.hpp"
#include "io/picture/plan.hpp"
#include "rfsim/scene_file.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

std::string residuals_csv(const Scene& scene, const Measurements& measurements, const Comparison& comparison) {
  std::string text =
      "tx,measured_dbm,predicted_dbm,residual_db,baseline_dbm,no_signal,x,y,z,group,traced_dbm,prediction_error_db,"
      "sampling_error_db\n";
  for (size_t i = 0; i < measurements.points.size(); ++i) {
    const Measurement& point = measurements.points[i];
    text += fmt::format(
        "{},{:.3f},{:.3f},{:.3f},{:.3f},{},{:.3f},{:.3f},{:.3f},{},{:.3f},{:.2f},{}\n",
        csv_field(scene.transmitters[point.transmitter].name), point.power_dbm, comparison.predicted_dbm[i],
        comparison.predicted_dbm[i] - point.power_dbm, comparison.baseline_dbm[i], comparison.no_signal[i],
        point.position.x, point.position.y, point.position.z,
        measurements.group_names.empty() ? "" : csv_field(measurements.group_names[point.group]),
        comparison.traced_dbm[i], comparison.prediction_error_db[i],
        i < comparison.sampling_error_db.size() ? fmt::format("{:.3f}", comparison.sampling_error_db[i]) : "");
  }
  return text;
}

void write_scatter_plot(const std::filesystem::path& path, const Measurements& measurements,
                        const Comparison& comparison, Prediction prediction) {
  constexpr int kSidePx = 900;
  double low = comparison.predicted_dbm.front(), high = low;
  for (size_t i = 0; i < measurements.points.size(); ++i) {
    low = std::min({low, measurements.points[i].power_dbm, comparison.predicted_dbm[i]});
    high = std::max({high, measurements.points[i].power_dbm, comparison.predicted_dbm[i]});
  }
  low = 5 * std::floor(low / 5 - 0.5);
  high = 5 * std::ceil(high / 5 + 0.5);
  Figure figure({low, low, high, high, kSidePx, kSidePx}, Figure::kPlainMarginPx);
  const bool crowded = measurements.points.size() > 500;
  for (size_t i = 0; i < measurements.points.size(); ++i) {
    figure.canvas().disc(figure.pixel_of(measurements.points[i].power_dbm, comparison.predicted_dbm[i]),
                         crowded ? 3 : 6, comparison.no_signal[i] != 0 ? kMarkerColor : rgb(0x24466e),
                         crowded ? 0.25F : 0.7F);
  }
  figure.canvas().line(figure.pixel_of(low, low), figure.pixel_of(high, high), 2, kInkColor);
  if (std::count(comparison.no_signal.begin(), comparison.no_signal.end(), 1) > 0) {
    const Pixel corner = figure.pixel_of(low, high);
    figure.canvas().disc({corner.x + 30, corner.y + 32}, 7, kMarkerColor);
    figure.canvas().text({corner.x + 46, corner.y + 32}, "no signal predicted", {26});
  }
  const Score& score = comparison.scores.front();
  figure.draw_axes(fmt::format("{}RMSE {:.1f} dB, bias {:+.1f} dB", comparison.calibration ? "Held out: " : "",
                               score.rmse_db, std::round(score.bias_db * 10) / 10 + 0.0),
                   "Measured (dBm)", fmt::format("Predicted, {} (dBm)", name_of(prediction)));
  figure.canvas().write_png(path);
}

void write_residual_map(const std::filesystem::path& path, const Scene& scene, const Measurements& measurements,
                        const Comparison& comparison) {
  std::vector<PlanPoint> points;
  for (const Measurement& point : measurements.points) {
    points.push_back({point.position, static_cast<float>(comparison.predicted_dbm[points.size()] - point.power_dbm)});
  }
  const double reach_db = 5 * std::max(1.0, std::ceil(2.5 * comparison.scores.front().rmse_db / 5));
  PlanView(scene, points)
      .write_points(
          path, points, {-reach_db, reach_db, &diverging_ramp()},
          comparison.calibration ? "Residuals, held out" : "Residuals",
          fmt::format("{} \u2212 measured (dB)", scene.prediction == Prediction::expected ? "Expected" : "Traced"));
}

}  // namespace

std::string FittedParameter::label() const {
  return of.empty() ? name : name + " of " + short_label(of);
}

std::string FittedParameter::value_text() const {
  return fmt::format("{:.{}f}{}{}", value, high - low < 5 ? 3 : 1, unit.empty() ? "" : " ", unit);
}

double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

void write_comparison(const Scene& scene, const Comparison& comparison, const std::filesystem::path& folder) {
  const Measurements& measurements = scene.measurements.value();
  write_file(folder / "residuals.csv", residuals_csv(scene, measurements, comparison));
  write_scatter_plot(folder / "scatter.png", measurements, comparison, prediction_of(scene));
  write_residual_map(folder / "residuals.png", scene, measurements, comparison);
  if (!comparison.calibration) return;
  write_file(folder / "calibrated.yaml",
             fmt::format("# Fitted to all measurements by rfsim --calibrate. Held-out RMSE: {:.2f} dB.\n{}",
                         mean_of(comparison.calibration->held_out_rmse_db), scene_to_yaml(scene)));
}

}  // namespace rfsim
