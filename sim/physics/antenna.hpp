#pragma once

#include <vector>

#include "rfsim/antenna.hpp"
#include "sim/kernel/antenna.hpp"

namespace rfsim {

/// The gains, weights and positions that the antenna's model points to; empty for most antennas.
std::vector<float> antenna_table(const Antenna& antenna);

/// All that describes an antenna but for its pattern file and what it looks at, to tell two apart by.
std::vector<double> antenna_numbers(const Antenna& antenna);

/// The antenna as kernels use it. `table` is a copy of `antenna_table(antenna)` in memory that they can read.
AntennaModel antenna_model(const Antenna& antenna, const float* table);

/// The same for each of its beams, or for itself if it has none.
std::vector<AntennaModel> beam_models(const Antenna& antenna, const float* table);

/// What gives an array's weights a mean power of 1 for each port.
double weight_scale(const std::vector<std::complex<double>>& weights, const ArrayLayout& array);

/// By element, as `element_offset`.
std::vector<Vec3d> element_offsets(const Antenna& antenna);

/// An antenna's models, for host code.
class HostAntenna {
 public:
  explicit HostAntenna(const Antenna& antenna);
  HostAntenna(const HostAntenna&) = delete;
  HostAntenna& operator=(const HostAntenna&) = delete;

  [[nodiscard]] const AntennaModel& model(size_t beam = 0) const { return beams_[beam]; }
  [[nodiscard]] size_t beams() const { return beams_.size(); }
  [[nodiscard]] bool has_beams() const { return has_beams_; }

 private:
  std::vector<float> table_;
  std::vector<AntennaModel> beams_;
  bool has_beams_;
};

}  // namespace rfsim
