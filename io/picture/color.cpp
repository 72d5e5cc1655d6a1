#include "io/picture/color.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <vector>

namespace rfsim {
namespace {

ColorRamp ramp_through(const std::vector<uint32_t>& stops) {
  ColorRamp ramp{};
  for (size_t i = 0; i < ramp.size(); ++i) {
    const float position = static_cast<float>(i * (stops.size() - 1)) / (ramp.size() - 1);
    const size_t stop = std::min(static_cast<size_t>(position), stops.size() - 2);
    ramp[i] = mixed(rgb(stops[stop]), rgb(stops[stop + 1]), position - static_cast<float>(stop));
  }
  return ramp;
}

}  // namespace

const ColorRamp& sequential_ramp() {
  static const ColorRamp ramp =
      ramp_through({0x440154, 0x48186a, 0x472d7b, 0x424086, 0x3b528b, 0x33638d, 0x2c728e, 0x26828e, 0x21918c, 0x1fa088,
                    0x28ae80, 0x3fbc73, 0x5ec962, 0x84d44b, 0xaddc30, 0xd8e219, 0xfde725});
  return ramp;
}

const ColorRamp& diverging_ramp() {
  static const ColorRamp ramp = ramp_through({0x173f8f, 0x5b93d3, 0xe0ded8, 0xe5825c, 0x9c1127});
  return ramp;
}

Color category_color(size_t index) {
  // Hues a golden angle apart, in three lightnesses.
  const double hue = 4.0 + static_cast<double>(index) * 2 * std::numbers::pi * (2 - std::numbers::phi);
  const double lightness = std::array{135.0, 175.0, 105.0}[index % 3];
  const auto channel = [&](int third) {
    return static_cast<uint8_t>(lightness + 78 * std::cos(hue - third * 2 * std::numbers::pi / 3));
  };
  return {channel(0), channel(1), channel(2)};
}

}  // namespace rfsim
