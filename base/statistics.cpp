#include "base/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>

namespace rfsim {

double normal_quantile(double share) {
  // Newton's method converges from the middle for every share.
  double z = 0;
  for (int step = 0; step < 30; ++step)
    z -= (std::erfc(-z / std::numbers::sqrt2) / 2 - share) * std::sqrt(2 * std::numbers::pi) * std::exp(z * z / 2);
  return z;
}

double quantile_of(std::vector<float>& values, double share) {
  if (values.empty()) return NAN;
  const auto at = values.begin() + static_cast<ptrdiff_t>(share * static_cast<double>(values.size() - 1));
  std::nth_element(values.begin(), at, values.end());
  return *at;
}

}  // namespace rfsim
