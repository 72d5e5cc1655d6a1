#include "io/sources/land_cover.hpp"

#include <fmt/core.h>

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

Node land_cover_section(const Node& written) {
  Node section = written.is_scalar() ? Node().set("file", written) : written;
  section.allow({"file", "heights", "crs", "center", "size", "cell"});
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
  if (gaps > 0 || (!wanted.empty() && (wanted.min.x < area.min.x || wanted.min.y < area.min.y ||
                                       wanted.max.x > area.max.x || wanted.max.y > area.max.y))) {
    warnings.add("land_cover_gaps", section.at("file").where(),
                 "the land cover has no data for a part of the scene, which is taken as open ground");
  }
  return grid;
}

}  // namespace rfsim
