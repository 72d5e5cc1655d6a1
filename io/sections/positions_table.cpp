#include "io/sections/positions_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {
namespace {

const Node* default_height(const Node& section) {
  const Node* defaults = section.find("defaults");
  return defaults != nullptr && defaults->has("height") ? defaults->find("height") : section.find("height");
}

/// Of two ways to say a thing that a row has both of, the one that the user mapped, else the first.
bool prefers_second(const Node& row, const Node& section, const char* first, const char* second) {
  const Node* columns = section.find("columns");
  return !row.has(first) || (columns != nullptr && columns->has(second) && !columns->has(first));
}

}  // namespace

Table read_positions_table(const Node& section, std::vector<ColumnSpec> other, Warnings& warnings) {
  other.insert(other.end(),
               {{"x", Unit::metres, {"easting"}},
                {"y", Unit::metres, {"northing"}},
                {"z", Unit::metres},
                {"lat", Unit::degrees, {"latitude", "gps_lat", "gps_latitude", "site_lat", "site_latitude", "lat_dd"}},
                {"lon",
                 Unit::degrees,
                 {"longitude", "lng", "long", "gps_lon", "gps_longitude", "site_lon", "site_longitude", "lon_dd"}},
                {"height",
                 Unit::metres,
                 {"antenna_height", "height_agl", "agl", "ant_height", "antenna_height_agl", "tx_height"}}});
  Table table = Table::named_by(section, std::move(other), warnings);
  table.require((table.has("x") && table.has("y")) || (table.has("lat") && table.has("lon")),
                "the columns x and y, or lat and lon");
  table.require(table.has("z") || table.has("height") || default_height(section) != nullptr,
                "a column z or height (above ground), or 'height:' beside 'file:'");
  return table;
}

HeightColumn::HeightColumn(const Table& table, const Node& section, HeightsOf kind)
    : where_(section.at("file").where()) {
  if (!table.has("height") || table.has("z") || (section.has("columns") && section.at("columns").has("height"))) return;
  std::vector<double> heights;
  table.for_each_row([&](const Node& row) {
    const auto number = row.has("height") ? parse_typed_number(row.at("height").text()) : std::nullopt;
    if (number) heights.push_back(convert(number->value, number->unit, Unit::metres).value_or(0));
  });
  if (heights.empty()) return;
  std::nth_element(heights.begin(), heights.begin() + std::ssize(heights) / 2, heights.end());
  const double median = heights[heights.size() / 2];
  const bool is_contested = kind == HeightsOf::measurements && section.has("height");
  const double highest_m = kind == HeightsOf::masts ? 400 : (is_contested ? 30 : 150);
  const bool is_altitude = median > highest_m || (is_contested && median < 0);
  gives_way_ = is_altitude && is_contested;
  const std::string column =
      fmt::format("the column {} has a median of {:g} m", in_quotes(table.header_of("height")), median);
  if (gives_way_) {
    doubt_ =
        column + ", which looks like an altitude, so 'height:' is used; naming it as height under 'columns:' uses it";
  } else if (is_altitude) {
    doubt_ =
        column +
        ", and is taken as above the ground; if it is an altitude, name it as z under 'columns:', or under 'ignore:'";
  } else if (is_contested && heights.size() == table.rows() &&
             median != section.at("height").number(ranges::kCoordinate)) {
    doubt_ = column + ", and is used in place of 'height:'; naming it under 'ignore:' passes over it";
  }
}

void HeightColumn::warn(Warnings& warnings) const {
  if (!doubt_.empty()) warnings.add("height_suspect", where_, doubt_);
}

Node take_position(Node& row, const Node& section) {
  if (!row.has("x") && !row.has("y") && !row.has("lat") && !row.has("lon")) row.fail("this row has no position");
  const bool in_metres = prefers_second(row, section, "lat", "x") && !(row.has("lon") && !row.has("y"));
  const char* vertical = prefers_second(row, section, "z", "height") ? "height" : "z";
  Node position = row;
  position.children().clear();
  for (const char* key : {in_metres ? "x" : "lat", in_metres ? "y" : "lon", vertical}) {
    const Node* value = row.has(key) || key != vertical ? row.find(key) : default_height(section);
    if (value == nullptr) row.fail(std::string("this row has no ") + (key == vertical ? "z or height" : key));
    position.append(key, *value);
  }
  for (const char* key : {"x", "y", "z", "lat", "lon", "height"}) row.erase(key);
  return position;
}

}  // namespace rfsim
