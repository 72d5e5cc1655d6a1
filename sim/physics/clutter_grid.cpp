#include "sim/physics/clutter_grid.hpp"

#include "geometry/parallel.hpp"
#include "sim/physics/medium.hpp"
#include "sim/physics/plan_raster.hpp"
#include "sim/scene/defaults.hpp"

namespace rfsim {
namespace {

/// The representative heights of suburbs and of forest in ITU-R P.1812 Table 2.
constexpr double kTownM = 10, kForestM = 15;
constexpr double kHighestTownM = 30;
/// A street runs beside a building of at least this height, or through a gap between two.
constexpr double kStreetWallM = 6, kBesideWallM = 12.5, kWidestGapM = 40;

ClutterCell clutter_cell(ClutterKind kind, double ground_z, double dense_m, double top_m, double share = 1) {
  const auto steps = [](double metres) {
    return static_cast<uint8_t>(std::clamp(std::round(metres / ClutterCell::kStepM), 0.0, 255.0));
  };
  return {static_cast<float>(ground_z), steps(dense_m), steps(std::max(top_m, dense_m)),
          static_cast<uint8_t>(std::lround(share * ClutterCell::kFullShare)), kind};
}

ClutterGrid clutter_grid_of(const PlanRaster& raster, std::vector<ClutterCell> cells) {
  constexpr uint32_t kBits = ClutterView::kBlockBits;
  ClutterGrid grid{{.x0 = static_cast<float>(raster.x0),
                    .y0 = static_cast<float>(raster.y0),
                    .cells_per_m = static_cast<float>(1 / raster.cell_m),
                    .columns = raster.columns,
                    .rows = raster.rows},
                   std::move(cells),
                   {}};
  grid.block_tops.assign(size_t{grid.view.block_columns()} * ((raster.rows >> kBits) + 1), -kFar);
  bool says_anything = false;
  for (size_t row = 0; row < raster.rows; ++row) {
    for (size_t column = 0; column < raster.columns; ++column) {
      const ClutterCell cell = grid.cells[row * raster.columns + column];
      says_anything = says_anything || cell.kind != ClutterKind::unknown;
      float& top = grid.block_tops[(row >> kBits) * grid.view.block_columns() + (column >> kBits)];
      if (cell.attenuates()) top = std::max(top, cell.top_z());
    }
  }
  grid.view.top_z = std::max(std::ranges::max(grid.block_tops), -1e6F);
  return says_anything ? grid : ClutterGrid{};
}

/// Everything here is in the local frame.
class ClutterLayout {
 public:
  ClutterLayout(const Scene& scene, const PreparedGeometry& geometry, const Terrain& ground, const TownGrids& town)
      : scene_(scene), geometry_(geometry), ground_(ground), town_(town), clutter_(clutter_of(scene)) {
    if (clutter_ == Clutter::none) return;
    for (uint32_t triangle = 0; triangle < geometry.triangles.size(); ++triangle) {
      if (roof_height_m(geometry, triangle, ground) > 0) roofs_.push_back(triangle);
    }
  }

  ClutterGrid lay_out() {
    const Box<double> area = area_with_clutter();
    if (area.empty()) return {};
    // Streets and single trees need small cells.
    const PlanRaster raster(area, 5, roofs_.empty() && !scene_.vegetation.mesh ? 1e6 : 8e6);
    cells_.resize(raster.size());
    if (clutter_ != Clutter::none) {
      streets_ = find_streets(raster);
      parallel_each(
          cells_.size(), [&](size_t cell) { cells_[cell] = unmapped_cell(raster.center(cell), cell); }, 4096);
      if (scene_.ground_cover) draw_ground_cover(raster);
    }
    if (has_woodland(scene_)) draw_woods(raster);
    return clutter_grid_of(raster, std::move(cells_));
  }

 private:
  [[nodiscard]] Vec3d in_input(Vec3d local) const { return local + geometry_.origin; }
  [[nodiscard]] double value_at(const Terrain& grid, Vec3d local) const {
    return grid.height_at(in_input(local).x, in_input(local).y);
  }
  [[nodiscard]] double ground_z(Vec3d local) const { return value_at(ground_, local) - geometry_.origin.z; }

