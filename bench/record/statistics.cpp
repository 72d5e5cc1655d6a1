#include "bench/record/statistics.hpp"

#include <algorithm>
#include <cmath>

namespace rfsim::bench {

double quantile(std::vector<double> values, double share) {
  if (values.empty()) return 0;
  std::sort(values.begin(), values.end());
  const double position = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(position);
  return std::lerp(values[below], values[std::min(below + 1, values.size() - 1)], position - std::floor(position));
}

double relative_spread(const std::vector<double>& values) {
  const double middle = median(values);
  std::vector<double> deviations = values;
  for (double& value : deviations) value = std::abs(value - middle);
  return middle > 0 ? 1.4826 * median(deviations) / middle : 0;
}

bool StoppingRule::done(const std::vector<double>& samples, double elapsed_ms) const {
  constexpr size_t kFewestToJudge = 7, kMost = 200;
  if (samples.empty()) return false;
  if (samples.size() >= kMost || elapsed_ms >= 10 * budget_ms) return true;
  if (samples.size() < min_samples) return false;
  if (elapsed_ms >= budget_ms) return true;
  // The median of normal samples has sqrt(pi / 2) times the standard error of their mean.
  const double error = 1.2533 * relative_spread(samples) / std::sqrt(static_cast<double>(samples.size()));
  return samples.size() >= kFewestToJudge && error <= noise;
}

std::optional<double> rises_through(const std::vector<XY>& curve, double level) {
  const auto above = std::find_if(curve.begin(), curve.end(), [&](XY p) { return p.y >= level; });
  if (above == curve.begin() || above == curve.end()) return std::nullopt;
  const XY a = *(above - 1), b = *above;
  const double along = a.y > 0 ? std::log(level / a.y) / std::log(b.y / a.y) : level / b.y;
  return a.x * std::pow(b.x / a.x, along);
}

}  // namespace rfsim::bench
