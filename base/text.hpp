#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rfsim/error.hpp"

namespace rfsim {

/// Drops white space, no-break and zero-width spaces included, from both ends.
std::string_view trimmed(std::string_view text);

/// Lowers ASCII letters and leaves the rest.
std::string lower_case(std::string_view text);

std::string replace_all(std::string_view text, std::string_view from, std::string_view to);

/// Removes and returns the first word of `text`; empty when none is left.
std::string_view take_word(std::string_view& text);

/// Whether a name fits a pattern with `*` and `?`, in any letter case.
bool matches_pattern(std::string_view name, std::string_view pattern);

/// A user's text made safe for a message: in quotes, short, and without control characters.
std::string in_quotes(std::string_view text);

/// Names with commas between them; a long list ends with how many are left out.
std::string listed(const std::vector<std::string>& names, size_t most = 40);

/// "; did you mean 'x'?", with the name that `wrong` is most likely a misspelling of; or "" if none is close.
std::string suggestion(std::string_view wrong, const std::vector<std::string>& names);

/// The first few names or "none", and then any suggestion.
std::string names_and_suggestion(std::string_view wrong, const std::vector<std::string>& names);

/// Where the end of a text lies that begins at `start`.
Location location_after(std::string_view text, const Location& start);

/// Walks through text line by line.
class LineReader {
 public:
  explicit LineReader(std::string_view text) : rest_(text) {}

  /// False at the end.
  bool next(std::string_view& line);
  /// Of the last line read, from 1.
  [[nodiscard]] int number() const { return number_; }
  [[nodiscard]] std::string_view rest() const { return rest_; }

 private:
  std::string_view rest_;
  int number_ = 0;
};

}  // namespace rfsim
