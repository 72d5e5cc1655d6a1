#pragma once

#include <string>
#include <string_view>

namespace rfsim {

/// A zlib stream (RFC 1950), made for speed rather than size.
std::string zlib_compressed(std::string_view bytes);

}  // namespace rfsim
