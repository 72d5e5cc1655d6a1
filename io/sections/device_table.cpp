#include "io/sections/device_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/sections/antenna_cells.hpp"
#include "io/sections/antenna_section.hpp"
#include "io/sections/positions_table.hpp"

namespace rfsim {
namespace {

std::vector<ColumnSpec> antenna_columns() {
  return {{"pattern", {}, {"pattern_file", "antenna_pattern"}},
          {"polarization", {}, {"polarisation"}},
          {"azimuth",
           Unit::degrees,
           {"az", "bearing", "heading", "azi", "antenna_azimuth", "ant_azimuth", "sector_azimuth", "direction",
            "orientation"}},
          {"downtilt",
           Unit::degrees,
           {"mechanical_tilt", "mech_tilt", "tilt", "mechanical_downtilt", "mech_downtilt", "m_tilt", "mdt",
            "antenna_tilt"}},
          {"roll", Unit::degrees},
          {"gain", Unit::dbi, {"antenna_gain"}},
          {"h_beamwidth", Unit::degrees, {"horizontal_beamwidth", "hbw"}},
          {"v_beamwidth", Unit::degrees, {"vertical_beamwidth", "vbw"}},
          {"front_to_back", Unit::decibels},
          {"electrical_tilt",
           Unit::degrees,
           {"electrical_downtilt", "elec_tilt", "elec_downtilt", "e_tilt", "edt", "ret"}}};
}

/// Gives a table's row the form of an item in a list of devices.
void nest_device_row(Node& row, const Node& section, const std::vector<ColumnSpec>& antenna_specs) {
  row.set("position", take_position(row, section));
  Node antenna;
  for (const ColumnSpec& spec : antenna_specs) {
    if (!row.has(spec.key)) continue;
    antenna.append(spec.key, row.at(spec.key));
    row.erase(spec.key);
  }
  if (!antenna.is_null()) row.set("antenna", antenna);
  if (!row.has("vx") && !row.has("vy") && !row.has("vz")) return;
  Node velocity = Node::list();
  for (const char* key : {"vx", "vy", "vz"}) {
    velocity.children().push_back(row.has(key) ? row.at(key) : Node::of(0.0));
    row.erase(key);
  }
  row.set("velocity", velocity);
}

/// `defaults:` as part of a device. Like a row, it may give the antenna's keys directly.
Node table_defaults(const Node& section, std::vector<std::string> keys) {
  Node defaults = section.has("defaults") ? section.at("defaults") : Node();
  keys.insert(keys.end(), {"height", "velocity", "antenna"});
  for (const ColumnSpec& spec : antenna_columns()) keys.push_back(spec.key);
  defaults.allow(keys);
  defaults.erase("height");
  Node antenna = defaults.has("antenna") ? defaults.at("antenna") : Node();
  if (const Node* beside = section.find("antenna")) antenna.fill_from(*beside);
  for (const ColumnSpec& spec : antenna_columns()) {
    if (defaults.has(spec.key)) antenna.set(spec.key, defaults.at(spec.key));
    defaults.erase(spec.key);
  }
  if (!antenna.is_null()) defaults.set("antenna", antenna);
  return defaults;
}

/// A table mixes kinds of antenna, so what describes a sector applies to the rows that are sectors.
void drop_unused_sector_keys(Node& device, const Node& own_antenna) {
  Node* antenna = device.find("antenna");
  if (antenna == nullptr || !antenna->has("pattern") || lower_case(antenna->at("pattern").text()) == "sector") return;
  const bool is_file = names_pattern_file(antenna->at("pattern"));
  for (const std::string& key : sector_keys()) {
    // Planning tools list the beamwidths that the pattern file has anyway.
    const bool only_describes = is_file && !suits_pattern_file(key);
    if (own_antenna.has(key) ? only_describes : own_antenna.has("pattern")) antenna->erase(key);
  }
}

bool names_a_total(const std::string& name) {
  const auto patterns = {"total*", "* total", "sum", "average", "mean"};
  return std::any_of(patterns.begin(), patterns.end(),
                     [&](const char* pattern) { return matches_pattern(name, pattern); });
}

void warn_of_unused_columns(const Table& table, const Node& section, Warnings& warnings) {
  const std::string file = in_quotes(section.at("file").file().filename().string());
  std::vector<std::string> plain, weighty;
  for (const std::string& header : table.unused_headers()) {
    const auto patterns = {"*anten*", "ant",       "ant?*",  "*tilt*", "?dt",      "ret",
                           "*azim*",  "*pattern*", "*beam*", "*eirp*", "*bearing*"};
    const bool matters = std::ranges::any_of(patterns, [&](const char* like) { return matches_pattern(header, like); });
    (matters ? weighty : plain).push_back(header);
  }
  if (!weighty.empty()) {
    warnings.add(
        "antenna_column_unused", section.at("file").where(),
        fmt::format("these columns of {} seem to describe the antennas, and are not used: {}; 'columns:' can name "
                    "one as pattern, azimuth, downtilt or electrical_tilt, and 'ignore:' passes over it",
                    file, listed(weighty)));
  }
  if (plain.empty()) return;
  warnings.add(
      "columns_unused", section.at("file").where(),
      fmt::format("these columns of {} are not used: {}; 'columns:' can say what they mean, and 'ignore:' passes "
                  "over them",
                  file, listed(plain)));
}

}  // namespace

const std::vector<std::string>& device_table_keys() {
  static const std::vector<std::string> keys{"file",    "columns", "defaults", "height",  "antenna",
                                             "decimal", "ignore",  "sheet",    "patterns"};
  return keys;
}

void for_each_table_device(const Node& section, Warnings& warnings, const DeviceVisitor& visit) {
  section.allow(device_table_keys());
  std::vector<ColumnSpec> columns;
  if (section.key() == "transmitters") {
    columns = {{"power", Unit::dbm, {"tx_power", "transmit_power", "max_power"}},
               {"frequency", Unit::hertz, {"freq"}},
               {"bandwidth", Unit::hertz, {"bw"}},
               {"technology", {}, {"tech", "rat"}},
               {"subcarrier_spacing", Unit::hertz, {"scs"}},
               {"feeder_loss", Unit::decibels, {"cable_loss", "feeder_losses"}}};
  }
  std::vector<std::string> own_keys;
  own_keys.reserve(columns.size());
  for (const ColumnSpec& spec : columns) own_keys.push_back(spec.key);
  const Node defaults = table_defaults(section, own_keys);
  const std::vector<ColumnSpec> antenna_specs = antenna_columns();
  columns.push_back(
      {"name", {}, {"id", "cell", "cell_id", "cell_name", "label", "transmitter", "sector_name", "sector_id"}});
  for (const char* key : {"vx", "vy", "vz"}) columns.push_back({key, Unit::metres_per_second});
  columns.push_back(
      {"model",
       {},
       {"antenna", "antenna_file", "antenna_model", "antenna_name", "antenna_type", "ant_model", "ant_type"}});
  columns.insert(columns.end(), antenna_specs.begin(), antenna_specs.end());
  const Table table = read_positions_table(section, std::move(columns), warnings);
  warn_of_unused_columns(table, section, warnings);
  AntennaCells cells(section);
  HeightColumn(table, section, section.key() == "transmitters" ? HeightsOf::masts : HeightsOf::devices).warn(warnings);
  size_t rows_left = table.rows();
  table.for_each_row([&](Node& row) {
    if (--rows_left == 0 && row.has("name") && names_a_total(row.at("name").text())) {
      warnings.add("row_like_total", row.where(),
                   "the last row looks like a total, and is taken as a device like the others");
    }
    cells.translate(row);
    nest_device_row(row, section, antenna_specs);
    const Node own_antenna = row.has("antenna") ? row.at("antenna") : Node();
    row.fill_from(defaults);
    drop_unused_sector_keys(row, own_antenna);
    visit(row);
  });
  cells.warn(warnings);
}

}  // namespace rfsim
