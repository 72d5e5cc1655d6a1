#include "io/table/csv.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace rfsim {

CsvReader::CsvReader(std::string_view text, char delimiter, Location start)
    : rest_(text), delimiter_(delimiter), where_(std::move(start)), next_line_(where_.line) {}

std::string CsvReader::take_cell() {
  rest_.remove_prefix(std::min(rest_.find_first_not_of(' '), rest_.size()));
  if (rest_.starts_with("=\"")) rest_.remove_prefix(1);  // How spreadsheets are told to keep a cell as text.
  std::string cell;
  while (rest_.starts_with('"')) {
    const size_t close = rest_.find('"', 1);
    if (close == std::string_view::npos) throw InputError(where_, "a quote is opened and never closed");
    cell += rest_.substr(1, close - 1);
    rest_.remove_prefix(close + 1);
    if (rest_.starts_with('"')) cell += '"';
  }
  next_line_ += static_cast<int>(std::count(cell.begin(), cell.end(), '\n'));
  size_t end = 0;
  while (end < rest_.size() && rest_[end] != delimiter_ && rest_[end] != '\n') ++end;
  cell += rest_.substr(0, end);
  rest_.remove_prefix(end);
  return std::string(trimmed(cell));
}

bool CsvReader::next(std::vector<std::string>& cells) {
  cells.clear();
  while (cells.empty() && !rest_.empty()) {
    where_.line = next_line_;
    size_t column = 0;
    for (bool more = true; more; ++column) {
      std::string cell = take_cell();
      if (!cell.empty()) {
        if (column >= limits::kTableColumns) {
          throw InputError(where_,
                           fmt::format("this row has more columns than the limit of {}", limits::kTableColumns));
        }
        cells.resize(column);
        cells.push_back(std::move(cell));
      }
      more = rest_.starts_with(delimiter_);
      if (!rest_.empty()) rest_.remove_prefix(1);
    }
    ++next_line_;
  }
  return !cells.empty();
}

}  // namespace rfsim
