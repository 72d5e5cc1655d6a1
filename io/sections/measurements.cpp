#include "io/sections/measurements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "base/text.hpp"
#include "io/geo/projection.hpp"
#include "io/sections/antenna_section.hpp"
#include "io/sections/positions_table.hpp"

namespace rfsim {
namespace {

/// Headers of columns that may tell which cell a row is of. A log often has several.
constexpr const char* kCellHeaders[] = {
    "tx",  "transmitter", "cell", "cell_id", "cell_name", "cell_identity",    "serving_cell", "eci",
    "nci", "ecgi",        "cid",  "ci",      "pci",       "physical_cell_id", "psc",          "bssid"};

/// Finds the transmitter that a cell of a table names.
class TransmitterNames {
 public:
  explicit TransmitterNames(const Scene& scene) {
    for (const Transmitter& transmitter : scene.transmitters) {
      const auto index = static_cast<uint32_t>(names_.size());
      names_.push_back(transmitter.name);
      exact_.emplace(transmitter.name, index);
      if (const auto [entry, is_new] = alike_.emplace(plain(transmitter.name), index); !is_new) entry->second = kNone;
    }
  }

  /// kNone if it names none.
  [[nodiscard]] uint32_t find(const std::string& text) const {
    if (const auto found = exact_.find(text); found != exact_.end()) return found->second;
    const auto found = alike_.find(plain(text));
    return found == alike_.end() ? kNone : found->second;
  }
  [[nodiscard]] const std::vector<std::string>& all() const { return names_; }

 private:
  /// Spreadsheets and data frames make `101.0` of `101`.
  static std::string plain(const std::string& name) {
    const auto number = parse_real(name);
    return number ? fmt::format("{}", *number) : lower_case(name);
  }

  std::vector<std::string> names_;
  std::map<std::string, uint32_t> exact_, alike_;
};

/// The key of the column that names the transmitters, or "" if all rows are of the only one.
std::string choose_cell_column(const Table& table, const Node& section, const TransmitterNames& names) {
  std::vector<std::string> keys;
  std::ranges::copy_if(kCellHeaders, std::back_inserter(keys), [&](const char* key) { return table.has(key); });
  std::vector<std::map<std::string, size_t>> rows_by_cell(keys.size());
  table.for_each_row([&](const Node& row) {
    for (size_t i = 0; i < keys.size(); ++i) {
      if (const Node* cell = row.find(keys[i])) ++rows_by_cell[i][cell->text()];
    }
  });
  for (size_t i = 0; i < keys.size(); ++i) {
    if (std::ranges::any_of(rows_by_cell[i], [&](const auto& cell) { return names.find(cell.first) != kNone; }))
      return keys[i];
  }
  for (size_t i = 0; i < keys.size(); ++i) {
    if (rows_by_cell[i].empty() || (rows_by_cell[i].size() == 1 && names.all().size() == 1)) continue;
    std::vector<std::pair<std::string, size_t>> commonest(rows_by_cell[i].begin(), rows_by_cell[i].end());
    std::ranges::stable_sort(commonest, std::greater(), [](const auto& cell) { return cell.second; });
    std::vector<std::string> cells;
    cells.reserve(commonest.size());
    for (const auto& [cell, rows] : commonest) cells.push_back(fmt::format("{} ({} rows)", in_quotes(cell), rows));
    section.at("file").fail(
        fmt::format("the column {} has the cells {}, and no transmitter is named so; they are {}. Name each "
                    "transmitter as the log does, "
                    "or put the column under 'ignore:'",
                    in_quotes(table.header_of(keys[i])), listed(cells, 6), listed(names.all(), 10)));
  }
  table.require(names.all().size() == 1, "a column tx, with the transmitter's name");
  return "";
}

/// Words such as `n/a`, a dash or a spreadsheet's `#DIV/0!`, where a number belongs.
bool is_blank(const Node* cell) {
  return cell == nullptr || cell->text().starts_with('#') ||
         cell->text().find_first_of("0123456789") == std::string::npos;
}

/// Loggers also write a level that cannot be: -200, -999, 99, the largest integer, or 0 among weak levels.
bool has_reading(const Node& row, bool zero_is_mark) {
  if (is_blank(row.find("value"))) return false;
  const double level = row.at("value").number({Unit::dbm});
  return level > -200 && level <= ranges::kReceived.max && !(level == 0 && zero_is_mark);
}

bool levels_are_weak(const Table& table) {
  double strongest = -kFar;
  table.for_each_row([&](const Node& row) {
    if (has_reading(row, true)) strongest = std::max(strongest, row.at("value").number({Unit::dbm}));
  });
  return strongest < -20;
}

/// Without a fix, loggers write nothing, zeros, or one whole number twice.
bool has_fix(const Node& row, const Landscape& land) {
  if (!is_blank(row.find("x")) && !is_blank(row.find("y"))) return true;
  if (is_blank(row.find("lat")) || is_blank(row.find("lon"))) return false;
  const auto whole = [&](const char* key) { return parse_integer(row.at(key).text()); };
  const auto latitude = whole("lat"), longitude = whole("lon");
  if (!latitude || latitude != longitude) return true;
  const auto degrees = static_cast<double>(*latitude);
  return land.origin && std::abs(degrees) <= 90 &&
         rough_distance_m({degrees, degrees}, *land.origin) <= kFarthestPlaceM;
}

/// Rows that are not used, for one reason.
struct RowsLeftOut {
  const char* reason;
  std::vector<std::string> lines{};

