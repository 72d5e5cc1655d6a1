#pragma once

#include <vector>

#include "rfsim/antenna.hpp"
#include "sim/kernel/antenna.hpp"

namespace rfsim {

/// The gains and weights that the antenna's model points to; empty for most antennas.
std::vector<float> antenna_table(const Antenna& antenna);

/// The antenna as kernels use it. `table` is a copy of `antenna_table(antenna)` in memory that they can read.
AntennaModel antenna_model(const Antenna& antenna, const float* table);

}  // namespace rfsim