  [[nodiscard]] Box<double> area_with_clutter() const {
    const Vec3d margin{TownGrids::kReachM, TownGrids::kReachM, 0};
    const Box<double> whole{geometry_.bounds.min - margin, geometry_.bounds.max + margin};
    const bool is_assumed_everywhere = clutter_ == Clutter::town || clutter_ == Clutter::leafy;
    if (is_assumed_everywhere || (clutter_ != Clutter::none && scene_.land_cover)) return whole;
    Box<double> area;
    for (const uint32_t triangle : roofs_) {
      for (const Vec3d side : {-margin, margin}) area.add(geometry_.corner(triangle, 0) + side);
    }
    for (const Mesh* mesh : {clutter_ == Clutter::none ? nullptr : scene_.ground_cover.get(),
                             has_woodland(scene_) ? scene_.vegetation.mesh.get() : nullptr}) {
      for (size_t i = 0; mesh != nullptr && i < mesh->vertices.size(); ++i) {
        const Vec3d local = mesh->vertices[i] - geometry_.origin;
        area.add({std::clamp(local.x, whole.min.x, whole.max.x), std::clamp(local.y, whole.min.y, whole.max.y), 0});
      }
    }
    return area;
  }

  [[nodiscard]] PlanRaster::Mask find_streets(const PlanRaster& raster) const {
    PlanRaster::Mask walled(raster.size());
    for (const uint32_t triangle : roofs_) {
      if (roof_height_m(geometry_, triangle, ground_) < kStreetWallM) continue;
      raster.draw(geometry_.corner(triangle, 0), geometry_.corner(triangle, 1), geometry_.corner(triangle, 2),
                  [&](size_t cell) { walled[cell] = 1; });
    }
    // Grown until the gaps close, and shrunk again.
    for (const double by_m : {kWidestGapM / 2, kWidestGapM / 2 - kBesideWallM})
      walled = raster.farther_than(by_m, walled);
    return walled;
  }

  /// It thins out towards the mean height of the roofs.
  [[nodiscard]] ClutterCell built_up_cell(Vec3d center, size_t cell, double dense_m, double share) const {
    constexpr double kLeastBuiltShare = 0.02;
    const double roofs_m =
        value_at(town_.built_volume, center) / std::max(value_at(town_.built_share, center), kLeastBuiltShare);
    const ClutterKind off_street = clutter_ == Clutter::leafy ? ClutterKind::foliage : ClutterKind::town;
    return clutter_cell(streets_[cell] != 0 ? ClutterKind::street : off_street, ground_z(center), dense_m,
                        std::min(roofs_m, kHighestTownM), share);
  }

  /// Nothing beyond the raster.
  [[nodiscard]] std::optional<double> land_cover_m(Vec3d center) const {
    if (!scene_.land_cover) return std::nullopt;
    const Terrain& cover = *scene_.land_cover;
    const double column = std::floor((in_input(center).x - cover.x0) / cover.dx + 0.5);
    const double row = std::floor((in_input(center).y - cover.y0) / cover.dy + 0.5);
    if (column < 0 || row < 0 || column >= cover.columns || row >= cover.rows) return std::nullopt;
    return cover.heights[static_cast<size_t>(row) * cover.columns + static_cast<size_t>(column)];
  }

  /// By the land cover, or else as is usual.
  [[nodiscard]] ClutterCell unmapped_cell(Vec3d center, size_t cell) const {
    if (const std::optional<double> height_m = land_cover_m(center)) {
      if (*height_m == 0) return {.kind = ClutterKind::open};
      if (*height_m < kForestM) return built_up_cell(center, cell, *height_m, 1);
      return clutter_cell(ClutterKind::foliage, ground_z(center), *height_m, *height_m);
    }
    // One building in a field makes no town.
    constexpr double kFewestSettled = 0.08, kFullySettled = 0.2;
    const double settled = (value_at(town_.settled_share, center) - kFewestSettled) / (kFullySettled - kFewestSettled);
    const double share = clutter_ == Clutter::automatic ? std::min(settled, 1.0) : 1;
    return share > 0 ? built_up_cell(center, cell, kTownM, share) : ClutterCell{};
  }

