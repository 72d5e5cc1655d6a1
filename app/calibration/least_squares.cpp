#include "app/calibration/least_squares.hpp"

#include <Eigen/Cholesky>
#include <algorithm>

namespace rfsim {

void NormalEquations::add(double residual, const std::vector<Slope>& slopes) {
  cost_ += residual * residual;
  for (const Slope& row : slopes) {
    gradient_[row.unknown] += row.value * residual;
    for (const Slope& column : slopes) curvature_[row.unknown * size_ + column.unknown] += row.value * column.value;
  }
}

std::vector<double> NormalEquations::step(const std::vector<double>& at, const std::vector<double>& low,
                                          const std::vector<double>& high, double damping) const {
  const auto size = static_cast<Eigen::Index>(size_);
  Eigen::MatrixXd matrix = Eigen::Map<const Eigen::MatrixXd>(curvature_.data(), size, size);
  Eigen::VectorXd downhill = -Eigen::Map<const Eigen::VectorXd>(gradient_.data(), size);
  matrix.diagonal() *= 1 + damping;
  for (Eigen::Index i = 0; i < size; ++i) {
    // An unknown that presses against its bound takes no part.
    if (matrix(i, i) > 0 && (downhill[i] > 0 ? at[i] < high[i] : at[i] > low[i])) continue;
    matrix.row(i).setZero();
    matrix.col(i).setZero();
    matrix(i, i) = 1;
    downhill[i] = 0;
  }
  const Eigen::VectorXd change = matrix.llt().solve(downhill);
  std::vector<double> next(size_);
  for (Eigen::Index i = 0; i < size; ++i) next[i] = std::clamp(at[i] + change[i], low[i], high[i]);
  return next;
}

LeastSquaresFit minimize(const std::function<NormalEquations(const std::vector<double>&, bool)>& linearize,
                         std::vector<double> start, const std::vector<double>& low, const std::vector<double>& high) {
  // Settled is a share of the cost, far below what shows in an RMSE. The other two only end a fit that is stuck.
  constexpr int kMostSteps = 60;
  constexpr double kSettled = 1e-4, kMostDamping = 1e6;
  for (size_t i = 0; i < start.size(); ++i) start[i] = std::clamp(start[i], low[i], high[i]);
  LeastSquaresFit best{std::move(start)};
  double damping = 1e-2;
  for (int steps = 0; steps < kMostSteps; ++steps) {
    const NormalEquations equations = linearize(best.values, true);
    best.cost = equations.cost();
    while (damping < kMostDamping) {
      std::vector<double> trial = equations.step(best.values, low, high, damping);
      const double cost = linearize(trial, false).cost();
      if (cost < best.cost) {
        best = {std::move(trial), cost};
        damping = std::max(damping / 10, 1e-7);
        break;
      }
      damping *= 10;
    }
    if (best.cost >= equations.cost() * (1 - kSettled)) break;
  }
  return best;
}

}  // namespace rfsim
