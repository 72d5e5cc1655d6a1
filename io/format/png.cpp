#include "io/format/png.hpp"

#include <png.h>

#include <stdexcept>

namespace rfsim {
namespace {

struct PngWriter {
  ~PngWriter() { png_destroy_write_struct(&png, &info); }

  png_structp png = png_create_write_struct(
      PNG_LIBPNG_VER_STRING, nullptr, [](png_structp, const char* cause) { throw std::runtime_error(cause); }, nullptr);
  png_infop info = png_create_info_struct(png);
};

void append_to_string(png_structp png, png_bytep bytes, size_t count) {
  static_cast<std::string*>(png_get_io_ptr(png))->append(bytes, bytes + count);
}

}  // namespace

std::string png_file(uint32_t width, uint32_t height, std::string_view pixels) {
  constexpr uint32_t kPixelsPerMetreAt300Dpi = 11811;
  const size_t row_bytes = pixels.size() / height;
  std::string file;
  const PngWriter writer;
  png_set_write_fn(writer.png, &file, append_to_string, [](png_structp) {});
  png_set_IHDR(writer.png, writer.info, width, height, 8,
               row_bytes / width == 4 ? PNG_COLOR_TYPE_RGBA : PNG_COLOR_TYPE_RGB, PNG_INTERLACE_NONE,
               PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
  png_set_pHYs(writer.png, writer.info, kPixelsPerMetreAt300Dpi, kPixelsPerMetreAt300Dpi, PNG_RESOLUTION_METER);
  // Pictures are most of a run's writing. A map has few colours, which repeat exactly if rows are not filtered.
  png_set_filter(writer.png, PNG_FILTER_TYPE_BASE, PNG_FILTER_NONE);
  png_set_compression_level(writer.png, 1);
  png_write_info(writer.png, writer.info);
  for (size_t row = 0; row < height; ++row)
    png_write_row(writer.png, reinterpret_cast<png_const_bytep>(&pixels[row * row_bytes]));
  png_write_end(writer.png, nullptr);
  return file;
}

}  // namespace rfsim
