#pragma once

#include "sim/kernel/complex.hpp"

namespace rfsim {

struct DirectionSample {
  Vec3f direction;
  float solid_angle;  ///< That it would stand for as the only draw.
};

/// From two uniform numbers. Far walls, which look small, stand near the horizon. It gets four times the even density
/// of draws, and the poles over half of it.
RF_HD DirectionSample sample_direction(float u, float v) {
  const float even = 2 * u - 1, z = even * (0.25F + 0.75F * std::abs(even));
  const Complex<float> level = phasor(2 * kPi<float> * v) * std::sqrt((1 - z) * (1 + z));
  return {{level.re, level.im, z}, 4 * kPi<float> * (0.25F + 1.5F * std::abs(even))};
}

}  // namespace rfsim
