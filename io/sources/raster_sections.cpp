#include "io/sources/raster_sections.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "base/number.hpp"
#include "base/text.hpp"
#include "io/sources/terrain_file.hpp"

namespace rfsim {
namespace {

using HeightByClass = std::map<double, double>;

/// The classes of ESA WorldCover, with the representative heights of ITU-R P.1812 Table 2: trees and mangroves are
/// forest, built-up land is suburban, and the rest is open.
HeightByClass world_cover_heights() {
  return {{10, 15}, {20, 0}, {30, 0}, {40, 0}, {50, 10}, {60, 0}, {70, 0}, {80, 0}, {90, 0}, {95, 15}, {100, 0}};
}

HeightByClass read_heights(const Node& table) {
  HeightByClass heights;
  for (const Node& entry : table.entries()) {
    const std::optional<double> code = parse_real(entry.key());
    if (!code || !std::isfinite(*code)) entry.fail("a class is named by its number in the raster");
    if (!heights.emplace(*code, entry.number(ranges::kCoverHeight)).second) entry.fail("this class is given twice");
  }
  return heights;
}

}  // namespace

Node raster_section(const Node& written, const char* own_key) {
  Node section = written.is_scalar() ? Node().set("file", written) : written;
  section.allow({"file", own_key, "crs", "center", "size", "cell"});
  const std::string file = section.at("file").file().string();
  section.find("file")->set_text(file);
  return section;
}

Terrain read_land_cover(Node& section, const Box<double>& wanted, Landscape& land, Warnings& warnings) {
  const bool has_own_table = section.has("heights");
  const HeightByClass heights = has_own_table ? read_heights(section.at("heights")) : world_cover_heights();
  Terrain grid = read_raster(section, RasterValues::classes, {wanted}, land, warnings).grid;
  std::set<double> unknown;
  size_t gaps = 0;
  for (double& value : grid.heights) {
    const auto found = std::isnan(value) ? heights.end() : heights.find(value);
    // WorldCover marks gaps with 0.
    const bool is_gap = std::isnan(value) || (value == 0 && !has_own_table);
    gaps += is_gap ? 1 : 0;
    if (!is_gap && found == heights.end()) unknown.insert(value);
    value = found == heights.end() ? 0 : found->second;
  }
  if (!unknown.empty()) {
    std::vector<std::string> codes;
    codes.reserve(unknown.size());
    for (const double code : unknown) codes.push_back(fmt::format("{:g}", code));
    section.at("file").fail(
        fmt::format("the raster has classes that {} ({}); give each its height in metres, as in 'heights: {{{}: 15}}'",
                    has_own_table ? "'heights:' lacks" : "ESA WorldCover has not", listed(codes, 12), codes.front()));
  }
  const Box<double> area{{grid.x0 - grid.dx, grid.y0 - grid.dy, 0},
                         {grid.x0 + grid.columns * grid.dx, grid.y0 + grid.rows * grid.dy, 0}};
  if (gaps > 0 || overhang_m(wanted, area) > 0) {
    warnings.add("land_cover_gaps", section.at("file").where(),
                 "the land cover has no data for a part of the scene, which is taken as open ground");
  }
  return grid;
}

Terrain read_population(Node& section, const Box<double>& wanted, Landscape& land, Warnings& warnings) {
  const std::vector<std::string> units{"pixel", "km2", "hectare"};
  const size_t unit = section.has("per") ? section.at("per").choice(units) : 0;
  section.set("per", units[unit]);
  SampledRaster raster = read_raster(section, RasterValues::counts, {wanted}, land, warnings);
  const double area_m2 = std::array{raster.pixel_m2, 1e6, 1e4}[unit];
  // Such rasters mark the empty places with no data, or with a negative number.
  for (double& value : raster.grid.heights) value = value > 0 && std::isfinite(value) ? value / area_m2 : 0;
  if (std::ranges::max(raster.grid.heights) == 0) section.at("file").fail("nobody lives in this area of the raster");
  return raster.grid;
}

}  // namespace rfsim