  template <class Visit>
  void draw_mesh(const PlanRaster& raster, const Mesh& mesh, size_t triangle, const Visit& visit) const {
    const auto corner = [&](int i) { return mesh.vertices[mesh.triangles[triangle][i]] - geometry_.origin; };
    raster.draw(corner(0), corner(1), corner(2), visit);
  }

  /// Calls `visit(cell, height)`.
  template <class Visit>
  void draw_cover(const PlanRaster& raster, GroundCover kind, const Visit& visit) const {
    const Mesh& mesh = *scene_.ground_cover;
    for (size_t i = 0; i < mesh.triangles.size(); ++i) {
      if (mesh.materials[i] != static_cast<uint32_t>(kind)) continue;
      draw_mesh(raster, mesh, i, [&](size_t cell) { visit(cell, mesh.vertices[mesh.triangles[i][0]].z); });
    }
  }

  void draw_ground_cover(const PlanRaster& raster) {
    draw_cover(raster, GroundCover::built_up, [&](size_t cell, double /*height_m*/) {
      if (!land_cover_m(raster.center(cell))) cells_[cell] = built_up_cell(raster.center(cell), cell, kTownM, 1);
    });
    draw_cover(raster, GroundCover::leafy, [&](size_t cell, double height_m) {
      cells_[cell] = clutter_cell(ClutterKind::foliage, ground_z(raster.center(cell)), height_m, height_m);
    });
    draw_sea(raster);
    draw_cover(raster, GroundCover::open,
               [&](size_t cell, double /*height_m*/) { cells_[cell] = {.kind = ClutterKind::open}; });
    draw_cover(raster, GroundCover::road, [&](size_t cell, double /*height_m*/) {
      if (cells_[cell].attenuates()) cells_[cell].kind = ClutterKind::street;
    });
    // A tree is drawn into the cells whose centres it covers, so that coarse cells keep the mean density.
    draw_cover(raster, GroundCover::trees, [&](size_t cell, double height_m) {
      cells_[cell] = clutter_cell(ClutterKind::trees, ground_z(raster.center(cell)), height_m, height_m);
    });
  }

  /// An extract cuts a coastline off, so it encloses nothing. The sea is what lies nearer to its seaward side.
  void draw_sea(const PlanRaster& raster) {
    if (std::ranges::count(scene_.ground_cover->materials, static_cast<uint32_t>(GroundCover::sea)) == 0) return;
    const auto distances_to = [&](GroundCover side) {
      PlanRaster::Mask marked(raster.size());
      draw_cover(raster, side, [&](size_t cell, double /*height_m*/) { marked[cell] = 1; });
      // Buildings stand on land.
      for (size_t i = 0; side == GroundCover::shore && i < marked.size(); ++i) marked[i] |= streets_[i];
      return raster.distances_to(marked);
    };
    const std::vector<float> to_sea = distances_to(GroundCover::sea), to_land = distances_to(GroundCover::shore);
    for (size_t cell = 0; cell < cells_.size(); ++cell) {
      if (to_sea[cell] < to_land[cell]) cells_[cell] = {.kind = ClutterKind::open};
    }
  }

  void draw_woods(const PlanRaster& raster) {
    const Mesh& mesh = *scene_.vegetation.mesh;
    for (size_t i = 0; i < mesh.triangles.size(); ++i) {
      if (scene_.vegetation.loss_db_per_m[mesh.materials[i]]) continue;
      const auto corner = [&](int index) { return mesh.vertices[mesh.triangles[i][index]] - geometry_.origin; };
      const Vec3d normal = cross(corner(1) - corner(0), corner(2) - corner(0));
      if (!(normal.z > 0)) continue;
      draw_mesh(raster, mesh, i, [&](size_t cell) {
        const Vec3d center = raster.center(cell);
        const ClutterCell top = clutter_cell(ClutterKind::wood, dot(normal, corner(0) - center) / normal.z, 0, 0);
        if (cells_[cell].kind != ClutterKind::wood || top.base_z > cells_[cell].base_z) cells_[cell] = top;
      });
    }
  }

