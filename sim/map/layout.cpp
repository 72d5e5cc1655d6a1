#include "sim/map/layout.hpp"

#include <algorithm>

#include "sim/plan/kernel/slices.hpp"

namespace rfsim {
namespace {

/// Of the sheet in which rays count. It bounds a grazing ray's weight, and is thin beside a receiver's height.
constexpr double kHalfThicknessM = 0.25;

/// The terrain's grid lines that cover [low, high] with a margin, and beyond its borders the range's own ends.
std::vector<double> grid_lines(double first, double step, uint32_t count, double low, double high) {
  std::vector<double> lines;
  if (low - step < first) lines.push_back(low - step);
  for (uint32_t i = 0; i < count; ++i) {
    const double line = first + i * step;
    if (line >= low - 2 * step && line <= high + 2 * step) lines.push_back(line);
  }
  if (high + step > first + (count - 1) * step) lines.push_back(high + step);
  std::sort(lines.begin(), lines.end());
  if (lines.empty() || lines.front() >= low) lines.insert(lines.begin(), low - step);
  if (lines.back() <= high) lines.push_back(high + step);
  return lines;
}

Mesh raised_terrain(const Terrain& terrain, const MapGrid& grid, double lift) {
  const std::vector<double> xs =
      grid_lines(terrain.x0, terrain.dx, terrain.columns, grid.corner_x, grid.corner_x + grid.columns * grid.cell_m);
  const std::vector<double> ys =
      grid_lines(terrain.y0, terrain.dy, terrain.rows, grid.corner_y, grid.corner_y + grid.rows * grid.cell_m);
  Terrain posts;
  posts.columns = static_cast<uint32_t>(xs.size());
  posts.rows = static_cast<uint32_t>(ys.size());
  posts.heights.resize(xs.size() * ys.size());
  Mesh mesh = posts.to_mesh(0);
  for (size_t post = 0; post < mesh.vertices.size(); ++post) {
    const double x = xs[post % xs.size()], y = ys[post / xs.size()];
    mesh.vertices[post] = {x, y, terrain.height_at(x, y) + lift};
  }
  return mesh;
}

}  // namespace

PlacedSurface::PlacedSurface(const Scene& scene, const MapGrid& grid, const World& world, Uploads& uploads) {
  const PreparedGeometry& geometry = world.geometry();
  // A map laid exactly on a floor or a roof is meant to be above it.
  const double height = grid.height_m + 2 * geometry.tolerance();
  const Vec3d corner = world.to_local({grid.corner_x, grid.corner_y, height});
  view_.corner_x = static_cast<float>(corner.x);
  view_.corner_y = static_cast<float>(corner.y);
  view_.cell_m = static_cast<float>(grid.cell_m);
  view_.cells_per_m = static_cast<float>(1 / grid.cell_m);
  const double reach =
      std::max({std::abs(corner.x), std::abs(corner.y), grid.columns * grid.cell_m, grid.rows * grid.cell_m});
  view_.core =
      static_cast<float>(std::max(1 - std::max<double>(geometry.tolerance(), reach * 0x1p-20) / grid.cell_m, 0.9));
  view_.columns = grid.columns;
  view_.rows = grid.rows;
  view_.z = static_cast<float>(corner.z);
  // The thickness must not reach into the ground.
  const double above_ground = corner.z - geometry.bounds.min.z;
  const double half = above_ground > 0 ? std::min(kHalfThicknessM, above_ground) : kHalfThicknessM;
  view_.half_thickness = static_cast<float>(half);
  bounds_ = {corner - Vec3d{0, 0, half}, corner + Vec3d{grid.columns * grid.cell_m, grid.rows * grid.cell_m, half}};
  if (!scene.terrain) return;

  const Mesh mesh = raised_terrain(*scene.terrain, grid, height);
  const Box<double> box = mesh.bounds();
  bounds_.min.z = box.min.z - geometry.origin.z - half;
  bounds_.max.z = box.max.z - geometry.origin.z + half;
  view_.z = static_cast<float>(bounds_.max.z + 1);
  world.backend().with_threads([&] { terrain_ = build_bvh(mesh, geometry.origin); });
  view_.terrain = uploads.share(terrain_);
}

PlacedSurface PlacedSurface::part(const CellWindow& window) const {
  PlacedSurface part;
  part.view_ = view_;
  part.bounds_ = bounds_;
  if (window.cells() == view_.cells()) return part;
  const double cell_m = bounds_.size().x / view_.columns;
  const Vec3d corner = bounds_.min + Vec3d{window.first_column * cell_m, window.first_row * cell_m, 0};
  part.bounds_ = {corner, {corner.x + window.columns * cell_m, corner.y + window.rows * cell_m, bounds_.max.z}};
  part.view_.corner_x = static_cast<float>(corner.x);
  part.view_.corner_y = static_cast<float>(corner.y);
  part.view_.columns = window.columns;
  part.view_.rows = window.rows;
  return part;
}

// The points of a cell grow with its rays, so that their noise falls with that of the rays and their time stays a small
// part. A point over roofs costs several times a direct one, and a smooth or shadowed cell needs fewest.
PointPlan::PointPlan(uint64_t rays, uint64_t cells) {
  const uint64_t rays_per_cell = rays / cells;
  const auto points = [&](uint64_t rays_per_point, uint64_t most) {
    return static_cast<uint32_t>(std::clamp<uint64_t>(rays_per_cell / rays_per_point, 1, most));
  };
  direct = {kLeastRounds, points(128, 64)};
  direct_in_shadow = {points(64, kLeastRounds), points(512, 64)};
  rough_roof = {kLeastRounds, points(512, 32)};
  smooth_roof = {std::max(points(64, kLeastRounds), 2U), points(2048, 8)};
  street_points = kLeastRounds * points(768, 128);
}

}  // namespace rfsim
