#pragma once

#include <vector>

namespace rfsim {

/// Of the standard normal distribution.
double normal_quantile(double share);

/// Reorders the values. NaN of none.
double quantile_of(std::vector<float>& values, double share);

}  // namespace rfsim
