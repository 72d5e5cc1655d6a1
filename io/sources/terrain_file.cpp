#include "io/sources/terrain_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/text.hpp"
#include "geometry/import/ground.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/projection.hpp"
#include "io/sources/geometry_file.hpp"

namespace rfsim {
namespace {

/// More posts than this are read only when asked for: they make twice as many triangles.
constexpr double kDefaultMostPosts = 1e6;
/// Those of a surface model become outlines.
constexpr double kDefaultMostSurfacePosts = 16e6;

const Node& file_of(const Node& item) {
  return item.at(item.has("terrain") ? "terrain" : "file");
}

const char* subject_of(RasterValues values) {
  return std::array{"terrain", "surface model", "land cover", "population"}[static_cast<size_t>(values)];
}

RasterOutline outline_of(const Node& item) {
  const std::filesystem::path file = file_of(item).file();
  checked_file_size(file, UINT64_MAX);
  return gdal(item.where()).raster_outline(file, read_crs(item));
}

/// The box within the corners, so that a raster which is a little turned against north covers all of it.
Box<double> box_within(const std::array<Vec3d, 4>& corners) {
  std::array x{corners[0].x, corners[1].x, corners[2].x, corners[3].x};
  std::array y{corners[0].y, corners[1].y, corners[2].y, corners[3].y};
  std::sort(x.begin(), x.end());
  std::sort(y.begin(), y.end());
  const int inset = (x[2] - x[1]) * (y[2] - y[1]) > 0.5 * (x[3] - x[0]) * (y[3] - y[0]) ? 1 : 0;
  return {{x[inset], y[inset], 0}, {x[3 - inset], y[3 - inset], 0}};
}

double posts_in(Vec3d size, Vec3d cell) {
  return (size.x / cell.x + 1) * (size.y / cell.y + 1);
}

void check_covers(const Node& item, const Box<double>& raster, const Box<double>& wanted) {
  const Vec3d shared = overlap_of(raster, wanted).size();
  if (shared.x < 0 || shared.y < 0) {
    file_of(item).fail(fmt::format("the raster does not reach the {}: its centre is {:.1f} km from theirs",
                                   item.has("terrain") ? "buildings" : "scene's other parts",
                                   length(raster.center() - wanted.center()) / 1000));
  }
}

/// The grid's extent and spacing, from the item or by default, which is then filled in.
SampledRaster plan_grid(Node& item, RasterValues values, const RasterOutline& outline, const RasterRequest& request,
                        Landscape& land, Warnings& warnings) {
  const Box<double>&wanted = request.wanted, &reach = request.reach;
  const double most_posts = values == RasterValues::surface ? kDefaultMostSurfacePosts : kDefaultMostPosts;
  Box<double> area = box_within(outline.corners);
  Vec3d cell{length(outline.corners[1] - outline.corners[0]) / (outline.columns - 1),
             length(outline.corners[2] - outline.corners[0]) / (outline.rows - 1), 0};
  if (!is_usable_point(area.min) || !is_usable_point(area.max) || !(std::min(cell.x, cell.y) >= 1e-3)) {
    file_of(item).fail(fmt::format("its pixels come out {:g} m wide; check 'crs:'", cell.x));
  }
  const double pixel_m2 = cell.x * cell.y;
  if (!wanted.empty()) check_covers(item, area, wanted);
  if (!wanted.empty() && posts_in(area.size(), cell) > kDefaultMostPosts) {
    const Vec3d margin{1000, 1000, 0};
    area = overlap_of(area, {wanted.min - margin, wanted.max + margin});
  }
  Vec3d size = item.has("size") ? read_size(item.at("size")) : area.size();
  Vec3d center = item.has("center") ? land.place(item.at("center"))
                                    : (item.has("size") && outline.geographic ? Vec3d{} : area.center());
  GroundRoom room{{center - size / 2.0, center + size / 2.0}, box_within(outline.corners)};
  room.most.add(room.usual.min);
  room.most.add(room.usual.max);
  if (!reach.empty()) {
    if (item.has("size")) {
      warnings.add("terrain_extended", item.at("size").where(),
                   fmt::format("devices or the map lie beyond the terrain's size, so {:.0f} x {:.0f} m of it are read",
                               reach.size().x, reach.size().y));
    }
    size = reach.size();
    center = reach.center();
  }
  if (item.has("cell")) {
    cell = read_size(item.at("cell"));
  } else if (posts_in(size, cell) > most_posts) {
    cell = cell * std::sqrt(posts_in(size, cell) / most_posts);
    warnings.add(
        "terrain_coarsened", item.where(),
        fmt::format("the {} is large, and is read at {:.3g} m; 'cell:' sets that, and 'size:' takes a part of it",
                    subject_of(values), cell.x));
  }
  const double columns = std::max(2.0, std::round(size.x / cell.x) + 1),
               rows = std::max(2.0, std::round(size.y / cell.y) + 1);
  if (columns * rows > limits::kTerrainPosts) {
    item.fail(fmt::format("{:.0f} x {:.0f} {} posts are more than the limit of {}", columns, rows, subject_of(values),
                          limits::kTerrainPosts));
  }
  item.set("center", std::vector{center.x, center.y})
      .set("size", std::vector{size.x, size.y})
      .set("cell", std::vector{cell.x, cell.y});
  const Vec3d first = center - size / 2.0, step{size.x / (columns - 1), size.y / (rows - 1), 0};
  const Terrain grid{first.x, first.y, step.x, step.y, static_cast<uint32_t>(columns), static_cast<uint32_t>(rows), {}};
  return {grid, room, pixel_m2};
}

}  // namespace

double water_level_of(const Node& item) {
  return item.has("water_level") ? item.at("water_level").number({Unit::metres, kLowestGroundM, kHighestGroundM})
                                 : -kFar;
}

std::vector<std::string> terrain_keys() {
  return {"crs", "center", "size", "cell", "height_unit", "water_level"};
}

Box<double> terrain_geographic_bounds(const Node& item) {
  Box<double> bounds;
  if (const RasterOutline outline = outline_of(item); outline.geographic) {
    for (const Vec3d corner : outline.corners) bounds.add(corner);
  }
  return bounds;
}

SampledRaster read_raster(Node& item, RasterValues values, const RasterRequest& request, Landscape& land,
                          Warnings& warnings) {
  RasterOutline outline = outline_of(item);
  if (outline.geographic && !land.origin)
    file_of(item).fail("the geometry has no place on Earth; add 'origin: {lat: , lon: }', or 'crs: local' here");
  const LocalFrame frame(land.origin.value_or(GeoOrigin{}));
  for (Vec3d& corner : outline.corners) {
    if (outline.geographic) corner = frame.to_local(corner.y, corner.x);
  }
  SampledRaster raster = plan_grid(item, values, outline, request, land, warnings);
  const double metres_per_unit = values == RasterValues::classes || values == RasterValues::counts
                                     ? 1
                                     : read_height_unit(item, outline.height_unit, warnings);
  gdal(item.where())
      .sample_raster({file_of(item).file(), read_crs(item), outline.geographic ? frame.proj_string() : "", values,
                      metres_per_unit},
                     raster.grid);
  return raster;
}

SampledRaster read_terrain(Node& item, const RasterRequest& request, Landscape& land, Warnings& warnings) {
  SampledRaster raster = read_raster(item, RasterValues::heights, request, land, warnings);
  Terrain& grid = raster.grid;
  const auto gaps =
      static_cast<size_t>(std::ranges::count_if(grid.heights, [](double height) { return std::isnan(height); }));
  if (gaps == grid.heights.size())
    item.at("terrain").fail(
        fmt::format("the raster has no heights between {:g} and {:g} m in this area", kLowestGroundM, kHighestGroundM));
  if (gaps > 0) {
    warnings.add("terrain_gaps", item.where(),
                 fmt::format("{} of the terrain's {} posts have no data, and are filled in from those around them",
                             gaps, grid.heights.size()));
    fill_gaps(grid);
  }
  const double water = water_level_of(item);
  for (double& height : grid.heights) height = std::max(height, water);
  return raster;
}

Model terrain_model(const Terrain& terrain, const Node& item) {
  Model model;
  Mesh& mesh = model.mesh = terrain.to_mesh(model.part_named(""));
  const double water = water_level_of(item);
  for (size_t i = 0; i < mesh.triangles.size(); ++i) {
    if (std::ranges::any_of(mesh.triangles[i], [&](uint32_t corner) { return mesh.vertices[corner].z > water; }))
      continue;
    mesh.materials[i] = model.part_named("water");
  }
  if (model.parts.size() > 1) {
    // Calm sea water near 1 GHz, by ITU-R P.527.
    model.parts[1].permittivity = 70;
    model.parts[1].conductivity = 5;
    model.parts[1].thickness_m = INFINITY;
    model.parts[1].scattering = 0;
  }
  for (Part& part : model.parts) part.role = MaterialRole::terrain;
  return model;
}

}  // namespace rfsim
