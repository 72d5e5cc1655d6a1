#pragma once

#include <cstddef>
#include <optional>
#include <vector>

namespace rfsim::bench {

/// The value with `share` of the others below it, interpolated; 0 for no values.
double quantile(std::vector<double> values, double share);
inline double median(const std::vector<double>& values) {
  return quantile(values, 0.5);
}

/// A standard deviation that ignores outliers (1.4826 median absolute deviations), over the median.
double relative_spread(const std::vector<double>& values);

/// When a measurement has been repeated often enough.
struct StoppingRule {
  double noise = 0.005;    ///< The standard error of the median, relative to it, at which it has settled.
  double budget_ms = 100;  ///< Wall time after which it stops regardless.
  size_t min_samples = 3;  ///< Taken even beyond the budget, unless that takes ten times the budget.

  [[nodiscard]] bool done(const std::vector<double>& samples, double elapsed_ms) const;
};

struct XY {
  double x = 0, y = 0;
};

/// The x at which a curve first rises through `level`, interpolating on log-log axes. Nothing if it starts at or
/// above the level, or never gets there. The curve is ordered by x.
std::optional<double> rises_through(const std::vector<XY>& curve, double level);

}  // namespace rfsim::bench
