#include "io/table/table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/geo/gdal.hpp"
#include "io/table/csv.hpp"

namespace rfsim {
namespace {

/// `Freq. (MHz)` is the name `freq` with the note `MHz`.
struct HeaderParts {
  std::string name, note;
};

HeaderParts split_header(std::string_view header) {
  HeaderParts parts;
  const size_t open = header.find_last_of("([");
  if (open != std::string_view::npos && open > 0 && (header.ends_with(')') || header.ends_with(']'))) {
    parts.note = trimmed(header.substr(open + 1, header.size() - open - 2));
    header = header.substr(0, open);
  }
  for (const char c : replace_all(lower_case(header), "\u00A0", " ")) {
    const bool letter = (c >= 'a' && c <= 'z') || (c >= '0' && c <= '9') || (c & 0x80) != 0;
    if (letter || (!parts.name.empty() && parts.name.back() != '_')) parts.name += letter ? c : '_';
  }
  if (parts.name.ends_with('_')) parts.name.pop_back();
  return parts;
}

/// The unit that a name such as `freq_mhz` ends in, or "".
std::string unit_suffix(const std::string& name, const ColumnSpec& spec) {
  const size_t cut = name.rfind('_');
  return spec.unit && cut != std::string::npos && convert(1, name.substr(cut + 1), *spec.unit) ? name.substr(cut + 1)
                                                                                               : "";
}

/// The places of the headers that fit a column best.
std::vector<size_t> matching_headers(const std::vector<std::string>& headers, const ColumnSpec& spec) {
  std::vector<std::string> names = spec.synonyms;
  names.insert(names.begin(), spec.key);
  if (spec.header) {
    const auto exact = std::find(headers.begin(), headers.end(), spec.header->text());
    if (std::count(exact, headers.end(), spec.header->text()) == 1)
      return {static_cast<size_t>(exact - headers.begin())};
    names = {split_header(spec.header->text()).name};
  }
  std::vector<size_t> best;
  auto best_name = names.end();
  for (size_t i = 0; i < headers.size(); ++i) {
    const std::string name = split_header(headers[i]).name, unit = unit_suffix(name, spec);
    const std::string bare = unit.empty() ? name : name.substr(0, name.size() - unit.size() - 1);
    const auto found = std::find_if(names.begin(), names.end(), [&](const std::string& n) {
      // `CellID` is `cell_id`; a header that the user named keeps its spelling.
      return n == name || n == bare ||
             (!spec.header && n.size() > 1 && replace_all(n, "_", "") == replace_all(bare, "_", ""));
    });
    if (found == names.end() || found > best_name) continue;
    if (found < best_name) best.clear();
    best_name = found;
    best.push_back(i);
  }
  return best;
}

/// Nothing for a line that is no record, as a title with a stray quote is not.
std::vector<std::string> cells_of_line(std::string_view line, char delimiter) {
  std::vector<std::string> cells;
  try {
    CsvReader(line, delimiter, {}).next(cells);
  } catch (const InputError&) {
    cells.clear();
  }
  return cells;
}

std::string_view without_text_mark(std::string_view cell) {
  return cell.starts_with('\'') ? cell.substr(1) : cell;
}

}  // namespace

Table::Table(std::string text, const std::filesystem::path& file, std::vector<ColumnSpec> columns, DecimalMark mark,
             std::vector<std::string> ignored)
    : text_(std::move(text)),
      file_(std::make_shared<NodeFile>(NodeFile{file.string(), file.parent_path(), true})),
      mark_(mark),
      mark_is_stated_(mark != DecimalMark::unknown),
      header_where_{file.string()},
      ignored_(std::move(ignored)) {
  find_header(columns);
  // A header that the user has named is not also taken for what it would mean by itself.
  std::stable_partition(columns.begin(), columns.end(), [](const ColumnSpec& spec) { return spec.header.has_value(); });
  for (ColumnSpec& spec : columns) bind(std::move(spec));
  require(!columns_.empty(), "a header row that names the columns");
  take_units_row();
  inspect_rows();
}

Table Table::named_by(const Node& section, std::vector<ColumnSpec> columns, Warnings& warnings) {
  if (const Node* mapping = section.find("columns")) {
    std::vector<std::string> keys;
    for (ColumnSpec& spec : columns) {
      if (spec.header || spec.is_lenient) continue;
      keys.push_back(spec.key);
      if (const Node* header = mapping->find(spec.key)) spec.header = *header;
    }
    mapping->allow(keys);
    std::erase_if(columns, [](const ColumnSpec& spec) { return spec.header && spec.header->is_null(); });
  }
  std::vector<std::string> ignored;
  if (const Node* headers = section.find("ignore")) {
    for (const Node& header : headers->one_or_more()) ignored.push_back(header.text());
  }
  DecimalMark mark = DecimalMark::unknown;
  section.read("decimal", mark, {"auto", "point", "comma"});
  const std::filesystem::path file = section.at("file").file();
  const std::string extension = extension_of(file);
  if (extension == ".xlsx" || extension == ".xlsm" || extension == ".ods" || extension == ".xls")
    return of_workbook(section, columns, mark, ignored, warnings);
  if (section.has("sheet")) section.at("sheet").fail("only a workbook has sheets");
  return {read_text(file, limits::kTableFileBytes), file, std::move(columns), mark, std::move(ignored)};
}

Table Table::of_workbook(const Node& section, const std::vector<ColumnSpec>& columns, DecimalMark mark,
                         const std::vector<std::string>& ignored, Warnings& warnings) {
  const std::filesystem::path file = section.at("file").file();
  checked_file_size(file, limits::kTableFileBytes);
  const std::vector<Sheet> sheets = gdal({file.string()}).read_workbook(file, mark == DecimalMark::comma ? ',' : '.');
  const auto table_of = [&](const Sheet& sheet) { return Table(sheet.csv, file, columns, mark, ignored); };
  std::vector<std::string> names;
  names.reserve(sheets.size());
  for (const Sheet& sheet : sheets) names.push_back(sheet.name);
  if (section.has("sheet")) return table_of(sheets[section.at("sheet").choice(names)]);
  size_t best = 0, most_columns = 0, tables = 0;
  for (size_t i = 0; sheets.size() > 1 && i < sheets.size(); ++i) {
    try {
      const size_t known = table_of(sheets[i]).columns_.size();
      ++tables;
      if (known > most_columns) best = i;
      most_columns = std::max(most_columns, known);
    } catch (const InputError&) {
      continue;  // A cover sheet, or notes.
    }
  }
  if (tables > 1) {
    warnings.add(
        "sheet_assumed", section.at("file").where(),
        fmt::format("of the sheets {}, {} is read; 'sheet:' names another", listed(names), in_quotes(names[best])));
  }
  return table_of(sheets[best]);
}

bool Table::is_ignored(const std::string& header) const {
  return std::ranges::any_of(ignored_, [&](const std::string& pattern) {
    return matches_pattern(header, pattern) || split_header(header).name == split_header(pattern).name;
  });
}

const std::string& Table::header_of(const std::string& key) const {
  return headers_[std::ranges::find(columns_, key, [](const Column& column) { return column.spec.key; })->index];
}

void Table::find_header(const std::vector<ColumnSpec>& specs) {
  constexpr size_t kLinesSearched = 100, kLongestHeader = 100'000;
  ptrdiff_t best = -1;
  size_t searched = 0;
  LineReader lines(text_);
  for (std::string_view line; searched < kLinesSearched && lines.next(line);) {
    if (trimmed(line).empty()) continue;
    ++searched;
    if (line.size() > kLongestHeader) continue;
    for (const char delimiter : kCsvDelimiters) {
      // A title in words is not a header, and spaces divide only a line with nothing else to do it.
      if (delimiter == ' ' && line.find_first_of(",;\t|") != std::string_view::npos) continue;
      const std::vector<std::string> cells = cells_of_line(line, delimiter);
      const ptrdiff_t known = std::count_if(
          specs.begin(), specs.end(), [&](const ColumnSpec& spec) { return !matching_headers(cells, spec).empty(); });
      const ptrdiff_t score = 4 * known + (cells.size() > 1 ? (delimiter == ' ' ? 1 : 2) : 0);
      // Of two equal lines the later is the header, and the earlier a comment on it.
      if (score < best || (score == best && !headers_.empty() && !headers_[0].starts_with('#'))) continue;
      best = score;
      headers_ = cells;
      delimiter_ = delimiter;
      header_where_.line = lines.number();
      body_start_ = text_.size() - lines.rest().size();
    }
  }
}

void Table::bind(ColumnSpec spec) {
  std::vector<std::string> usable = headers_;
  for (std::string& header : usable) {
    if (!spec.header && is_ignored(header)) header.clear();
  }
  std::vector<size_t> found = matching_headers(usable, spec);
  if (spec.header && found.empty()) {
    spec.header->fail(fmt::format("{} has no column {}; its columns are {}{}", file_->name,
                                  in_quotes(spec.header->text()), listed(headers_),
                                  suggestion(spec.header->text(), headers_)));
  }
  for (const Column& column : columns_) {
    if (!spec.header && spec.unit && column.spec.unit) std::erase(found, column.index);
  }
  if (found.empty()) return;
  if (found.size() > 1 && !spec.is_lenient) {
    throw InputError(header_where_,
                     fmt::format("columns {} and {} could both be {}; rename one, or name it under 'ignore:'",
                                 found[0] + 1, found[1] + 1, in_quotes(spec.key)));
  }
  const HeaderParts header = split_header(headers_[found[0]]);
  std::string unit = spec.unit && !header.note.empty() ? header.note : unit_suffix(header.name, spec);
  if (spec.key == "lat" || spec.key == "lon") unit = lower_case(unit) == "rad" ? unit : "";  // Often `(WGS84)`.
  if (spec.unit && !convert(1, unit, *spec.unit)) {
    throw InputError(header_where_,
                     fmt::format("column {}: unknown unit {}; the units here are {}", in_quotes(headers_[found[0]]),
                                 in_quotes(unit), listed(unit_names(*spec.unit))));
  }
  columns_.push_back({std::move(spec), found[0], unit});
}

void Table::for_each_record(const std::function<void(const std::vector<std::string>&, const Location&)>& visit) const {
  CsvReader reader(std::string_view(text_).substr(body_start_), delimiter_, {file_->name, header_where_.line + 1});
  for (std::vector<std::string> cells; reader.next(cells);) {
    const bool comment = cells[0].starts_with('#') && (cells.size() == 1 || cells[0].starts_with("# "));
    if (comment || reader.where().line == units_line_) continue;
    if (cells == headers_) continue;  // The header repeats where files were joined.
    if (cells.size() > headers_.size()) {
      throw InputError(
          reader.where(),
          fmt::format("this row has {} cells, but the header on line {} has {}{}", cells.size(), header_where_.line,
                      headers_.size(), delimiter_ == ',' ? "; a cell with a comma in it needs quotes" : ""));
    }
    cells.resize(headers_.size());
    visit(cells, reader.where());
  }
}

// Instruments write the units in a row of their own, under the header.
void Table::take_units_row() {
  CsvReader reader(std::string_view(text_).substr(body_start_), delimiter_, {file_->name, header_where_.line + 1});
  std::vector<std::string> cells;
  reader.next(cells);
  cells.resize(headers_.size());
  std::vector<Column> with_units = columns_;
  bool names_a_unit = false;
  for (Column& column : with_units) {
    std::string unit = cells[column.index];
    std::erase_if(unit, [](char c) { return std::string_view("()[]-").find(c) != std::string_view::npos; });
    if (!column.spec.unit || unit.empty()) continue;
    if (!convert(1, unit, *column.spec.unit)) return;
    column.unit = unit;
    names_a_unit = true;
  }
  if (!names_a_unit) return;
  columns_ = std::move(with_units);
  units_line_ = reader.where().line;
}

void Table::inspect_rows() {
  bool point = false, comma = false;
  for_each_record([&](const std::vector<std::string>& cells, const Location& where) {
    if (++rows_ > limits::kReceivers) {
      throw InputError(where, fmt::format("the table has more rows than the limit of {}", limits::kReceivers));
    }
    for (const Column& column : columns_) {
      if (!column.spec.unit) continue;
      const DecimalMark mark = parse_typed_number(without_text_mark(cells[column.index])).value_or(TypedNumber{}).mark;
      point = point || mark == DecimalMark::point;
      comma = comma || mark == DecimalMark::comma;
    }
  });
  if (rows_ == 0) throw InputError(header_where_, "the table has a header and no rows");
  if (mark_is_stated_) return;
  if (point != comma) mark_ = point ? DecimalMark::point : DecimalMark::comma;
}

bool Table::has(const std::string& key) const {
  return std::any_of(columns_.begin(), columns_.end(), [&](const Column& column) { return column.spec.key == key; });
}

void Table::require(bool found, const std::string& wanted) const {
  if (found) return;
  throw InputError(header_where_,
                   fmt::format("the table needs {}; found {}. Other headers can be named under 'columns:'", wanted,
                               in_quotes(listed(headers_))));
}

std::vector<std::string> Table::unused_headers() const {
  std::vector<std::string> unused = headers_;
  for (const Column& column : columns_) unused[column.index].clear();
  std::erase_if(unused, [&](const std::string& header) { return header.empty() || is_ignored(header); });
  return unused;
}

std::string Table::number_text(const Column& column, const std::string& cell, const Location& where) const {
  const std::string_view text = without_text_mark(cell);
  const bool is_degrees = column.spec.key == "lat" || column.spec.key == "lon";  // These have no thousands.
  const auto number = parse_typed_number(text, is_degrees ? DecimalMark::unknown : mark_);
  if (!number || (is_degrees && !number->unit.empty())) return std::string(text);
  // The other cells can show that a mark is the decimal one. That it groups thousands, only the user can say.
  const bool read_as_thousands = !mark_is_stated_ && parse_typed_number(text).value_or(*number).value != number->value;
  if (!is_degrees && (number->ambiguous || read_as_thousands)) {
    throw InputError(where, fmt::format("{}: in {} the mark could stand for decimals or for thousands; add "
                                        "'decimal: point' or 'decimal: comma' beside 'file:'",
                                        headers_[column.index], in_quotes(cell)));
  }
  return fmt::format("{} {}", number->value, number->unit.empty() ? column.unit : number->unit);
}

void Table::for_each_row(const std::function<void(Node&)>& visit) const {
  for_each_record([&](const std::vector<std::string>& cells, const Location& where) {
    Node row(Node::Kind::mapping, file_, where.line);
    for (const Column& column : columns_) {
      const std::string& cell = cells[column.index];
      if (cell.empty()) continue;
      const std::string text = column.spec.unit ? std::string(trimmed(number_text(column, cell, where))) : cell;
      row.append(column.spec.key, Node(Node::Kind::scalar, file_, where.line, text, true));
    }
    visit(row);
  });
}

}  // namespace rfsim
