#pragma once

#include <array>
#include <functional>
#include <vector>

#include "app/calibration/least_squares.hpp"
#include "app/calibration/parameters.hpp"
#include "app/calibration/path_samples.hpp"
#include "app/calibration/statistics.hpp"

namespace rfsim {

/// The unknowns of a calibration, and the scene that any values of them stand for. The solver evaluates that scene.
///
/// Transmitters that start with the same pattern are taken to be one make of antenna, and share its shape. Those that
/// also stand at one place and face one way are one antenna, and share azimuth and tilt.
class CalibrationModel {
 public:
  /// The scene's measurements must have groups, and outlive the model. Only `materials` can be fitted.
  CalibrationModel(const Scene& scene, const CalibrationOptions& options, double floor_dbm,
                   const std::vector<uint32_t>& materials = {});

  /// Some measured points with their paths. It remembers what it evaluated last, since most steps change little of it.
  struct Points {
    PointSet indices;
    PointGains paths;
    Scene scene;  ///< With the walls that the paths were sampled for.
    std::vector<double> propagated_for{}, gains_for{}, traced{};
    std::vector<double> gains{};  ///< As the scene predicts them.
  };

  /// What to find paths in: a scene that favours no direction, and leaves power in specular and in diffuse paths.
  [[nodiscard]] Scene scene_to_search() const;

  /// Least squares in dB, from `start` or else from the scene's own values. `poll` is called between steps.
  [[nodiscard]] LeastSquaresFit fit(Points& training, const std::vector<double>* start,
                                    const std::function<void()>& poll) const;
  [[nodiscard]] std::vector<double> predict_dbm(Points& points, const std::vector<double>& values) const;
  /// The same from the traced gains, whatever the scene predicts.
  [[nodiscard]] std::vector<double> traced_dbm(Points& points, const std::vector<double>& values) const;
  [[nodiscard]] std::vector<double> errors_db(Points& points, const std::vector<double>& values) const;

  /// Those that were free to move, offsets last.
  [[nodiscard]] std::vector<FittedParameter> describe(const std::vector<double>& values) const;
  [[nodiscard]] double floor_dbm(const std::vector<double>& values) const { return values[floor_]; }
  [[nodiscard]] double offset_db(const std::vector<double>& values, uint32_t group) const {
    return values[first_offset_ + group];
  }
  /// Each transmitter's power takes the mean offset of its points.
  [[nodiscard]] Scene fitted_scene(std::vector<double> values) const;

 private:
  struct Unknown {
    Knob knob;
    std::string owners;
    double start;
    Interval bounds;

    [[nodiscard]] bool is_free() const { return bounds.low < bounds.high; }
  };

  uint32_t add_unknown(Knob knob, std::string owners, double start, Interval bounds);
  void add_antenna_unknowns(uint32_t transmitter, const CalibrationOptions& options);
  void add_material_unknowns(uint32_t material, const CalibrationOptions& options);
  [[nodiscard]] Antenna antenna_at(uint32_t transmitter, const std::vector<double>& values) const;
  void set_values(const std::vector<double>& values, Scene& scene) const;
  const std::vector<double>& gains_at(Points& points, const std::vector<double>& values) const;
  [[nodiscard]] std::vector<double> readings_dbm(const PointSet& points, std::vector<double> gains,
                                                 const std::vector<double>& values) const;
  [[nodiscard]] int unknown_of(Knob knob, const Measurement& point) const;
  [[nodiscard]] Residuals linearize(Points& training, const std::vector<double>& values, bool with_slopes) const;
  /// By point, for the values that were evaluated last.
  [[nodiscard]] std::vector<std::vector<Residuals::Slope>> material_slopes(Points& points,
                                                                           const std::vector<double>& values) const;
  void add_priors(Residuals& residuals, const std::vector<double>& values, double spread_db) const;
  [[nodiscard]] std::vector<double> levelled(Points& training, std::vector<double> values) const;

  const Scene& scene_;
  const Measurements& measurements_;
  std::vector<Unknown> unknowns_;
  /// Per transmitter and antenna knob; -1 where it has none.
  std::vector<std::array<int, 5>> antenna_unknowns_;
  std::vector<Parameter> of_materials_;  ///< The unknowns from `first_material_` on.
  uint32_t first_material_ = 0;
  bool fits_scattering_ = false;
  uint32_t clutter_ = 0, density_ = 0, in_sight_ = 0, clutter_scattering_ = 0;
  uint32_t scattering_ = 0, median_weight_ = 0, pattern_depth_ = 0, floor_ = 0, first_offset_ = 0;
};

}  // namespace rfsim
