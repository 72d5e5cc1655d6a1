#include "io/scene/measurements.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "base/text.hpp"
#include "io/scene/positions_table.hpp"

namespace rfsim {
namespace {

uint32_t transmitter_named(const Node& cell, const std::vector<std::string>& names) {
  auto found = std::find(names.begin(), names.end(), cell.text());
  const auto alike = [&](const std::string& name) { return lower_case(name) == lower_case(cell.text()); };
  if (found == names.end() && std::count_if(names.begin(), names.end(), alike) == 1) {
    found = std::find_if(names.begin(), names.end(), alike);
  }
  if (found == names.end()) {
    cell.fail(fmt::format("no transmitter is named {}; they are {}{}", in_quotes(cell.text()), listed(names, 10),
                          suggestion(cell.text(), names)));
  }
  return static_cast<uint32_t>(found - names.begin());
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
  section.allow({"file", "columns", "height", "offset_by", "floor", "decimal"});
  const std::vector<ColumnSpec> groups = group_columns(section);
  std::vector<ColumnSpec> columns = groups;
  columns.push_back({"tx", {}, {"transmitter", "cell", "cell_id"}});
  columns.push_back({"value", Unit::dbm, {"measured", "rsrp", "power", "rx_power", "rssi"}});
  const Table table = read_positions_table(section, columns, scene.warnings);
  table.require(table.has("value"), "a column value, with the received power in dBm");
  table.require(table.has("tx") || scene.transmitters.size() == 1, "a column tx, with the transmitter's name");

  std::vector<std::string> names;
  names.reserve(scene.transmitters.size());
  for (const Transmitter& transmitter : scene.transmitters) names.push_back(transmitter.name);
  Measurements& measurements = scene.measurements.emplace();
  measurements.where = section.where();
  section.read("floor", measurements.floor_dbm, ranges::kReceived);
  std::map<std::string, uint32_t> group_by_name;
  std::vector<std::string> blank_lines;
  table.for_each_row([&](Node& row) {
    Measurement point;
    point.position = land.position(take_position(row, section));
    if (!row.has("value")) return blank_lines.push_back(std::to_string(row.where().line));
    point.power_dbm = row.at("value").number(ranges::kReceived);
    if (table.has("tx")) point.transmitter = transmitter_named(row.at("tx"), names);
    const auto [group, is_new] =
        group_by_name.emplace(group_name(row, groups), static_cast<uint32_t>(group_by_name.size()));
    if (is_new && !groups.empty()) measurements.group_names.push_back(group->first);
    point.group = group->second;
    measurements.points.push_back(point);
  });
  if (measurements.points.empty()) section.at("file").fail("no row has a measured value");
  if (!blank_lines.empty()) {
    scene.warnings.add("rows_left_out", Location{section.at("file").file().string()},
                       fmt::format("{} rows have no measured value and are left out (line {})", blank_lines.size(),
                                   listed(blank_lines, 5)));
  }
}

}  // namespace rfsim