  const Scene& scene_;
  const PreparedGeometry& geometry_;
  const Terrain& ground_;
  const TownGrids& town_;
  Clutter clutter_;
  std::vector<uint32_t> roofs_;
  PlanRaster::Mask streets_;
  std::vector<ClutterCell> cells_;
};

}  // namespace

ClutterGrid lay_out_clutter(const Scene& scene, const PreparedGeometry& geometry, const Terrain& ground,
                            const TownGrids& town) {
  return ClutterLayout(scene, geometry, ground, town).lay_out();
}

ClutterGrid lay_out_rooms(const PreparedGeometry& geometry) {
  constexpr double kLowestCeilingM = 2;
  std::vector<std::array<Vec3d, 3>> ceilings;
  Box<double> area;
  for (uint32_t i = 0; i < geometry.triangles.size(); ++i) {
    const std::array corners{geometry.corner(i, 0), geometry.corner(i, 1), geometry.corner(i, 2)};
    const double highest_z = std::ranges::max(corners, {}, &Vec3d::z).z;
    if (is_upright(geometry.faces[i].normal) || highest_z < geometry.bounds.min.z + kLowestCeilingM) continue;
    ceilings.push_back(corners);
    for (const Vec3d corner : corners) area.add(corner);
  }
  if (ceilings.empty()) return {};
  // Each cell is a step for a ray, and only the outline of the building has to show.
  const PlanRaster raster(area, 3, 24 * 24);
  std::vector<ClutterCell> cells(raster.size());
  for (const auto& corners : ceilings) {
    const ClutterCell room = clutter_cell(ClutterKind::room, std::ranges::max(corners, {}, &Vec3d::z).z, 0, 0);
    const auto cover = [&](size_t cell) {
      if (cells[cell].kind != ClutterKind::room || room.base_z > cells[cell].base_z) cells[cell] = room;
    };
    // Over any of a cell's points, of nine, so that the furniture reaches the outer walls.
    for (const double x : {-0.5, 0.0, 0.5}) {
      for (const double y : {-0.5, 0.0, 0.5}) {
        const Vec3d shift = Vec3d{x, y, 0} * raster.cell_m;
        raster.draw(corners[0] + shift, corners[1] + shift, corners[2] + shift, cover);
      }
    }
  }
  return clutter_grid_of(raster, std::move(cells));
}

void tune_clutter(const Scene& scene, double frequency_hz, ClutterView& view) {
  const ClutterModel& model = scene.clutter_model;
  const auto scattering = [&](double usual_db) {
    return static_cast<float>(std::pow(10, (usual_db + model.scattering_db) / 10));
  };
  const Clutter clutter = clutter_of(scene);
  if (clutter == Clutter::furnished) {
    view.db_per_m = static_cast<float>(0.1 * model.density);
    view.most_db = 10;
    view.is_furniture = true;
    view.scattering = scattering(0);
    return;
  }
  const double ghz = frequency_hz / 1e9;
  // The exponent is that of Weissberger's model of foliage.
  view.db_per_m = static_cast<float>(0.14 * std::pow(ghz, 0.284) * model.density);
  view.foliage_db_per_m = 2 * view.db_per_m;
  view.trees_db_per_m = static_cast<float>(woodland_db_per_m(frequency_hz) * model.density);
  // The clutter loss of a long path, by ITU-R P.2108-1 equation (4a), which starts at 0.5 GHz.
  const double long_path = std::pow(10, -5 * std::log10(std::max(ghz, 0.5)) - 12.5) + std::pow(10, -16.5);
  view.most_db = static_cast<float>(-2 * std::log10(long_path));
  if (clutter != Clutter::none) view.amid_leaves = static_cast<float>(std::pow(10, -model.absorption_db / 20));
  view.scattering = scattering(-21);
  // Half of what a town takes over its own height.
  view.ground_scattering = scattering(-3) * static_cast<float>(1 - std::pow(10, -view.db_per_m * kTownM / 10));
}

}  // namespace rfsim
