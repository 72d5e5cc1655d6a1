#include "bench/model/factor_fit.hpp"

#include <cmath>

#include "app/calibration/least_squares.hpp"

namespace rfsim::bench {

std::vector<double> fit_factors(const std::vector<double>& pulls, size_t count,
                                const std::function<double(const std::vector<double>&, size_t)>& residual) {
  constexpr double kStep = 1e-5, kFarthest = 8;
  const auto factors_of = [](std::vector<double> logarithms) {
    for (double& value : logarithms) value = std::exp(value);
    return logarithms;
  };
  const auto linearize = [&](const std::vector<double>& logarithms, bool with_slopes) {
    const std::vector<double> factors = factors_of(logarithms);
    Residuals residuals(pulls.size());
    for (size_t i = 0; i < count; ++i) {
      const double here = residual(factors, i);
      std::vector<Residuals::Slope> slopes;
      for (uint32_t unknown = 0; with_slopes && unknown < pulls.size(); ++unknown) {
        std::vector<double> nudged = factors;
        nudged[unknown] *= std::exp(kStep);
        slopes.push_back({unknown, (residual(nudged, i) - here) / kStep});
      }
      residuals.add(here, slopes);
    }
    for (uint32_t unknown = 0; unknown < pulls.size(); ++unknown)
      residuals.add(pulls[unknown] * logarithms[unknown], {{unknown, pulls[unknown]}});
    return residuals;
  };
  const auto all = [&](double value) { return std::vector<double>(pulls.size(), value); };
  return factors_of(minimize(linearize, all(0), all(-kFarthest), all(kFarthest)).values);
}

}  // namespace rfsim::bench
