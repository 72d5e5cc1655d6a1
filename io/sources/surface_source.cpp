#include <algorithm>

#include "io/geo/surface_model.hpp"
#include "io/sources/geometry_file.hpp"
#include "io/sources/terrain_file.hpp"

namespace rfsim {
namespace {

class SurfaceSource final : public GeometryFile {
 public:
  explicit SurfaceSource(const FileItem& source) : source_(source) {
    allow_file_keys(
        source.item,
        {"crs", "center", "size", "cell", "height_unit", "above_ground", "min_height", "buildings", "woods"},
        "a surface model");
    geographic_bounds = terrain_geographic_bounds(source.item);
    needs_ground = !source.is_vegetation;
  }

  PlacedItem place(Landscape& land) override {
    Node& item = source_.item;
    SurfaceSettings settings{.all_woods = source_.is_vegetation};
    item.read("min_height", settings.lowest_m, {Unit::metres, 0.1, 1000});
    item.read("buildings", settings.buildings);
    item.read("woods", settings.woods);
    Warnings warnings;
    Terrain surface = read_raster(item, RasterValues::surface, {}, land, warnings).grid;
    const GroundHeight ground = ground_of(land, 0);
    bool above_ground = is_above_ground(surface, land);
    item.read("above_ground", above_ground);
    item.set("above_ground", above_ground);
    for (size_t post = 0; above_ground && post < surface.heights.size(); ++post)
      surface.heights[post] += ground_at_post(surface, post, land);
    const Location where{source_.file.string()};
    const FeatureSet features = features_of_surface(surface, ground, settings, where);
    if (features.features.empty())
      item.at("file").fail("nothing in it stands above the ground; a raster of the ground goes under 'terrain:'");
    Extrusion built = extrude(features, {}, ground, where);
    built.solid.mark_as_town();
    PlacedItem placed = placed_extrusion(std::move(built), warnings);
    placed.subject = plan_bounds(surface);
    placed.is_map_data = true;
    return placed;
  }

 private:
  static double ground_at_post(const Terrain& grid, size_t post, const Landscape& land) {
    const size_t row = post / grid.columns, column = post % grid.columns;
    return land.ground_at(grid.x0 + static_cast<double>(column) * grid.dx,
                          grid.y0 + static_cast<double>(row) * grid.dy);
  }

  /// Streets and fields show what the raster counts from: there it is either the ground or zero.
  [[nodiscard]] bool is_above_ground(const Terrain& surface, const Landscape& land) const {
    constexpr double kLevelM = 1.5;
    size_t posts = 0, at_ground = 0, at_zero = 0;
    for (size_t post = 0; post < surface.heights.size(); ++post) {
      const double height = surface.heights[post];
      posts += std::isnan(height) ? 0 : 1;
      at_ground += std::abs(height - ground_at_post(surface, post, land)) < kLevelM ? 1 : 0;
      at_zero += std::abs(height) < kLevelM ? 1 : 0;
    }
    if (20 * std::max(at_ground, at_zero) < posts && !source_.item.has("above_ground")) {
      source_.item.at("file").fail(
          "hardly any of it is level with the ground, or at zero. A surface model needs a 'terrain:' with the same "
          "heights "
          "under it; 'above_ground:' says what it counts from; and a raster of the ground goes under 'terrain:'");
    }
    return at_zero > at_ground;
  }

  FileItem source_;
};

}  // namespace

std::unique_ptr<GeometryFile> open_surface_model(const FileItem& source) {
  return std::make_unique<SurfaceSource>(source);
}

}  // namespace rfsim
