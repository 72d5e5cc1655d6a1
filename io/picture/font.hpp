#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace rfsim {

/// One line of anti-aliased text. The middle of its digits is at half its height.
struct TextImage {
  int width = 0, height = 0;
  std::vector<uint8_t> coverage;  ///< [row, column], row 0 at the top.
};

/// Sets UTF-8 text in the font that is built into the program, and letters that it lacks in an installed one.
TextImage render_text(std::string_view text, float size_px);
int text_width_px(std::string_view text, float size_px);

}  // namespace rfsim
