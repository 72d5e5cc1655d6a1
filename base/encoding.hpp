#pragma once

#include <string>
#include <string_view>

namespace rfsim {

/// UTF-8 stays as it is; anything else is read as Windows-1252.
std::string as_utf8(std::string_view bytes);

/// The text of a file as UTF-8 with "\n" line ends: from UTF-16 or UTF-32, or else as as_utf8() reads it.
/// Throws InputError, naming `file`, if the bytes are not text.
std::string decode_text(std::string bytes, const std::string& file);

/// Whether two names are the same letters: an accent may be part of its letter, or follow it as macOS writes it.
bool same_name(std::string_view a, std::string_view b);

}  // namespace rfsim
