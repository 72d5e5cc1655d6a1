#pragma once

#include <filesystem>
#include <vector>

#include "rfsim/calibration.hpp"

namespace rfsim {

/// Writes residuals.csv, residuals.png, scatter.png and, after a calibration, calibrated.yaml.
void write_comparison(const Scene& scene, const Comparison& comparison, const std::filesystem::path& folder);

double mean_of(const std::vector<double>& values);

}  // namespace rfsim
