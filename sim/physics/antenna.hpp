#pragma once

#include <vector>

#include "rfsim/antenna.hpp"
#include "sim/kernel/antenna.hpp"

namespace rfsim {

/// The gains and weights that the antenna's model points to; empty for most antennas.
std::vector<float> antenna_table(const Antenna& antenna);

/// All that describes an antenna but for its pattern file, to tell two apart by.
std::vector<double> antenna_numbers(const Antenna& antenna);

/// The antenna as kernels use it. `table` is a copy of `antenna_table(antenna)` in memory that they can read.
AntennaModel antenna_model(const Antenna& antenna, const float* table);

/// The same for each of its beams, or for itself if it has none.
std::vector<AntennaModel> beam_models(const Antenna& antenna, const float* table);

}  // namespace rfsim
