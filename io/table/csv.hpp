#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "rfsim/error.hpp"

namespace rfsim {

/// What may stand between the cells of a table. A space means any run of spaces.
inline constexpr char kCsvDelimiters[] = {',', ';', '\t', '|', ' '};

/// Splits text into records as RFC 4180 has them, with white space around cells dropped.
class CsvReader {
 public:
  /// `start` is the file, and the line that the text starts on.
  CsvReader(std::string_view text, char delimiter, Location start);

  /// The next record that is not blank, without its empty cells at the end. False when there is none.
  bool next(std::vector<std::string>& cells);
  /// Of the last record.
  [[nodiscard]] const Location& where() const { return where_; }

 private:
  std::string take_cell();

  std::string_view rest_;
  char delimiter_;
  Location where_;
  int next_line_;
};

}  // namespace rfsim
