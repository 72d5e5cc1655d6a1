#include "io/scene/positions_table.hpp"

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
  other.insert(other.end(), {{"x", Unit::metres, {"easting"}},
                             {"y", Unit::metres, {"northing"}},
                             {"z", Unit::metres},
                             {"lat", Unit::degrees, {"latitude"}},
                             {"lon", Unit::degrees, {"longitude", "lng", "long"}},
                             {"height", Unit::metres, {"antenna_height", "height_agl", "agl"}}});
  Table table = Table::named_by(section, std::move(other), warnings);
  table.require((table.has("x") && table.has("y")) || (table.has("lat") && table.has("lon")),
                "the columns x and y, or lat and lon");
  table.require(table.has("z") || table.has("height") || default_height(section) != nullptr,
                "a column z or height (above ground), or 'height:' beside 'file:'");
  return table;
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
