#include "sim/physics/town.hpp"

#include <algorithm>
#include <utility>

namespace rfsim {
namespace {

constexpr double kTownCellM = 50;
constexpr int kTownBlurCells = 2, kSettledBlurCells = 5;

Vec3d area_vector(const PreparedGeometry& geometry, uint32_t triangle) {
  const Vec3d a = geometry.corner(triangle, 0);
  return cross(geometry.corner(triangle, 1) - a, geometry.corner(triangle, 2) - a) / 2.0;
}

Vec3d middle_in_input(const PreparedGeometry& geometry, uint32_t triangle) {
  return geometry.origin +
         (geometry.corner(triangle, 0) + geometry.corner(triangle, 1) + geometry.corner(triangle, 2)) / 3.0;
}

Terrain empty_town_grid(const PreparedGeometry& geometry) {
  constexpr double kMostCellsAcross = 1000;
  const Vec3d size = geometry.bounds.size(), corner = geometry.origin + geometry.bounds.min;
  Terrain grid;
  grid.dx = grid.dy = std::max(kTownCellM, std::max(size.x, size.y) / kMostCellsAcross);
  // The border stays empty, and stands for all beyond it.
  constexpr uint32_t kMargin = kSettledBlurCells + 2;
  grid.x0 = corner.x - kMargin * grid.dx;
  grid.y0 = corner.y - kMargin * grid.dy;
  grid.columns = static_cast<uint32_t>(size.x / grid.dx) + 2 * kMargin + 1;
  grid.rows = static_cast<uint32_t>(size.y / grid.dy) + 2 * kMargin + 1;
  grid.heights.resize(size_t{grid.columns} * grid.rows);
  return grid;
}

void blur_town_grid(Terrain& grid, int cells) {
  for (const ptrdiff_t stride : {ptrdiff_t{1}, ptrdiff_t{grid.columns}}) {
    const std::vector<double> before = std::exchange(grid.heights, std::vector<double>(grid.heights.size()));
    for (ptrdiff_t post = 0; post < std::ssize(before); ++post) {
      for (int step = -cells; step <= cells && before[post] > 0; ++step)
        grid.heights[post + step * stride] += before[post] / (2 * cells + 1);
    }
  }
}

}  // namespace

std::optional<double> flat_ground_level(const PreparedGeometry& geometry) {
  std::vector<double> level_area(geometry.surfaces.size());
  for (uint32_t triangle = 0; triangle < geometry.triangles.size(); ++triangle) {
    if (std::abs(geometry.faces[triangle].normal.z) > 0.9999F)
      level_area[geometry.surface_of[triangle]] += length(area_vector(geometry, triangle));
  }
  const double enough = geometry.bounds.size().x * geometry.bounds.size().y / 4;
  std::optional<double> lowest;
  for (size_t i = 0; i < level_area.size(); ++i) {
    const Surface& plane = geometry.surfaces[i];
    if (level_area[i] > enough) lowest = std::min(plane.offset / plane.normal.z, lowest.value_or(INFINITY));
  }
  return lowest;
}

double roof_height_m(const PreparedGeometry& geometry, uint32_t triangle, const Terrain& ground) {
  constexpr double kLowestRoofM = 2, kLeastSlope = 1e-3;
  if (std::abs(geometry.faces[triangle].normal.z) < kLeastSlope) return 0;
  const Vec3d middle = middle_in_input(geometry, triangle);
  const double height = middle.z - ground.height_at(middle.x, middle.y);
  return height < kLowestRoofM ? 0 : height;
}

TownGrids survey_town(const PreparedGeometry& geometry, const Terrain& ground) {
  const Terrain grid = empty_town_grid(geometry);
  TownGrids town{grid, grid, grid};
  for (uint32_t triangle = 0; triangle < geometry.triangles.size(); ++triangle) {
    const double height = roof_height_m(geometry, triangle, ground);
    if (height == 0) continue;
    const Vec3d middle = middle_in_input(geometry, triangle);
    const size_t post =
        std::lround((middle.y - grid.y0) / grid.dy) * grid.columns + std::lround((middle.x - grid.x0) / grid.dx);
    const double share = std::abs(area_vector(geometry, triangle).z) / (grid.dx * grid.dy);
    town.built_share.heights[post] += share;
    town.built_volume.heights[post] += share * height;
    town.settled_share.heights[post] = 1;
  }
  blur_town_grid(town.built_share, kTownBlurCells);
  blur_town_grid(town.built_volume, kTownBlurCells);
  blur_town_grid(town.settled_share, kSettledBlurCells);
  return town;
}

}  // namespace rfsim
