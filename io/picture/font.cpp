#include "io/picture/font.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <stdexcept>
#include <string>

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_truetype.h>

namespace rfsim {
namespace embedded {
std::string_view picture_font();
}

namespace {

const stbtt_fontinfo& built_in_font() {
  static const stbtt_fontinfo font = [] {
    stbtt_fontinfo info{};
    if (stbtt_InitFont(&info, reinterpret_cast<const unsigned char*>(embedded::picture_font().data()), 0) == 0) {
      throw std::runtime_error("the font that rfsim was built with is not a TrueType font");
    }
    return info;
  }();
  return font;
}

// Malformed UTF-8 gives wrong letters, which does no harm in a label.
std::vector<int> glyphs_of(std::string_view text) {
  std::vector<int> glyphs;
  for (size_t i = 0; i < text.size();) {
    const auto lead = static_cast<uint8_t>(text[i++]);
    const int length = std::min(std::countl_one(lead), 4);
    int letter = lead & (0x7f >> length);
    for (int byte = 1; byte < length && i < text.size(); ++byte) letter = letter << 6 | (text[i++] & 0x3f);
    glyphs.push_back(stbtt_FindGlyphIndex(&built_in_font(), letter));
  }
  return glyphs;
}

void stamp_glyph(TextImage& image, int glyph, float scale, float pen_x, int baseline) {
  const int whole_x = static_cast<int>(pen_x);
  int width = 0, height = 0, left = 0, top = 0;
  unsigned char* bitmap = stbtt_GetGlyphBitmapSubpixel(&built_in_font(), scale, scale, pen_x - std::floor(pen_x), 0,
                                                       glyph, &width, &height, &left, &top);
  for (int row = 0; row < height; ++row) {
    for (int column = 0; column < width; ++column) {
      const int x = whole_x + left + column, y = baseline + top + row;
      if (x < 0 || x >= image.width || y < 0 || y >= image.height) continue;
      uint8_t& coverage = image.coverage[y * image.width + x];
      coverage = std::max(coverage, bitmap[row * width + column]);
    }
  }
  stbtt_FreeBitmap(bitmap, nullptr);
}

}  // namespace

TextImage render_text(std::string_view text, float size_px) {
  constexpr float kDigitHeight = 0.73F, kLineHeight = 1.4F;
  const stbtt_fontinfo& font = built_in_font();
  const float scale = stbtt_ScaleForMappingEmToPixels(&font, size_px);
  const std::vector<int> glyphs = glyphs_of(text);
  std::vector<float> pen_x{1};
  for (size_t i = 0; i < glyphs.size(); ++i) {
    int advance = 0;
    stbtt_GetGlyphHMetrics(&font, glyphs[i], &advance, nullptr);
    if (i + 1 < glyphs.size()) advance += stbtt_GetGlyphKernAdvance(&font, glyphs[i], glyphs[i + 1]);
    pen_x.push_back(pen_x.back() + static_cast<float>(advance) * scale);
  }
  TextImage image;
  image.width = static_cast<int>(pen_x.back()) + 2;
  image.height = static_cast<int>(size_px * kLineHeight);
  image.coverage.resize(static_cast<size_t>(image.width) * image.height);
  const int baseline = static_cast<int>(std::lround(size_px * (kLineHeight + kDigitHeight) / 2));
  for (size_t i = 0; i < glyphs.size(); ++i) stamp_glyph(image, glyphs[i], scale, pen_x[i], baseline);
  return image;
}

}  // namespace rfsim
