#include "io/sources/geometry_file.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/files.hpp"
#include "base/text.hpp"
#include "io/geo/city_model.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/projection.hpp"

namespace rfsim {

void allow_file_keys(const Node& item, const std::vector<std::string>& keys, const char* kind) {
  for (const std::string& key : geometry_file_keys()) {
    if (item.has(key) && std::ranges::count(keys, key) == 0)
      item.at(key).fail(fmt::format("this does not apply to {}", kind));
  }
}

Transform read_placement(Node& item, double scale) {
  double rotation_deg = 0;
  item.read("scale", scale, {Unit::metres, 1e-9, 1e9});
  item.read("rotation", rotation_deg, ranges::kAngle);
  const Vec3d offset = item.has("offset") ? read_vector(item.at("offset"), ranges::kCoordinate) : Vec3d{};
  item.set("scale", scale).set("rotation", rotation_deg).set("offset", std::vector{offset.x, offset.y, offset.z});
  return Transform::scaling({scale, scale, scale})
      .then(Transform::rotation({0, 0, 1}, -rotation_deg))
      .then(Transform::translation(offset));
}

GroundHeight ground_of(const Landscape& land, double lift_m) {
  return {[&land, lift_m](double x, double y) { return land.ground_at(x, y) + lift_m; },
          land.terrain ? std::min(land.terrain->dx, land.terrain->dy) : 0};
}

void add_places(Box<double>& box, const std::vector<Vec3d>& places) {
  for (const Vec3d& place : places) {
    box.add({box.empty() ? place.x : place.x - 360 * std::round((place.x - box.min.x) / 360), place.y, 0});
  }
}

void project(std::vector<Vec3d>& places, const Landscape& land) {
  const LocalFrame frame(land.origin.value_or(GeoOrigin{}));
  for (Vec3d& place : places) place = frame.to_local(place.y, place.x) + Vec3d{0, 0, place.z};
}

PlacedItem placed_extrusion(Extrusion built, const Warnings& earlier) {
  const Warnings own = std::exchange(built.solid.warnings, earlier);
  built.solid.warnings.append(own);
  return {std::move(built.solid), {std::make_shared<Mesh>(std::move(built.woods)), {std::nullopt}}};
}

std::vector<std::string> geometry_file_keys() {
  return {"up",           "scale",          "rotation",
          "offset",       "ground_parts",   "crs",
          "lod",          "default_height", "height_attribute",
          "height_unit",  "level_height",   "tree_height",
          "woods",        "walls",          "layers",
          "ceiling",      "storeys",        "merge_within",
          "center",       "size",           "cell",
          "above_ground", "min_height",     "buildings"};
}

std::string read_crs(const Node& item) {
  std::string crs;
  item.read("crs", crs);
  return lower_case(crs) == kLocalCrs ? kLocalCrs : crs;
}

double read_height_unit(Node& item, HeightUnit of_file, Warnings& warnings) {
  const std::vector<std::string> names = unit_names(Unit::metres);
  if (item.has("height_unit")) return convert(1, names[item.at("height_unit").choice(names)], Unit::metres).value_or(1);
  if (of_file.is_stated) return of_file.metres;
  // The survey foot is two millionths longer.
  if (std::abs(of_file.metres - 0.3048) > 1e-5) return 1;
  warnings.add("unit_assumed", item.where(),
               "x and y are in feet, and the heights state no unit; they are taken as feet, and 'height_unit: m' says "
               "otherwise");
  item.set("height_unit", "ft");
  return 0.3048;
}

bool names_footprints(const std::string& extension) {
  const auto known = {".osm", ".pbf", ".geojson", ".geojsonl", ".json", ".jsonl",
                      ".shp", ".zip", ".gpkg",    ".fgb",      ".dxf"};
  return std::ranges::count(known, extension) > 0;
}

bool is_insite_file(const std::filesystem::path& file) {
  // Terragen's rasters end in .ter too.
  return extension_of(file) == ".city" ||
         (extension_of(file) == ".ter" && !read_start(file, 8).starts_with("TERRAGEN"));
}

std::unique_ptr<GeometryFile> open_geometry_file(Node& item, bool is_vegetation) {
  const FileItem source{item, item.at("file").file(), is_vegetation};
  const std::string extension = extension_of(source.file);
  const auto is_any = [&](std::initializer_list<const char*> known) {
    return std::ranges::count(known, extension) > 0;
  };
  checked_file_size(source.file, limits::kGeometryFileBytes);
  if (is_any({".json", ".jsonl", ".cityjson"})) {
    const std::string text = read_text(source.file, limits::kGeometryFileBytes);
    if (extension == ".cityjson" || is_cityjson(text)) return open_city_model(source, text, false);
  }
  std::string start = extension == ".xml" ? lower_case(read_start(source.file, 16384)) : "";
  std::erase(start, '\0');  // Of UTF-16.
  if (is_any({".gml", ".citygml"}) || start.find("citymodel") != std::string::npos)
    return open_city_model(source, read_text(source.file, limits::kCityGmlFileBytes), true);
  if (is_insite_file(source.file)) return open_insite(source);
  if (is_any({".tif", ".tiff", ".asc", ".vrt", ".img", ".xyz", ".bil"})) return open_surface_model(source);
  if (names_footprints(extension) || start.find("<osm") != std::string::npos) return open_footprints(source);
  return open_mesh(source);
}

}  // namespace rfsim
