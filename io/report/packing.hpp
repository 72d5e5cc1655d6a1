#pragma once
// The bulk of a report, made small enough for a browser. web/data.js unpacks it.

#include <string>
#include <vector>

#include "io/picture/plan.hpp"

namespace rfsim {

std::string base64(std::string_view bytes);

/// The cells that a report keeps: every `step`-th of each row and column.
struct ThinnedGrid {
  uint32_t step = 1, columns = 0, rows = 0;

  ThinnedGrid() = default;
  ThinnedGrid(const MapGrid& grid, uint32_t every)
      : step(every), columns((grid.columns + every - 1) / every), rows((grid.rows + every - 1) / every) {}
};

/// The value that code 0 of a packed layer would stand for; code n is n times the layer's resolution above it.
double layer_code_origin(const MapLayer& layer);

/// 16-bit codes, 0 for no value, as differences from the code before plus 128; all low bytes, then all high bytes.
std::string pack_layer(const MapLayer& layer, const MapGrid& grid, const ThinnedGrid& kept);

/// Coordinates as floats, relative to the middle of the plan.
struct PackedShapes {
  std::string data;
  size_t kept = 0, total = 0;
};

/// Triangles, without those of the terrain. Of too many, those nearest the middle.
PackedShapes pack_triangles(const Scene& scene, const PlotArea& area);

/// Lines in x and y. Of too many, the longest.
PackedShapes pack_walls(std::vector<WallLine> walls, const PlotArea& area);

inline constexpr int kPackedTerrainPosts = 257;

/// Terrain heights on a square grid of posts from corner to corner of the plan.
std::string pack_terrain(const Terrain& terrain, const PlotArea& area);

inline Vec3d middle_of(const PlotArea& area) {
  return {(area.min_x + area.max_x) / 2, (area.min_y + area.max_y) / 2, 0};
}

}  // namespace rfsim
