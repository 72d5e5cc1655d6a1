#include "io/picture/font.hpp"

#include <fmt/core.h>
#include <fontconfig/fontconfig.h>
#include <hb.h>

#include <algorithm>
#include <cmath>
#include <deque>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>

#include "base/files.hpp"
#include "base/limits.hpp"

#define STBTT_STATIC
#define STB_TRUETYPE_IMPLEMENTATION
#pragma GCC diagnostic ignored "-Wunused-function"
#include <stb_truetype.h>

namespace rfsim {
namespace embedded {
std::string_view picture_font();
}

namespace {

/// A typeface, for HarfBuzz to choose and place its glyphs and for stb to draw them.
class Typeface {
 public:
  /// The bytes must outlive it.
  Typeface(std::string_view bytes, int index) {
    const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
    const int offset = stbtt_GetFontOffsetForIndex(data, index);
    if (offset < 0 || stbtt_InitFont(&outlines_, data, offset) == 0) return;
    hb_blob_t* blob = hb_blob_create(bytes.data(), bytes.size(), HB_MEMORY_MODE_READONLY, nullptr, nullptr);
    hb_face_t* face = hb_face_create(blob, index);
    shaper_.reset(hb_font_create(face));
    hb_face_destroy(face);
    hb_blob_destroy(blob);
  }

  [[nodiscard]] bool has(uint32_t letter) const {
    return shaper_ && stbtt_FindGlyphIndex(&outlines_, static_cast<int>(letter)) != 0;
  }
  [[nodiscard]] const stbtt_fontinfo& outlines() const { return outlines_; }
  [[nodiscard]] hb_font_t* shaper() const { return shaper_.get(); }

 private:
  stbtt_fontinfo outlines_{};
  std::unique_ptr<hb_font_t, decltype(&hb_font_destroy)> shaper_{nullptr, hb_font_destroy};
};

const Typeface& built_in_font() {
  static const Typeface font(embedded::picture_font(), 0);
  if (!font.has('0')) throw std::runtime_error("the font that rfsim was built with is not a TrueType font");
  return font;
}

/// An installed font that has a letter, else the built-in one.
const Typeface& font_for(uint32_t letter) {
  if (built_in_font().has(letter)) return built_in_font();
  static std::mutex mutex;
  static std::deque<std::string> files;
  static std::deque<Typeface> installed;
  const std::lock_guard lock(mutex);
  for (const Typeface& font : installed) {
    if (font.has(letter)) return font;
  }
  using Pattern = std::unique_ptr<FcPattern, decltype(&FcPatternDestroy)>;
  const std::string name = fmt::format("sans-serif:charset={:x}:outline=true", letter);
  const Pattern wanted(FcNameParse(reinterpret_cast<const FcChar8*>(name.c_str())), FcPatternDestroy);
  FcConfigSubstitute(nullptr, wanted.get(), FcMatchPattern);
  FcDefaultSubstitute(wanted.get());
  FcResult result = FcResultNoMatch;
  const Pattern found(FcFontMatch(nullptr, wanted.get(), &result), FcPatternDestroy);
  FcChar8* file = nullptr;
  FcCharSet* letters = nullptr;
  int index = 0;
  if (!found || FcPatternGetCharSet(found.get(), FC_CHARSET, 0, &letters) != FcResultMatch ||
      FcCharSetHasChar(letters, letter) == 0 || FcPatternGetString(found.get(), FC_FILE, 0, &file) != FcResultMatch)
    return built_in_font();
  FcPatternGetInteger(found.get(), FC_INDEX, 0, &index);
  files.push_back(read_bytes(reinterpret_cast<const char*>(file), limits::kXmlFileBytes));
  const Typeface& font = installed.emplace_back(files.back(), index & 0xffff);
  return font.has(letter) ? font : built_in_font();
}

struct PlacedGlyph {
  const Typeface* font;
  int glyph;
  float scale, x, rise;
};

/// Shapes each run of letters that one font has, and moves the pen past them.
std::vector<PlacedGlyph> place_glyphs(std::string_view text, float size_px, float& pen_x) {
  const std::unique_ptr<hb_buffer_t, decltype(&hb_buffer_destroy)> owned(hb_buffer_create(), hb_buffer_destroy);
  hb_buffer_t* buffer = owned.get();
  hb_buffer_add_utf8(buffer, text.data(), static_cast<int>(text.size()), 0, -1);
  std::vector<uint32_t> letters(hb_buffer_get_length(buffer));
  for (size_t i = 0; i < letters.size(); ++i) letters[i] = hb_buffer_get_glyph_infos(buffer, nullptr)[i].codepoint;
  std::vector<PlacedGlyph> glyphs;
  for (size_t begin = 0, end = 0; begin < letters.size(); begin = end) {
    const Typeface& font = font_for(letters[begin]);
    while (end < letters.size() && &font_for(letters[end]) == &font) ++end;
    hb_buffer_reset(buffer);
    hb_buffer_add_utf32(buffer, letters.data(), static_cast<int>(letters.size()), begin, static_cast<int>(end - begin));
    hb_buffer_guess_segment_properties(buffer);
    hb_shape(font.shaper(), buffer, nullptr, 0);
    const float scale = stbtt_ScaleForMappingEmToPixels(&font.outlines(), size_px);
    for (unsigned i = 0; i < hb_buffer_get_length(buffer); ++i) {
      const hb_glyph_position_t& place = hb_buffer_get_glyph_positions(buffer, nullptr)[i];
      glyphs.push_back({&font, static_cast<int>(hb_buffer_get_glyph_infos(buffer, nullptr)[i].codepoint), scale,
                        pen_x + static_cast<float>(place.x_offset) * scale,
                        static_cast<float>(place.y_offset) * scale});
      pen_x += static_cast<float>(place.x_advance) * scale;
    }
  }
  return glyphs;
}

int width_up_to(float pen_x) {
  return static_cast<int>(std::max(pen_x, 0.0F)) + 2;
}

void stamp_glyph(TextImage& image, const PlacedGlyph& placed, int baseline) {
  const auto& [font, glyph, scale, pen_x, rise] = placed;
  baseline -= static_cast<int>(std::lround(rise));
  const int whole_x = static_cast<int>(pen_x);
  int width = 0, height = 0, left = 0, top = 0;
  unsigned char* bitmap = stbtt_GetGlyphBitmapSubpixel(&font->outlines(), scale, scale, pen_x - std::floor(pen_x), 0,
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

int text_width_px(std::string_view text, float size_px) {
  float pen_x = 1;
  place_glyphs(text, size_px, pen_x);
  return width_up_to(pen_x);
}

TextImage render_text(std::string_view text, float size_px) {
  constexpr float kDigitHeight = 0.73F, kLineHeight = 1.4F;
  float pen_x = 1;
  const std::vector<PlacedGlyph> glyphs = place_glyphs(text, size_px, pen_x);
  TextImage image;
  image.width = width_up_to(pen_x);
  image.height = static_cast<int>(size_px * kLineHeight);
  image.coverage.resize(static_cast<size_t>(image.width) * image.height);
  const int baseline = static_cast<int>(std::lround(size_px * (kLineHeight + kDigitHeight) / 2));
  for (const PlacedGlyph& glyph : glyphs) stamp_glyph(image, glyph, baseline);
  return image;
}

}  // namespace rfsim
