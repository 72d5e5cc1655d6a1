#include "io/format/escape.hpp"

#include <algorithm>
#include <initializer_list>
#include <utility>

namespace rfsim {
namespace {

std::string with_replacements(std::string_view text, std::initializer_list<std::pair<char, const char*>> table) {
  std::string result;
  result.reserve(text.size());
  for (const char letter : text) {
    const auto* row =
        std::find_if(table.begin(), table.end(), [&](const auto& entry) { return entry.first == letter; });
    if (row == table.end()) {
      result += letter;
    } else {
      result += row->second;
    }
  }
  return result;
}

bool looks_like_formula(std::string_view text) {
  const size_t first = text.find_first_not_of(" \t\r\n");
  return first != std::string_view::npos && std::string_view("=+-@").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string csv_field(std::string_view text) {
  std::string field = (looks_like_formula(text) ? "'" : "") + std::string(text);
  // Semicolons and tabs too: some spreadsheets split there.
  if (field.find_first_of(",;\t\"\r\n") == std::string::npos) return field;
  return '"' + with_replacements(field, {{'"', "\"\""}}) + '"';
}

std::string html_text(std::string_view text) {
  return with_replacements(text, {{'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}});
}

std::string script_safe_json(std::string_view json) {
  return with_replacements(json, {{'<', "\\u003c"}});
}

}  // namespace rfsim
