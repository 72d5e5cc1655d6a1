#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace rfsim {

/// A PNG file of rows from the top down. A pixel is three bytes, or four with its opacity.
std::string png_file(uint32_t width, uint32_t height, std::string_view pixels);

}  // namespace rfsim
