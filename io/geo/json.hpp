#pragma once
// Heavy: for .cpp files only.

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "base/encoding.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "rfsim/error.hpp"

namespace rfsim {

/// Throws InputError if the JSON is so deep that walking it might overflow the stack.
inline void check_json_nesting(std::string_view text, const Location& start) {
  size_t depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '"') in_string = !in_string;
    if (in_string && text[i] == '\\') ++i;
    if (in_string) continue;
    if ((text[i] == ']' || text[i] == '}') && depth > 0) --depth;
    if ((text[i] == '[' || text[i] == '{') && ++depth > limits::kNesting) {
      throw InputError(location_after(text.substr(0, i), start),
                       fmt::format("values are nested more than {} deep, which is the limit", limits::kNesting));
    }
  }
}

/// Parses JSON that starts on the line `start`. Throws InputError, with the line, if it is not valid or too deep.
inline nlohmann::json parse_json(std::string_view text, const Location& start) {
  check_json_nesting(text, start);
  try {
    return nlohmann::json::parse(text);
  } catch (const nlohmann::json::parse_error& error) {
    throw InputError(location_after(text.substr(0, error.byte), start),
                     error.byte > text.size() ? "not valid JSON: the file is cut short" : "not valid JSON");
  } catch (const nlohmann::json::exception&) {
    throw InputError({start.file}, "not valid JSON: a number is too large");
  }
}

}  // namespace rfsim
