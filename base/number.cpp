#include "base/number.hpp"

#include <charconv>
#include <cmath>
#include <string>
#include <vector>

#include "base/text.hpp"

namespace rfsim {
namespace {

template <class Number>
std::optional<Number> parse_whole_text(std::string_view text) {
  if (text.size() > 1 && text[0] == '+' && text[1] != '-') text.remove_prefix(1);
  Number value{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  if (error != std::errc() || end != text.data() + text.size()) return std::nullopt;
  return value;
}

bool starts_with_digit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

std::string_view take_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789"));
  text.remove_prefix(digits.size());
  return digits;
}

/// Takes a mark that stands between digits: '.', ',', or ' ' for those that only group. 0 if there is none.
char take_separator(std::string_view& text) {
  for (const std::string_view mark : {".", ",", " ", "_", "'", "\u2019", "\u00A0", "\u202F", "\u2009"}) {
    if (!text.starts_with(mark) || !starts_with_digit(text.substr(mark.size()))) continue;
    text.remove_prefix(mark.size());
    return mark == "." || mark == "," ? mark[0] : ' ';
  }
  return 0;
}

std::string take_sign(std::string_view& text) {
  for (const std::string_view sign : {"+", "-", "\u2212", "\u2013"}) {
    if (!text.starts_with(sign)) continue;
    text.remove_prefix(sign.size());
    return sign == "+" ? "" : "-";
  }
  return "";
}

std::string take_exponent(std::string_view& text) {
  if (!text.starts_with('e') && !text.starts_with('E')) return "";
  std::string_view rest = text.substr(1);
  const std::string sign = take_sign(rest);
  if (!starts_with_digit(rest)) return "";
  const std::string_view digits = take_digits(rest);
  text = rest;
  return "e" + sign + std::string(digits);
}

/// Runs of digits, and the separators between them.
struct DigitRuns {
  std::vector<std::string_view> runs;
  std::string separators;

  /// Whether the first `count` runs are thousands, under one kind of separator.
  [[nodiscard]] bool grouped(size_t count) const {
    if (count > 1 && (runs[0].empty() || runs[0].size() > 3 || runs[0][0] == '0')) return false;
    for (size_t i = 1; i < count; ++i) {
      if (runs[i].size() != 3 || separators[i - 1] != separators[0]) return false;
    }
    return true;
  }
};

/// Decides whether the last separator is the decimal mark, and notes what that proves.
bool ends_in_fraction(const DigitRuns& digits, bool has_exponent, DecimalMark file_mark, TypedNumber& number) {
  if (digits.separators.empty() || digits.separators.back() == ' ') return false;
  const DecimalMark last = digits.separators.back() == '.' ? DecimalMark::point : DecimalMark::comma;
  if (has_exponent || !digits.grouped(digits.runs.size())) {
    number.mark = last;
    return true;
  }
  if (digits.separators.size() > 1) return false;
  number.ambiguous = file_mark == DecimalMark::unknown && last == DecimalMark::comma;
  return file_mark == DecimalMark::unknown || file_mark == last;
}

}  // namespace

std::optional<double> parse_real(std::string_view text) {
  const auto value = parse_whole_text<double>(text);
  return value && std::isfinite(*value) ? value : std::nullopt;
}

std::optional<int64_t> parse_integer(std::string_view text) {
  return parse_whole_text<int64_t>(text);
}

std::optional<TypedNumber> parse_typed_number(std::string_view text, DecimalMark file_mark) {
  text = trimmed(text);
  std::string plain = take_sign(text);
  DigitRuns digits{{take_digits(text)}, ""};
  while (const char separator = take_separator(text)) {
    digits.separators += separator;
    digits.runs.push_back(take_digits(text));
  }
  if (digits.separators.empty() && text.starts_with('.')) text.remove_prefix(1);
  const std::string exponent = take_exponent(text);

  TypedNumber number;
  const bool fraction = ends_in_fraction(digits, !exponent.empty(), file_mark, number);
  const size_t whole_runs = digits.runs.size() - (fraction ? 1 : 0);
  if (!digits.grouped(whole_runs)) return std::nullopt;
  if (fraction && whole_runs > 1 && digits.separators[0] == digits.separators.back()) return std::nullopt;
  for (size_t i = 0; i < digits.runs.size(); ++i) plain.append(i == whole_runs ? "." : "").append(digits.runs[i]);
  const auto value = parse_real(plain + exponent);
  if (!value) return std::nullopt;
  number.value = *value;
  number.unit = trimmed(text);
  return number;
}

}  // namespace rfsim
