#include "sim/analysis/statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "rfsim/results.hpp"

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

double Distribution::share_at_least(int level_db) const {
  if (cells == 0) return 0;
  const auto first = counts.begin() + (std::clamp(level_db, kLowestDb, kHighestDb) - kLowestDb);
  return static_cast<double>(std::accumulate(first, counts.end(), uint64_t{0})) / static_cast<double>(cells);
}

Coverage coverage_of(const std::vector<float>& layer_db, const std::vector<uint8_t>& indoor) {
  Coverage coverage;
  for (size_t cell = 0; cell < layer_db.size(); ++cell) {
    Distribution& distribution = indoor[cell] != 0 ? coverage.indoor : coverage.outdoor;
    ++distribution.cells;
    if (std::isnan(layer_db[cell])) continue;
    const double level = std::clamp<double>(layer_db[cell], Distribution::kLowestDb, Distribution::kHighestDb);
    ++distribution.counts[static_cast<size_t>(level - Distribution::kLowestDb)];
  }
  return coverage;
}

Coverage assured_coverage(const NetworkMaps& network, const std::vector<float>& layer_db,
                          const std::vector<uint8_t>& indoor) {
  if (network.deviations == 0) return coverage_of(layer_db, indoor);
  std::vector<float> levels(layer_db.size());
  for (size_t cell = 0; cell < levels.size(); ++cell) levels[cell] = network.assured(layer_db, cell);
  return coverage_of(levels, indoor);
}

}  // namespace rfsim
