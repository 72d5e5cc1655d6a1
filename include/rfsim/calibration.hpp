#pragma once
// Predictions set against measurements, and scenes fitted to them. See docs/calibration.md.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "scene.hpp"

namespace rfsim {

/// What a calibration can fit. `walls` is a factor on their thickness; the first five belong to an antenna.
enum class Knob : uint8_t {
  azimuth,
  tilt,
  h_beamwidth,
  v_beamwidth,
  front_to_back,
  clutter,
  scattering,
  floor,
  offset,
  walls,
  median_weight,
  pattern_depth,
  clutter_density,
  clutter_scattering,
  in_sight,
  permittivity,  ///< This and the next belong to a material, and are fitted only if they are given bounds.
  conductivity
};

struct Interval {
  double low = 0, high = 0;
};

/// What the user changes about a calibration.
struct CalibrationOptions {
  /// A knob with no interval stays as the scene has it.
  std::map<Knob, std::optional<Interval>> bounds;

  /// Each text is `name=low:high` or `name=fixed`. Throws InputError.
  static CalibrationOptions parse(const std::vector<std::string>& texts);

  [[nodiscard]] bool is_fixed(Knob knob) const;
  /// The user's bounds, else the default ones widened to hold `start`.
  [[nodiscard]] Interval bounds_of(Knob knob, double start) const;
};

/// Errors are predicted less measured.
struct Score {
  std::string name;
  double bias_db = 0, rmse_db = 0;
  double correlation = 0;  ///< NaN where either side does not vary.
};

struct FittedParameter {
  std::string name;
  std::string of;  ///< The transmitters or the group that it belongs to; empty for the whole scene.
  std::string unit;
  double value = 0, low = 0, high = 0;
  bool on_bound = false;

  /// Such as `tilt of north`.
  [[nodiscard]] std::string label() const;
  /// With its unit.
  [[nodiscard]] std::string value_text() const;
};

struct Calibration {
  std::vector<FittedParameter> parameters;
  double square_m = 0;  ///< Of the checkerboard.
  /// One per placement of the checkerboard. The first is that of Comparison's predictions.
  std::vector<double> held_out_rmse_db, baseline_held_out_rmse_db;
  Scene fitted_scene;
};

struct Comparison {
  /// One per measurement. After a calibration, each comes from a fit that did not see its point.
  std::vector<double> predicted_dbm, baseline_dbm;
  std::vector<uint8_t> no_signal;
  double floor_dbm = 0;
  double baseline_exponent = 0;  ///< Of the log-distance model; 2 is free space.
  /// Per group of measurements; empty if none were fitted.
  std::vector<std::pair<std::string, double>> offsets_db;
  /// The first two are those of `predicted_dbm` and `baseline_dbm`.
  std::vector<Score> scores;
  std::optional<Calibration> calibration;
  /// One per measurement. `predicted_dbm` follows the scene's prediction; these do not.
  std::vector<double> traced_dbm, prediction_error_db;
  std::vector<double> sampling_error_db{};  ///< Of `traced_dbm`.
};

}  // namespace rfsim
