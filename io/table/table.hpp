#pragma once
// Tables as people and spreadsheets save them: any delimiter and decimal mark, titles, blank rows, units in headers.

#include <functional>
#include <string>
#include <vector>

#include "base/number.hpp"
#include "io/document/yaml.hpp"

namespace rfsim {

/// A column that the reader of a table can use.
struct ColumnSpec {
  std::string key;
  std::optional<Unit> unit{};           ///< Unset for text.
  std::vector<std::string> synonyms{};  ///< Headers that mean the same as the key, best first.
  std::optional<Node> header{};         ///< The one header that the user named for it; then it must exist.
  /// One of several candidates: `columns:` does not name it, and of two headers that fit it takes the first.
  bool is_lenient = false;
};

class Table {
 public:
  /// Finds the header row, and in it the columns. `file` names the text in messages. Headers that fit a pattern in
  /// `ignored` are as if they were absent.
  Table(std::string text, const std::filesystem::path& file, std::vector<ColumnSpec> columns,
        DecimalMark mark = DecimalMark::unknown, std::vector<std::string> ignored = {});

  /// Reads the table that a scene names by `file`, with its optional `columns`, `ignore`, `decimal` and `sheet`.
  static Table named_by(const Node& section, std::vector<ColumnSpec> columns, Warnings& warnings);

  [[nodiscard]] bool has(const std::string& key) const;
  /// Throws InputError, which lists the headers that there are, unless `found`.
  void require(bool found, const std::string& wanted) const;
  [[nodiscard]] std::vector<std::string> unused_headers() const;
  /// Of a column that it has.
  [[nodiscard]] const std::string& header_of(const std::string& key) const;
  [[nodiscard]] size_t rows() const { return rows_; }

  /// Gives each row as a mapping from keys to its cells that are not empty. Numbers are spelled as in a scene
  /// file, with the header's unit if they have none.
  void for_each_row(const std::function<void(Node&)>& visit) const;

 private:
  struct Column {
    ColumnSpec spec;
    size_t index;
    std::string unit;
  };

  static Table of_workbook(const Node& section, const std::vector<ColumnSpec>& columns, DecimalMark mark,
                           const std::vector<std::string>& ignored, Warnings& warnings);
  [[nodiscard]] bool is_ignored(const std::string& header) const;
  void find_header(const std::vector<ColumnSpec>& specs);
  void bind(ColumnSpec spec);
  void take_units_row();
  void inspect_rows();
  void for_each_record(const std::function<void(const std::vector<std::string>&, const Location&)>& visit) const;
  [[nodiscard]] std::string number_text(const Column& column, const std::string& cell, const Location& where) const;

  std::string text_;
  std::shared_ptr<const NodeFile> file_;
  DecimalMark mark_;
  bool mark_is_stated_;
  char delimiter_ = ',';
  Location header_where_;
  size_t body_start_ = 0, rows_ = 0;
  int units_line_ = 0;
  std::vector<std::string> headers_, ignored_;
  std::vector<Column> columns_;
};

}  // namespace rfsim
