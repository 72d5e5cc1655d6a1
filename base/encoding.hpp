#pragma once

#include <string>
#include <string_view>

#include "rfsim/error.hpp"

namespace rfsim {

/// UTF-8 stays as it is, and each byte that is no part of UTF-8 stands for its letter in Windows-1252.
std::string as_utf8(std::string_view bytes);

/// The text of a file as UTF-8 with "\n" line ends, from an encoding that ICU recognises or as as_utf8() reads it.
/// Throws InputError, naming `file`, if the bytes are not text. `warnings` is told of a file that is only partly UTF-8.
std::string decode_text(std::string bytes, const std::string& file, Warnings* warnings = nullptr);

/// Whether two names are the same letters: an accent may be part of its letter, or follow it as macOS writes it.
bool same_name(std::string_view a, std::string_view b);

}  // namespace rfsim
