#include "base/encoding.hpp"

#include <iconv.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>

#include "rfsim/error.hpp"

namespace rfsim {
namespace {

/// Nothing if the bytes are not valid in the encoding `from`.
std::optional<std::string> converted(std::string_view bytes, const char* from, const char* to) {
  iconv_t opened = iconv_open(to, from);
  if (reinterpret_cast<intptr_t>(opened) == -1)
    throw std::runtime_error(std::string("this system's iconv lacks ") + from);
  const std::unique_ptr<void, int (*)(iconv_t)> converter(opened, iconv_close);
  std::string text;
  char* in = const_cast<char*>(bytes.data());
  for (size_t left = bytes.size(); left > 0;) {
    char block[4096], *out = block;
    size_t room = sizeof block;
    if (iconv(opened, &in, &left, &out, &room) == SIZE_MAX && errno != E2BIG) return std::nullopt;
    text.append(block, out);
  }
  return text;
}

/// The name of UTF-16 or UTF-32 if the bytes are in one of those, else null.
const char* wide_encoding(std::string_view bytes) {
  if (bytes.starts_with(std::string_view("\xFF\xFE\0\0", 4))) return "UTF-32LE";
  if (bytes.starts_with(std::string_view("\0\0\xFE\xFF", 4))) return "UTF-32BE";
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  // Without a mark, UTF-16 shows as ASCII with a zero in every other byte.
  if (bytes.size() < 4) return nullptr;
  if (bytes[0] != 0 && bytes[1] == 0 && bytes[2] != 0 && bytes[3] == 0) return "UTF-16LE";
  if (bytes[0] == 0 && bytes[1] != 0 && bytes[2] == 0 && bytes[3] != 0) return "UTF-16BE";
  return nullptr;
}

void unify_line_ends(std::string& text) {
  size_t out = text.find('\r');
  if (out == std::string::npos) return;
  for (size_t in = out; in < text.size(); ++in) {
    const bool carriage_return = text[in] == '\r';
    if (carriage_return && text[in + 1] == '\n') continue;
    text[out++] = carriage_return ? '\n' : text[in];
  }
  text.resize(out);
}

}  // namespace

std::string as_utf8(std::string bytes) {
  const bool is_ascii = std::none_of(bytes.begin(), bytes.end(), [](char c) { return (c & 0x80) != 0; });
  if (is_ascii || converted(bytes, "UTF-8", "UTF-16LE")) return bytes;
  // Windows-1252 leaves five bytes undefined, and Latin-1 none.
  if (auto text = converted(bytes, "CP1252", "UTF-8")) return std::move(*text);
  return converted(bytes, "LATIN1", "UTF-8").value_or("");
}

std::string decode_text(std::string bytes, const std::string& file) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError({file}, "this is a workbook or a ZIP archive, not text; save it as CSV, or unpack it");
  }
  if (bytes.starts_with("\x1F\x8B")) throw InputError({file}, "this file is compressed with gzip; unpack it");
  std::string text = std::move(bytes);
  if (const char* wide = wide_encoding(text)) {
    auto narrow = converted(text, wide, "UTF-8");
    if (!narrow) throw InputError({file}, std::string("this starts as ") + wide + " text, but is damaged or cut short");
    text = std::move(*narrow);
  }
  size_t marks = 0;
  while (text.compare(marks, 3, "\uFEFF") == 0) marks += 3;
  text.erase(0, marks);
  while (!text.empty() && (text.back() == '\x1A' || text.back() == '\0')) text.pop_back();
  if (text.find('\0') != std::string::npos) throw InputError({file}, "this is not a text file, or it is damaged");
  unify_line_ends(text);
  return as_utf8(std::move(text));
}

}  // namespace rfsim
