#include "base/encoding.hpp"

#include <unicode/normlzr.h>
#include <unicode/ucnv.h>
#include <unicode/unistr.h>
#include <unicode/utf8.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "rfsim/error.hpp"

namespace rfsim {
namespace {

bool is_utf8(std::string_view bytes) {
  UChar32 letter = 0;
  for (size_t i = 0; i < bytes.size() && letter >= 0;) U8_NEXT(bytes.data(), i, bytes.size(), letter);
  return letter >= 0;
}

/// Empty for plain UTF-8. ICU's statistical detector is not asked, because it misreads short files.
std::string charset_of(std::string_view bytes) {
  const std::string_view start = bytes.substr(0, 4);
  UErrorCode status = U_ZERO_ERROR;
  const char* marked = ucnv_detectUnicodeSignature(start.data(), static_cast<int32_t>(start.size()), nullptr, &status);
  if (marked != nullptr) return marked;
  // Without a byte order mark, UTF-16 shows in the zero half of its first letter, as YAML and JSON specify.
  if (const size_t zero = start.find('\0'); zero < 2) return zero == 0 ? "UTF-16BE" : "UTF-16LE";
  return is_utf8(bytes) ? "" : "windows-1252";
}

/// Nothing for bytes that are not valid in `charset`.
std::optional<std::string> to_utf8(std::string_view bytes, const std::string& charset) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(charset.c_str(), &status));
  ucnv_setToUCallBack(from.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr, nullptr, nullptr, &status);
  std::string text;
  while (!bytes.empty() && U_SUCCESS(status) != 0) {
    const std::string_view block = bytes.substr(0, size_t{1} << 24);  // ICU counts in 32 bits.
    bytes.remove_prefix(block.size());
    constexpr size_t kLongestLetter = 4;  // One that the last block began may end in this.
    std::u16string letters(block.size() + kLongestLetter, u'\0');
    char16_t* out = letters.data();
    const char* in = block.data();
    ucnv_toUnicode(from.getAlias(), &out, out + letters.size(), &in, in + block.size(), nullptr,
                   static_cast<UBool>(bytes.empty()), &status);
    icu::UnicodeString(letters.data(), static_cast<int32_t>(out - letters.data())).toUTF8String(text);
  }
  return U_SUCCESS(status) != 0 ? std::optional(std::move(text)) : std::nullopt;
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

std::string as_utf8(std::string_view bytes) {
  return is_utf8(bytes) ? std::string(bytes) : to_utf8(bytes, "windows-1252").value_or("");
}

bool same_name(std::string_view a, std::string_view b) {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (a == b || std::ranges::all_of(b, is_ascii) || std::ranges::all_of(a, is_ascii)) return a == b;
  UErrorCode status = U_ZERO_ERROR;
  return icu::Normalizer::compare(icu::UnicodeString::fromUTF8(a), icu::UnicodeString::fromUTF8(b), 0, status) == 0 &&
         U_SUCCESS(status) != 0;
}

std::string decode_text(std::string bytes, const std::string& file) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError({file}, "this is a workbook or a ZIP archive, not text; save it as CSV, or unpack it");
  }
  if (bytes.starts_with("\x1F\x8B")) throw InputError({file}, "this file is compressed with gzip; unpack it");
  const std::string charset = charset_of(bytes);
  // A mesh may fill gigabytes, so UTF-8 is not copied.
  auto converted = charset.empty() ? std::optional(std::move(bytes)) : to_utf8(bytes, charset);
  if (!converted) throw InputError({file}, "this starts as " + charset + " text, but is damaged or cut short");
  std::string text = std::move(*converted);
  size_t marks = 0;
  while (text.compare(marks, 3, "\uFEFF") == 0) marks += 3;
  text.erase(0, marks);
  while (!text.empty() && (text.back() == '\x1A' || text.back() == '\0')) text.pop_back();
  if (text.find('\0') != std::string::npos) throw InputError({file}, "this is not a text file, or it is damaged");
  unify_line_ends(text);
  return text;
}

}  // namespace rfsim
