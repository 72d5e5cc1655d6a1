#include "io/picture/canvas.hpp"

#include <cstring>

#include "io/format/output_file.hpp"
#include "io/format/png.hpp"
#include "io/picture/font.hpp"

namespace rfsim {

Canvas::Canvas(int width, int height) : width_(width), height_(height), pixels_(static_cast<size_t>(width) * height) {
  std::memset(pixels_.data(), 0xff, pixels_.size() * sizeof(Color));
}

void Canvas::blend(int x, int y, Color color, float opacity) {
  if (x >= 0 && x < width_ && y >= 0 && y < height_) row(y)[x] = mixed(row(y)[x], color, opacity);
}

void Canvas::fill(int left, int top, int width, int height, Color color) {
  for (int y = top; y < top + height; ++y) {
    for (int x = left; x < left + width; ++x) blend(x, y, color, 1);
  }
}

void Canvas::stroke(Pixel a, Pixel b, double thickness, Color color, float opacity) {
  for_pixels_of_line(a, b, thickness, width_, height_,
                     [&](int x, int y, float coverage) { blend(x, y, color, coverage * opacity); });
}

void Canvas::text(Pixel at, std::string_view words, const TextStyle& style) {
  const TextImage image = render_text(words, style.size_px);
  const int before = image.width * static_cast<int>(style.anchor) / 2;
  const auto for_ink = [&](const auto& visit) {
    for (int v = 0; v < image.height; ++v) {
      for (int u = 0; u < image.width; ++u) {
        const uint8_t coverage = image.coverage[v * image.width + u];
        if (coverage == 0) continue;
        const int along = u - before, across = v - image.height / 2;
        visit(static_cast<int>(at.x) + (style.upwards ? across : along),
              static_cast<int>(at.y) + (style.upwards ? -along : across), static_cast<float>(coverage) / 255);
      }
    }
  };
  if (style.halo) for_ink([&](int x, int y, float opacity) { disc({x + 0.5, y + 0.5}, 3, kPaperColor, opacity); });
  for_ink([&](int x, int y, float opacity) { blend(x, y, kInkColor, opacity); });
}

std::string Canvas::png() const {
  static_assert(sizeof(Color) == 3);
  return png_file(width_, height_, bytes_of(pixels_));
}

void Canvas::write_png(const std::filesystem::path& path) const {
  write_file(path, png());
}

}  // namespace rfsim
