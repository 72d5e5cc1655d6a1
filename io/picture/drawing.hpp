#pragma once

#include <string_view>

#include "io/picture/color.hpp"

namespace rfsim {

/// A position in pixels: x to the right, y down, (0, 0) at the top left corner of the first pixel.
struct Pixel {
  double x, y;
};

/// Which part of a text stands at the position given. Text is always centred across its line.
enum class Anchor { start, middle, end };

struct TextStyle {
  float size_px = 30;
  Anchor anchor = Anchor::start;
  bool upwards = false;  ///< Reads from the bottom to the top.
  bool halo = false;     ///< A white rim, to be legible on a map.
};

/// What plots are drawn on: pixels, or SVG.
class Drawing {
 public:
  virtual ~Drawing() = default;

  virtual void fill(int left, int top, int width, int height, Color color) = 0;
  virtual void text(Pixel at, std::string_view words, const TextStyle& style) = 0;
  /// With round ends.
  void line(Pixel a, Pixel b, double thickness, Color color, float opacity = 1) {
    stroke(a, b, thickness, color, opacity);
  }
  void disc(Pixel center, double radius, Color color, float opacity = 1) {
    stroke(center, center, 2 * radius, color, opacity);
  }

 private:
  virtual void stroke(Pixel a, Pixel b, double thickness, Color color, float opacity) = 0;
};

}  // namespace rfsim
