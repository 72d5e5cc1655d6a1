#pragma once

#include <string>
#include <vector>

#include "io/results/comparison.hpp"

namespace rfsim {

/// Indices of measurements.
using PointSet = std::vector<uint32_t>;

PointSet all_points(const Measurements& measurements);

double median_of(std::vector<double> values);

Score score_of(std::string name, const Measurements& measurements, const std::vector<double>& predicted_dbm);

/// Received power as an offset per group less 10 n log10 of the distance, fitted by least squares.
class LogDistanceModel {
 public:
  /// `scene.measurements` is what the indices refer to.
  LogDistanceModel(const Scene& scene, const PointSet& training);

  [[nodiscard]] double predict_dbm(uint32_t point) const;
  [[nodiscard]] double exponent() const { return exponent_; }

 private:
  [[nodiscard]] double distance_db(const Measurement& point) const;

  const Scene& scene_;
  const Measurements& measurements_;
  double exponent_ = 2;
  std::vector<double> offsets_db_;
};

/// The same measurements, with a group for each transmitter if they name no groups of their own.
Measurements with_groups(const Scene& scene);

/// The points on the two colours of a checkerboard.
struct Fold {
  PointSet black, white;
};

struct Checkerboard {
  double square_m = 0;
  std::vector<Fold> placements;
};

inline constexpr double kCheckerboardSquareM = 200;

/// Five placements of 200 m squares, or of smaller ones if either colour would get under a tenth of the points.
Checkerboard checkerboard_of(const Measurements& measurements);

}  // namespace rfsim
