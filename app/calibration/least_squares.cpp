#include "app/calibration/least_squares.hpp"

#include <Eigen/IterativeLinearSolvers>
#include <Eigen/SparseCore>
#include <algorithm>
#include <cmath>

namespace rfsim {

void Residuals::add(double residual, const std::vector<Slope>& slopes) {
  cost_ += residual * residual;
  values_.push_back(residual);
  slopes_.insert(slopes_.end(), slopes.begin(), slopes.end());
  first_slope_.push_back(slopes_.size());
}

std::vector<double> Residuals::step(const std::vector<double>& at, const std::vector<double>& low,
                                    const std::vector<double>& high, double damping) const {
  const auto rows = static_cast<int>(values_.size()), unknowns = static_cast<int>(unknowns_);
  const auto for_each_slope = [&](const auto& visit) {
    for (int row = 0; row < rows; ++row) {
      for (size_t i = first_slope_[row]; i < first_slope_[row + 1]; ++i) visit(row, slopes_[i]);
    }
  };
  std::vector<double> downhill(unknowns), curvature(unknowns);
  for_each_slope([&](int row, Slope slope) {
    downhill[slope.unknown] -= slope.value * values_[row];
    curvature[slope.unknown] += slope.value * slope.value;
  });

  // Each column is scaled to unit length, so the damping is one more row for each unknown, and the same for all.
  std::vector<double> scales(unknowns);
  std::vector<Eigen::Triplet<double>> entries;
  for (int i = 0; i < unknowns; ++i) {
    // An unknown that presses against its bound takes no part.
    if (curvature[i] > 0 && (downhill[i] > 0 ? at[i] < high[i] : at[i] > low[i]))
      scales[i] = 1 / std::sqrt(curvature[i]);
    entries.emplace_back(rows + i, i, std::sqrt(damping));
  }
  for_each_slope([&](int row, Slope slope) {
    if (scales[slope.unknown] > 0) entries.emplace_back(row, slope.unknown, slope.value * scales[slope.unknown]);
  });
  Eigen::SparseMatrix<double> matrix(rows + unknowns, unknowns);
  matrix.setFromTriplets(entries.begin(), entries.end());
  Eigen::VectorXd wanted = Eigen::VectorXd::Zero(rows + unknowns);
  wanted.head(rows) = -Eigen::Map<const Eigen::VectorXd>(values_.data(), rows);

  constexpr double kTolerance = 1e-8;
  constexpr int kMostIterations = 500;
  Eigen::LeastSquaresConjugateGradient<Eigen::SparseMatrix<double>, Eigen::IdentityPreconditioner> solver(matrix);
  const Eigen::VectorXd change = solver.setTolerance(kTolerance).setMaxIterations(kMostIterations).solve(wanted);
  std::vector<double> next(unknowns);
  for (int i = 0; i < unknowns; ++i) next[i] = std::clamp(at[i] + scales[i] * change[i], low[i], high[i]);
  return next;
}

LeastSquaresFit minimize(const std::function<Residuals(const std::vector<double>&, bool)>& linearize,
                         std::vector<double> start, const std::vector<double>& low, const std::vector<double>& high) {
  // Settled is a share of the cost, far below what shows in an RMSE. The other two only end a fit that is stuck.
  constexpr int kMostSteps = 60;
  constexpr double kSettled = 1e-4, kMostDamping = 1e6;
  for (size_t i = 0; i < start.size(); ++i) start[i] = std::clamp(start[i], low[i], high[i]);
  LeastSquaresFit best{std::move(start)};
  double damping = 1e-2;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const Residuals residuals = linearize(best.values, true);
    best.cost = residuals.cost();
    while (damping < kMostDamping) {
      std::vector<double> trial = residuals.step(best.values, low, high, damping);
      const double cost = linearize(trial, false).cost();
      if (cost < best.cost) {
        best = {std::move(trial), cost};
        damping = std::max(damping / 10, 1e-7);
        break;
      }
      damping *= 10;
    }
    if (best.cost >= residuals.cost() * (1 - kSettled)) break;
  }
  return best;
}

}  // namespace rfsim