  void add(const Node& row) { lines.push_back(std::to_string(row.where().line)); }
  void warn(const Location& where, const std::string& more, Warnings& warnings) const {
    if (lines.empty()) return;
    warnings.add("rows_left_out", where,
                 fmt::format("{} rows {} and are left out (line {}){}", lines.size(), reason, listed(lines, 5), more));
  }
};

std::vector<ColumnSpec> cell_columns(const Node& section) {
  std::vector<ColumnSpec> columns{{"tx"}};
  if (section.has("columns") && section.at("columns").has("tx")) return columns;
  for (const char* header : std::span(kCellHeaders).subspan(1)) columns.push_back({.key = header, .is_lenient = true});
  return columns;
}

/// One text column for each name under `offset_by`.
std::vector<ColumnSpec> group_columns(const Node& section) {
  std::vector<ColumnSpec> columns;
  if (const Node* names = section.find("offset_by")) {
    for (const Node& name : names->one_or_more()) {
      columns.push_back({"offset_by " + name.text(), {}, {}, name});
    }
  }
  return columns;
}

std::string group_name(const Node& row, const std::vector<ColumnSpec>& columns) {
  std::string name;
  for (const ColumnSpec& column : columns) {
    if (&column != columns.data()) name += "/";
    if (const Node* cell = row.find(column.key)) name += cell->text();
  }
  return name;
}

}  // namespace

void read_measurements(const Node& section, Landscape& land, Scene& scene) {
  section.allow({"file", "columns", "height", "offset_by", "floor", "decimal", "ignore", "sheet", "antenna"});
  const std::vector<ColumnSpec> groups = group_columns(section);
  std::vector<ColumnSpec> columns = cell_columns(section);
  columns.insert(columns.end(), groups.begin(), groups.end());
  columns.push_back({"value",
                     Unit::dbm,
                     {"measured", "rsrp", "power", "rx_power", "rssi", "ss_rsrp", "serving_rsrp", "lte_rsrp", "rscp",
                      "rx_lev", "rx_level", "signal_strength", "signal", "level", "dbm"}});
  if (section.has("antenna")) columns.insert(columns.end(), {{"azimuth", Unit::degrees}, {"downtilt", Unit::degrees}});
  const Table table = read_positions_table(section, columns, scene.warnings);
  table.require(table.has("value"), "a column value, with the received power in dBm");
  const TransmitterNames names(scene);
  const std::string cell_key = choose_cell_column(table, section, names);
  const HeightColumn heights(table, section, HeightsOf::measurements);
  heights.warn(scene.warnings);
  const bool zero_is_mark = levels_are_weak(table);

  Measurements& measurements = scene.measurements.emplace();
  measurements.where = section.where();
  section.read("floor", measurements.floor_dbm, ranges::kReceived);
  if (section.has("antenna"))
    measurements.antenna =
        AntennaReader(scene.warnings).antenna_of(section, scene.transmitters.front().frequency_hz, land);
  std::map<std::string, uint32_t> group_by_name;
  RowsLeftOut unread{"have no measured value"}, unplaced{"have no position"}, foreign{"are of other cells"};
  std::set<std::string> other_cells;
  table.for_each_row([&](Node& row) {
    Measurement point;
    if (!has_reading(row, zero_is_mark)) return unread.add(row);
    if (!has_fix(row, land)) return unplaced.add(row);
    if (!cell_key.empty()) {
      const std::string cell = row.has(cell_key) ? row.at(cell_key).text() : "";
      point.transmitter = names.find(cell);
      if (point.transmitter == kNone) {
        other_cells.insert(cell);
        return foreign.add(row);
      }
    }
    if (heights.gives_way()) row.erase("height");
    point.position = land.position(take_position(row, section));
    point.power_dbm = row.at("value").number(ranges::kReceived);
    row.read("azimuth", point.azimuth_deg, ranges::kAngle);
    row.read("downtilt", point.downtilt_deg, ranges::kTilt);
    const auto [group, is_new] =
        group_by_name.emplace(group_name(row, groups), static_cast<uint32_t>(group_by_name.size()));
    if (is_new && !groups.empty()) measurements.group_names.push_back(group->first);
    point.group = group->second;
    measurements.points.push_back(point);
  });
  if (measurements.points.empty()) {
    section.at("file").fail(
        fmt::format("no row can be used: {} have no measured value in dBm, {} no position, and {} are of other cells",
                    unread.lines.size(), unplaced.lines.size(), foreign.lines.size()));
  }
  const Location file{section.at("file").file().string()};
  unread.warn(file, "", scene.warnings);
  unplaced.warn(file, "", scene.warnings);
  std::vector<std::string> quoted;
  std::ranges::transform(other_cells, std::back_inserter(quoted),
                         [](const std::string& cell) { return in_quotes(cell); });
  foreign.warn(file, "; no transmitter is named " + listed(quoted, 8), scene.warnings);
}

}  // namespace rfsim
