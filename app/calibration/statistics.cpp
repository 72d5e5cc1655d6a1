#include "app/calibration/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace rfsim {
namespace {

/// Where the lines fall moves the held-out error by tenths of a dB. Each placement costs two fits.
constexpr int kPlacements = 5;

Fold place_checkerboard(const Measurements& measurements, double square_m, int placement) {
  // Shifts on a lattice, so that no two placements share their lines in x or in y.
  const double shift_x = static_cast<double>(placement) / kPlacements;
  const double shift_y = static_cast<double>(2 * placement % kPlacements) / kPlacements;
  Fold fold;
  for (uint32_t i = 0; i < measurements.points.size(); ++i) {
    const Vec3d at = measurements.points[i].position;
    const double square = std::floor(at.x / square_m + shift_x) + std::floor(at.y / square_m + shift_y);
    (std::fmod(square, 2) == 0 ? fold.black : fold.white).push_back(i);
  }
  return fold;
}

}  // namespace

PointSet all_points(const Measurements& measurements) {
  PointSet points(measurements.points.size());
  std::iota(points.begin(), points.end(), 0);
  return points;
}

double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::nth_element(values.begin(), middle, values.end());
  return *middle;
}

Score score_of(std::string name, const Measurements& measurements, const std::vector<double>& predicted_dbm) {
  std::vector<double> measured_dbm;
  for (const Measurement& point : measurements.points) measured_dbm.push_back(point.power_dbm);
  const double predicted_mean = mean_of(predicted_dbm), measured_mean = mean_of(measured_dbm);
  double squared_error = 0, product = 0, predicted_spread = 0, measured_spread = 0;
  for (size_t i = 0; i < measured_dbm.size(); ++i) {
    squared_error += std::pow(predicted_dbm[i] - measured_dbm[i], 2);
    product += (predicted_dbm[i] - predicted_mean) * (measured_dbm[i] - measured_mean);
    predicted_spread += std::pow(predicted_dbm[i] - predicted_mean, 2);
    measured_spread += std::pow(measured_dbm[i] - measured_mean, 2);
  }
  const bool both_vary = std::min(predicted_spread, measured_spread) > 1e-12;
  return {std::move(name), predicted_mean - measured_mean,
          std::sqrt(squared_error / static_cast<double>(measured_dbm.size())),
          both_vary ? product / std::sqrt(predicted_spread * measured_spread) : std::nan("")};
}

LogDistanceModel::LogDistanceModel(const Scene& scene, const PointSet& training)
    : scene_(scene), measurements_(scene.measurements.value()) {
  struct Sums {
    double count = 0, distance_db = 0, power_dbm = 0;
  };
  std::vector<Sums> groups(measurements_.group_names.size());
  Sums all;
  for (const uint32_t i : training) {
    const Measurement& point = measurements_.points[i];
    for (Sums* sums : {&groups[point.group], &all}) {
      *sums = {sums->count + 1, sums->distance_db + distance_db(point), sums->power_dbm + point.power_dbm};
    }
  }
  double product = 0, spread = 0;
  for (const uint32_t i : training) {
    const Measurement& point = measurements_.points[i];
    const Sums& group = groups[point.group];
    const double further_db = distance_db(point) - group.distance_db / group.count;
    product += further_db * (point.power_dbm - group.power_dbm / group.count);
    spread += further_db * further_db;
  }
  if (spread > 1e-9) exponent_ = -product / spread;
  for (const Sums& group : groups) {
    const Sums& known = group.count > 0 ? group : all;
    offsets_db_.push_back((known.power_dbm + exponent_ * known.distance_db) / known.count);
  }
}

double LogDistanceModel::distance_db(const Measurement& point) const {
  return 10 * std::log10(std::max(1.0, length(point.position - scene_.transmitters[point.transmitter].position)));
}

double LogDistanceModel::predict_dbm(uint32_t point) const {
  const Measurement& measurement = measurements_.points[point];
  return offsets_db_[measurement.group] - exponent_ * distance_db(measurement);
}

Measurements with_groups(const Scene& scene) {
  Measurements measurements = scene.measurements.value();
  if (!measurements.group_names.empty()) return measurements;
  std::vector<int> group_of(scene.transmitters.size(), -1);
  for (Measurement& point : measurements.points) {
    if (group_of[point.transmitter] < 0) {
      group_of[point.transmitter] = static_cast<int>(measurements.group_names.size());
      measurements.group_names.push_back(scene.transmitters[point.transmitter].name);
    }
    point.group = group_of[point.transmitter];
  }
  return measurements;
}

Checkerboard checkerboard_of(const Measurements& measurements) {
  constexpr int kMostHalvings = 8;
  for (int halvings = 0; halvings <= kMostHalvings; ++halvings) {
    Checkerboard board{std::ldexp(kCheckerboardSquareM, -halvings), {}};
    for (int placement = 0; placement < kPlacements; ++placement) {
      Fold fold = place_checkerboard(measurements, board.square_m, placement);
      if (10 * std::min(fold.black.size(), fold.white.size()) < measurements.points.size()) break;
      board.placements.push_back(std::move(fold));
    }
    if (board.placements.size() == kPlacements) return board;
  }
  throw InputError("the measurements lie too close together to hold any out, so a calibration could not be checked");
}

}  // namespace rfsim
