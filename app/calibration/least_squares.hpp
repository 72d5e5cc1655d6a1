#pragma once

#include <cstdint>
#include <functional>
#include <vector>

namespace rfsim {

/// Residuals and their derivatives at one point. Each depends on few of the unknowns, of which there may be thousands.
class Residuals {
 public:
  struct Slope {
    uint32_t unknown;
    double value;
  };

  explicit Residuals(size_t unknowns) : unknowns_(unknowns) {}

  /// `slopes` are the residual's derivatives; those left out are zero.
  void add(double residual, const std::vector<Slope>& slopes);
  [[nodiscard]] double cost() const { return cost_; }

  /// The Levenberg-Marquardt step from `at`, ending within the bounds.
  [[nodiscard]] std::vector<double> step(const std::vector<double>& at, const std::vector<double>& low,
                                         const std::vector<double>& high, double damping) const;

 private:
  size_t unknowns_;
  std::vector<double> values_;
  std::vector<Slope> slopes_;
  std::vector<size_t> first_slope_{0};  ///< By residual, and one more.
  double cost_ = 0;
};

struct LeastSquaresFit {
  std::vector<double> values;
  double cost = 0;
};

/// Finds a local minimum within bounds. `linearize` need only add the slopes if its flag says so.
LeastSquaresFit minimize(const std::function<Residuals(const std::vector<double>&, bool)>& linearize,
                         std::vector<double> start, const std::vector<double>& low, const std::vector<double>& high);

}  // namespace rfsim
