#include "base/encoding.hpp"

#include <unicode/normlzr.h>
#include <unicode/ucnv.h>
#include <unicode/ucnv_cb.h>
#include <unicode/ucsdet.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "base/text.hpp"

namespace rfsim {
namespace {

bool is_beyond_ascii(char byte) {
  return (byte & 0x80) != 0;
}

/// The encoding of which ICU is certain. Its lesser guesses misread short files, so they count for nothing.
std::string charset_of(std::string_view bytes) {
  constexpr int kCertain = 100;
  const std::string_view sample = bytes.substr(0, 4096);
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), sample.data(), static_cast<int32_t>(sample.size()), &status);
  const UCharsetMatch* match = ucsdet_detect(detector.getAlias(), &status);
  return ucsdet_getConfidence(match, &status) == kCertain ? ucsdet_getName(match, &status) : "UTF-8";
}

/// The bytes of a text that are no part of UTF-8.
struct Strays {
  ptrdiff_t count = 0;
  const char* after_first = nullptr;
};

/// ICU's handler for such bytes.
void read_as_windows_1252(const void* context, UConverterToUnicodeArgs* at, const char* bytes, int32_t count,
                          UConverterCallbackReason reason, UErrorCode* status) {
  if (reason > UCNV_IRREGULAR) return;  // The converter is only being reset or closed.
  auto& strays = *static_cast<Strays*>(const_cast<void*>(context));
  if (strays.count == 0) strays.after_first = at->source;
  strays.count += count;
  const icu::UnicodeString letters(bytes, count, "windows-1252");
  *status = U_ZERO_ERROR;
  ucnv_cbToUWriteUChars(at, letters.getBuffer(), letters.length(), 0, status);
}

/// Nothing for bytes that are not valid in `charset`; UTF-8 takes them all.
std::optional<std::string> to_utf8(std::string_view bytes, const std::string& charset, Strays& strays) {
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUConverterPointer from(ucnv_open(charset.c_str(), &status));
  ucnv_setToUCallBack(from.getAlias(), charset == "UTF-8" ? read_as_windows_1252 : UCNV_TO_U_CALLBACK_STOP, &strays,
                      nullptr, nullptr, &status);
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
  Strays strays;
  return std::ranges::any_of(bytes, is_beyond_ascii) ? to_utf8(bytes, "UTF-8", strays).value_or("")
                                                     : std::string(bytes);
}

bool same_name(std::string_view a, std::string_view b) {
  const auto is_ascii = [](char byte) { return static_cast<unsigned char>(byte) < 0x80; };
  if (a == b || std::ranges::all_of(b, is_ascii) || std::ranges::all_of(a, is_ascii)) return a == b;
  UErrorCode status = U_ZERO_ERROR;
  return icu::Normalizer::compare(icu::UnicodeString::fromUTF8(a), icu::UnicodeString::fromUTF8(b), 0, status) == 0 &&
         U_SUCCESS(status) != 0;
}

std::string decode_text(std::string bytes, const std::string& file, Warnings* warnings) {
  if (bytes.starts_with("PK\3\4") || bytes.starts_with("\xD0\xCF\x11\xE0")) {
    throw InputError({file}, "this is a workbook or a ZIP archive, not text; save it as CSV, or unpack it");
  }
  if (bytes.starts_with("\x1F\x8B")) throw InputError({file}, "this file is compressed with gzip; unpack it");
  const std::string charset = charset_of(bytes);
  const auto beyond_ascii = std::ranges::count_if(bytes, is_beyond_ascii);
  std::string text;
  if (charset == "UTF-8" && beyond_ascii == 0) {
    text = std::move(bytes);  // A mesh may fill gigabytes.
  } else {
    Strays strays;
    auto converted = to_utf8(bytes, charset, strays);
    if (!converted) throw InputError({file}, "this starts as " + charset + " text, but is damaged or cut short");
    text = std::move(*converted);
    if (warnings != nullptr && strays.count > 0 && strays.count < beyond_ascii) {
      warnings->add("encodings_mixed", location_after({bytes.c_str(), strays.after_first - 1}, {file, 1}),
                    "the file is partly UTF-8, but not on this line; what is not is read as Windows-1252");
    }
  }
  size_t marks = 0;
  while (text.compare(marks, 3, "\uFEFF") == 0) marks += 3;
  text.erase(0, marks);
  while (!text.empty() && (text.back() == '\x1A' || text.back() == '\0')) text.pop_back();
  if (text.find('\0') != std::string::npos) throw InputError({file}, "this is not a text file, or it is damaged");
  unify_line_ends(text);
  return text;
}

}  // namespace rfsim
