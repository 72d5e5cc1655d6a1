#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <vector>

namespace rfsim {

struct Color {
  uint8_t red, green, blue;
};

constexpr Color rgb(uint32_t hex) {
  return {static_cast<uint8_t>(hex >> 16), static_cast<uint8_t>(hex >> 8), static_cast<uint8_t>(hex)};
}

/// `over` laid on `under` with an opacity from 0 to 1.
inline Color mixed(Color under, Color over, float opacity) {
  const int weight = static_cast<int>(opacity * 256);
  const auto mix = [&](int a, int b) { return static_cast<uint8_t>((a * (256 - weight) + b * weight + 128) >> 8); };
  return {mix(under.red, over.red), mix(under.green, over.green), mix(under.blue, over.blue)};
}

inline constexpr Color kPaperColor = rgb(0xffffff), kInkColor = rgb(0x1a1a1a);
inline constexpr Color kEmptyIndoorColor = rgb(0xc9c9c9), kMarkerColor = rgb(0xe8262a);

using ColorRamp = std::array<Color, 256>;

/// Viridis (Smith and van der Walt, CC0): even in lightness, so it survives grey print and colour blindness.
const ColorRamp& sequential_ramp();
/// Blue through grey to red.
const ColorRamp& diverging_ramp();
/// Neighbouring indices get colours far apart.
Color category_color(size_t index);

/// Maps values to a ramp; those beyond the ends get the end's colour.
struct ColorScale {
  double low = 0, high = 1;
  const ColorRamp* ramp = &sequential_ramp();
  /// If not empty, these rising levels part a few fixed colours, and the ends are unused.
  std::vector<double> classes{};

  /// Class 0 lies below the first level.
  [[nodiscard]] Color of_class(size_t index) const { return (*ramp)[255 * index / classes.size()]; }

  [[nodiscard]] Color at(double value) const {
    if (!classes.empty()) return of_class(std::ranges::upper_bound(classes, value) - classes.begin());
    const double step = (value - low) * 256 / (high - low);
    return (*ramp)[step >= 255 ? 255 : (step > 0 ? static_cast<size_t>(step) : 0)];
  }
};

}  // namespace rfsim
