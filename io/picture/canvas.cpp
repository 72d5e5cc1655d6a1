#include "io/picture/canvas.hpp"

#include <libdeflate.h>

#include <cstring>
#include <string>

#include "io/format/compress.hpp"
#include "io/format/output_file.hpp"
#include "io/picture/font.hpp"

namespace rfsim {
namespace {

std::string png_number(size_t value) {
  return {static_cast<char>(value >> 24), static_cast<char>(value >> 16), static_cast<char>(value >> 8),
          static_cast<char>(value)};
}

void append_png_chunk(std::string& file, std::string_view type, std::string_view data) {
  file.append(png_number(data.size()) + std::string(type));
  file.append(data);
  file.append(png_number(libdeflate_crc32(libdeflate_crc32(0, type.data(), type.size()), data.data(), data.size())));
}

}  // namespace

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

void Canvas::line(Pixel a, Pixel b, double thickness, Color color, float opacity) {
  for_pixels_of_line(a, b, thickness, width_, height_,
                     [&](int x, int y, float coverage) { blend(x, y, color, coverage * opacity); });
}

void Canvas::disc(Pixel center, double radius, Color color, float opacity) {
  line(center, center, 2 * radius, color, opacity);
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

// PNG (ISO/IEC 15948), 8-bit RGB. Rows are not filtered: a map has few distinct colours, which then repeat exactly.
// libpng takes several times as long as libdeflate, and the pictures are most of a run's writing.
std::string Canvas::png() const {
  static_assert(sizeof(Color) == 3);
  const size_t row_bytes = sizeof(Color) * width_;
  std::string rows;
  rows.reserve((row_bytes + 1) * height_);
  for (int y = 0; y < height_; ++y) (rows += '\0') += bytes_of(pixels_).substr(y * row_bytes, row_bytes);

  constexpr size_t kPixelsPerMetreAt300Dpi = 11811;
  std::string file = "\x89PNG\r\n\x1a\n";
  append_png_chunk(file, "IHDR", png_number(width_) + png_number(height_) + std::string{8, 2, 0, 0, 0});
  append_png_chunk(file, "pHYs", png_number(kPixelsPerMetreAt300Dpi) + png_number(kPixelsPerMetreAt300Dpi) + '\1');
  append_png_chunk(file, "IDAT", zlib_compressed(rows));
  append_png_chunk(file, "IEND", "");
  return file;
}

void Canvas::write_png(const std::filesystem::path& path) const {
  write_file(path, png());
}

}  // namespace rfsim
