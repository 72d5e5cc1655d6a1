#include "sim/plan/plan.hpp"

#include <algorithm>
#include <cmath>

#include "sim/physics/buildings.hpp"
#include "sim/physics/medium.hpp"
#include "sim/plan/memory.hpp"

namespace rfsim {
namespace {

/// The most rays for each trace of a scene that names none.
uint64_t cap_on_rays(const Machine& machine, size_t traces) {
  // For a whole job of up to eight traces: some fifteen seconds on two cores, or one on a recent GPU.
  const double job_rays = machine.is_cpu ? 16e6 : 500e6;
  constexpr double kMostSharing = 8;
  // With fewer, a site does not know its own streets.
  const double fewest = machine.is_cpu ? 2e6 : 28e6;
  // A larger network gets more in all, by the root of its size.
  const auto count = static_cast<double>(traces);
  const double share = 1 / std::min(count, std::sqrt(kMostSharing * count));
  return static_cast<uint64_t>(std::max(job_rays * share, fewest));
}

std::optional<double> target_of(const SolverSettings& solver, const MapPlan& map) {
  // Beyond its focus a site never meets a target, and the short stages that could stop early cost half as much again.
  const auto has_focus = [](const SitePlan& plan) { return plan.site.focus_m > 0; };
  if (solver.target_error_db || solver.rays || std::ranges::any_of(map.sites, has_focus)) return solver.target_error_db;
  return kUsualTargetDb;
}

double farthest_corner_m(const MapGrid& grid, Vec3d from) {
  const auto farther = [&](double low, uint32_t cells, double own) {
    return std::max(own - low, low + cells * grid.cell_m - own);
  };
  return std::hypot(farther(grid.corner_x, grid.columns, from.x), farther(grid.corner_y, grid.rows, from.y),
                    grid.height_m - from.z);
}

/// Rays through lossless air have faster kernels.
bool gas_shows(const Atmosphere& air, const MapGrid& grid, const Site& site) {
  constexpr double kFaintDb = 0.05;
  return air.gas && gas_db_per_km(air, site.frequency_hz) * farthest_corner_m(grid, site.position) / 1e3 > kFaintDb;
}

}  // namespace

MapPlan MapPlan::over(const MapGrid& other) const {
  MapPlan moved = *this;
  moved.grid = other;
  for (SitePlan& plan : moved.sites) plan.window = {0, 0, other.columns, other.rows};
  return moved;
}

double MapPlan::traced_share() const {
  double cells = 0;
  for (const SitePlan& plan : sites) cells += static_cast<double>(plan.window.cells());
  return cells / static_cast<double>(sites.size() * grid.cells());
}

PathPlan plan_paths(const SolverSettings& solver) {
  const uint64_t rays = solver.rays.value_or(10'000'000);
  // There may be thousands of receivers, so each gets a thousandth of the transmitter's rays: enough for the walls
  // nearby at least, and at most what keeps a batch's discoveries in memory.
  return {rays, solver.receiver_rays.value_or(static_cast<uint32_t>(std::clamp<uint64_t>(rays / 1000, 4096, 65536)))};
}

Plan make_plan(const Scene& scene, const Machine& machine) {
  Plan plan{scene, plan_paths(scene.solver), {}, {}};
  if (!scene.map) return plan;
  MapPlan& map = plan.map.emplace();
  map.grid = *scene.map;
  map.keeps_layers = keeps_layers(scene, machine.host_bytes);
  for (Site& site : traces_of(scene)) map.sites.push_back({std::move(site), {0, 0, map.grid.columns, map.grid.rows}});
  map.rays = scene.solver.rays.value_or(cap_on_rays(machine, map.sites.size()));
  plan.heights_m = scene.map_options.more_heights_m;
  plan.heights_m.insert(plan.heights_m.begin(), map.grid.height_m);
  return plan;
}

TracePlan plan_trace(const Scene& scene, const MapPlan& map, std::span<const SitePlan> sites, bool has_bodies) {
  const MapGrid grid = part_of(map.grid, sites.front().window);
  // Only guided rays keep the directions in which they left.
  const Sampling sampling = sites.front().site.shared ? Sampling::learned : scene.solver.sampling;
  const std::optional<double> target = target_of(scene.solver, map);
  const Atmosphere& air = scene.atmosphere;
  const bool has_gas =
      std::ranges::any_of(sites, [&](const SitePlan& plan) { return gas_shows(air, grid, plan.site); });
  const bool has_layers =
      std::ranges::any_of(scene.materials, [](const Material& each) { return !each.layers.empty(); });
  const bool is_general = scene.terrain || scene.vegetation.mesh || has_gas || air.rain_mm_h > 0 ||
                          air.clutter_db_per_m > 0 || scene.map_delay_spread || has_facades(scene) || has_layers ||
                          clutter_of(scene) != Clutter::none;
  return {.grid = grid,
          .sampling = sampling,
          .target_error_db = target,
          .schedule = RaySchedule({.rays = map.rays,
                                   .cells = grid.cells(),
                                   .guides_specular = sampling == Sampling::learned,
                                   .has_target = target.has_value(),
                                   .has_delays = scene.map_delay_spread}),
          .has_gas = has_gas,
          .has_general_edge_rays = is_general,
          .has_general_source_rays =
              is_general || has_bodies || walls_are_free(scene.solver) || mirrors_are_free(scene.solver)};
}

bool launches_rays(const Scene& scene) {
  const SolverSettings& solver = scene.solver;
  return solver.depth() > 0 &&
         (solver.reflection || solver.transmission || solver.diffraction || has_diffuse_rays(scene));
}

MapGrid part_of(MapGrid grid, CellWindow window) {
  grid.corner_x += window.first_column * grid.cell_m;
  grid.corner_y += window.first_row * grid.cell_m;
  grid.columns = window.columns;
  grid.rows = window.rows;
  return grid;
}

}  // namespace rfsim
