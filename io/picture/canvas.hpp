#pragma once

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "io/picture/drawing.hpp"

namespace rfsim {

/// Calls `visit(x, y, coverage)` for the pixels of a `width` by `height` image that a line with round ends touches.
template <class Visit>
void for_pixels_of_line(Pixel a, Pixel b, double thickness, int width, int height, const Visit& visit) {
  const double reach = thickness / 2 + 0.5, dx = b.x - a.x, dy = b.y - a.y;
  const double inverse_length2 = 1 / std::max(dx * dx + dy * dy, 1e-12);
  const auto index = [](double position, int limit) {
    return static_cast<int>(std::clamp<double>(position, 0, limit));
  };
  const int end_y = index(std::max(a.y, b.y) + reach + 1, height);
  for (int y = index(std::min(a.y, b.y) - reach, height); y < end_y; ++y) {
    const double py = y + 0.5 - a.y;
    const bool level = std::abs(dy) < 1e-9;
    const double x0 = a.x + dx * (level ? 0 : std::clamp((py - reach) / dy, 0.0, 1.0));
    const double x1 = a.x + dx * (level ? 1 : std::clamp((py + reach) / dy, 0.0, 1.0));
    const int end_x = index(std::max(x0, x1) + reach + 1, width);
    for (int x = index(std::min(x0, x1) - reach, width); x < end_x; ++x) {
      const double px = x + 0.5 - a.x, along = std::clamp((px * dx + py * dy) * inverse_length2, 0.0, 1.0);
      const double off_x = px - along * dx, off_y = py - along * dy;
      const double coverage = reach - std::sqrt(off_x * off_x + off_y * off_y);
      if (coverage > 0) visit(x, y, static_cast<float>(std::min(coverage, 1.0)));
    }
  }
}

/// A white image to draw on, with anti-aliasing. Whatever falls outside is cut off.
class Canvas final : public Drawing {
 public:
  Canvas(int width, int height);

  [[nodiscard]] Color* row(int y) { return &pixels_[static_cast<size_t>(y) * width_]; }
  void fill(int left, int top, int width, int height, Color color) override;
  void text(Pixel at, std::string_view words, const TextStyle& style) override;

  [[nodiscard]] std::string png() const;
  void write_png(const std::filesystem::path& path) const;

 private:
  void stroke(Pixel a, Pixel b, double thickness, Color color, float opacity) override;
  void blend(int x, int y, Color color, float opacity);

  int width_, height_;
  std::vector<Color> pixels_;
};

}  // namespace rfsim
