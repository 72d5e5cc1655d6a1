#include "io/geo/ground_cover.hpp"

#include <algorithm>

#include "geometry/import/mesh_tools.hpp"

namespace rfsim {
namespace {

/// Of a tree in a street or a park, whose tags do not say.
constexpr double kTreeHeightM = 10, kCrownWidthM = 6;

uint32_t index_of(GroundCover kind) {
  return static_cast<uint32_t>(kind);
}

void add_cover_area(Mesh& mesh, const Polygon& polygon, GroundCover kind, double height_m, const Location& where) {
  std::vector<std::vector<uint32_t>> rings;
  for (const Polyline& ring : polygon) {
    rings.emplace_back();
    for (const Vec3d corner : ring) rings.back().push_back(add_vertex(mesh, {corner.x, corner.y, height_m}));
  }
  if (!rings.empty()) add_polygon(mesh, rings, index_of(kind), where);
}

/// Between two distances to the left of a line.
void add_cover_strip(Mesh& mesh, const Polyline& line, double from_m, double to_m, GroundCover kind, double height_m) {
  for (size_t i = 1; i < line.size(); ++i) {
    const Vec3d a{line[i - 1].x, line[i - 1].y, height_m}, b{line[i].x, line[i].y, height_m};
    if (a == b) continue;
    const Vec3d left = normalized(cross(Vec3d{0, 0, 1}, b - a));
    mesh.add_quad(a + left * from_m, b + left * from_m, b + left * to_m, a + left * to_m, index_of(kind));
  }
}

void add_trees(Mesh& mesh, const Feature& feature, double height_m) {
  constexpr double kWidestCrownM = 40;
  const double width_m =
      std::min(parse_height(feature.tag({"diameter_crown"}), 1).value_or(kCrownWidthM), kWidestCrownM);
  // A square of the crown's area.
  const Vec3d half{width_m * std::sqrt(kPi<double>) / 4, 0, 0};
  for (const Vec3d stem : feature.points)
    add_cover_strip(mesh, {stem - half, stem + half}, -half.x, half.x, GroundCover::trees, height_m);
  for (const Polyline& row : feature.lines)
    add_cover_strip(mesh, row, -width_m / 2, width_m / 2, GroundCover::trees, height_m);
}

}  // namespace

Mesh ground_cover_of(const std::vector<Feature>& features, const ExtrusionSettings& settings, const Location& where) {
  Mesh mesh;
  for (const Feature& feature : features) {
    const GroundCover kind = feature.ground_cover().value();
    const bool has_trees = kind == GroundCover::trees || kind == GroundCover::leafy;
    if (has_trees && !settings.woods) continue;
    const double height_m = has_trees ? tagged_heights(feature, settings.heights).top.value_or(kTreeHeightM) : 0;
    if (kind == GroundCover::trees) add_trees(mesh, feature, height_m);
    if (kind == GroundCover::road) {
      constexpr double kHalfWidthM = 7;  // With its pavements.
      for (const Polyline& road : feature.lines) add_cover_strip(mesh, road, -kHalfWidthM, kHalfWidthM, kind, 0);
    }
    if (kind != GroundCover::sea) {
      for (const Polygon& polygon : feature.polygons) add_cover_area(mesh, polygon, kind, height_m, where);
      continue;
    }
    // OSM draws a coastline with the land on its left.
    constexpr double kStripM = 10;
    for (const Polyline& coast : feature.lines) {
      add_cover_strip(mesh, coast, 0, kStripM, GroundCover::shore, 0);
      add_cover_strip(mesh, coast, -kStripM, 0, GroundCover::sea, 0);
    }
  }
  return mesh;
}

Mesh water_cover_of(const Terrain& terrain, double water_level_m) {
  const auto is_wet = [&](size_t row, size_t column) {
    const double* low = terrain.heights.data() + row * terrain.columns + column;
    return column + 1 < terrain.columns &&
           std::max({low[0], low[1], low[terrain.columns], low[terrain.columns + 1]}) <= water_level_m;
  };
  const auto post = [&](uint32_t row, uint32_t column) {
    return Vec3d{terrain.x0 + column * terrain.dx, terrain.y0 + row * terrain.dy, 0};
  };
  Mesh mesh;
  for (uint32_t row = 0; row + 1 < terrain.rows; ++row) {
    for (uint32_t column = 0; column < terrain.columns; ++column) {
      const uint32_t first = column;
      while (is_wet(row, column)) ++column;
      if (column > first)
        mesh.add_quad(post(row, first), post(row, column), post(row + 1, column), post(row + 1, first),
                      index_of(GroundCover::open));
    }
  }
  return mesh;
}

}  // namespace rfsim
