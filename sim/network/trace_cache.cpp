#include "sim/network/trace_cache.hpp"

#include <algorithm>
#include <tuple>
#include <utility>

#include "sim/physics/antenna.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

// These name every member by binding, so that a new one cannot be forgotten.

auto traced_members(const Material& material) {
  const auto& [name, itu_name, permittivity, conductivity, thickness, scattering, crossed, lobe, exponent, back,
               forward, role, automatic, loss, may_extrapolate] = material;
  return std::tie(itu_name, permittivity, conductivity, thickness, scattering, crossed, lobe, exponent, back, forward,
                  role, automatic, loss);
}

auto traced_members(const SolverSettings& solver) {
  const auto& [rays, depth, seed, reflection, transmission, scattering, diffraction, over_roof, sampling, smoothing,
               target, floor, paths, receiver_rays, automatic_depth, automatic_rays, shared, direct, pruning] = solver;
  return std::tie(rays, depth, seed, reflection, transmission, scattering, diffraction, over_roof, sampling, smoothing,
                  target, floor, automatic_depth, automatic_rays, direct);
}

auto traced_members(const Atmosphere& air) {
  const auto& [gas, temperature, pressure, vapour, rain, clutter] = air;
  return std::tie(gas, temperature, pressure, vapour, rain, clutter);
}

auto traced_members(const MapGrid& grid) {
  const auto& [x, y, cell, columns, rows, height] = grid;
  return std::tie(x, y, cell, columns, rows, height);
}

bool traces_alike(const Scene& a, const Scene& b) {
  const auto alike = [](const auto& one, const auto& other) { return traced_members(one) == traced_members(other); };
  const auto plain = [](const Scene& scene) {
    return std::tuple(scene.mesh, scene.terrain, scene.land_cover, scene.vegetation.mesh,
                      scene.vegetation.loss_db_per_m, scene.vegetation.saturates, scene.map_delay_spread,
                      scene.map_options.more_heights_m, scene.buildings.model, scene.buildings.entry,
                      scene.earth ? scene.earth->k : 0, scene.prediction, scene.blend.median_weight,
                      scene.blend.pattern_depth_db, scene.launch.block, scene.launch.grid, scene.launch.batch);
  };
  return plain(a) == plain(b) && stand_alike(a, b) && alike(a.solver, b.solver) && alike(a.atmosphere, b.atmosphere) &&
         alike(*a.map, *b.map) && std::ranges::equal(a.materials, b.materials, alike);
}

}  // namespace

void TraceCache::begin(Scene scene, uint64_t rays, size_t most_bytes) {
  scene.solver.rays = rays;
  earlier_ = std::exchange(kept_, {});
  if (!scene_ || !traces_alike(*scene_, scene)) earlier_.clear();
  scene_ = std::move(scene);
  scene_->receivers = {};
  room_ = most_bytes;
}

std::vector<double> TraceCache::key_of(size_t height, const SitePlan& plan) const {
  const Site& site = plan.site;
  std::vector<double> key{site.position.x,        site.position.y, site.position.z,
                          site.frequency_hz,      site.focus_m,    static_cast<double>(height),
                          site.shared ? 1.0 : 0.0};
  for (const uint32_t number :
       {site.key, plan.window.first_column, plan.window.first_row, plan.window.columns, plan.window.rows})
    key.push_back(number);
  const std::vector<double> own =
      antenna_numbers(site.shared ? site.shared->antenna() : scene_->transmitters[site.transmitters.front()].antenna);
  key.insert(key.end(), own.begin(), own.end());
  return key;
}

std::shared_ptr<const GainGrid> TraceCache::grid_of(const SitePlan& plan) const {
  return plan.site.shared ? nullptr : scene_->transmitters[plan.site.transmitters.front()].antenna.grid;
}

const MapWindow* TraceCache::find(size_t height, const SitePlan& plan) const {
  const std::shared_ptr<const GainGrid> grid = grid_of(plan);
  for (auto [at, end] = earlier_.equal_range(key_of(height, plan)); at != end; ++at) {
    const std::shared_ptr<const GainGrid>& known = at->second.grid;
    if (known == grid || (known && grid && known->rows == grid->rows && known->gain_dbi == grid->gain_dbi))
      return &at->second.trace;
  }
  return nullptr;
}

void TraceCache::keep(size_t height, const SitePlan& plan, const MapWindow& trace) {
  constexpr size_t kLayerBytes = 21;
  const size_t bytes = trace.cells.cells() * kLayerBytes + trace.departures.size() * sizeof(CellDepartures) +
                       trace.expectations.size() * sizeof(Expectation);
  if (bytes > room_) return;
  room_ -= bytes;
  kept_.emplace(key_of(height, plan), Entry{grid_of(plan), trace});
}

}  // namespace rfsim
