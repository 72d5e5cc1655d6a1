#include "sim/paths/thinning.hpp"

#include <algorithm>
#include <numeric>

namespace rfsim {

std::vector<double> thinned(std::vector<double> samples, uint32_t most) {
  if (samples.size() <= most) return samples;
  std::vector<uint32_t> order(samples.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, [&](uint32_t a, uint32_t b) { return samples[a] > samples[b]; });
  std::vector<double> rest(order.size() + 1);
  for (size_t i = order.size(); i-- > 0;) rest[i] = rest[i + 1] + samples[order[i]];
  uint32_t large = 0;
  while (large + 1 < most && samples[order[large]] * (most - large) >= rest[large]) ++large;
  order.erase(order.begin(), order.begin() + large);
  std::ranges::sort(order);

  const double step = rest[large] / (most - large);
  double owed = step / 2;
  for (const uint32_t i : order) {
    owed += samples[i];
    samples[i] = owed >= step ? step : 0;
    owed -= samples[i];
  }
  return samples;
}

}  // namespace rfsim
