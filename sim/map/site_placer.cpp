#include "sim/map/site_placer.hpp"

#include <algorithm>

#include "sim/device/placement.hpp"
#include "sim/map/aim.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/physics/antenna.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/material.hpp"

namespace rfsim {

const SitePlacer::Band& SitePlacer::band(double frequency_hz) {
  if (!bands_.contains(frequency_hz)) {
    bands_[frequency_hz] = {uploads_.copy(make_slabs<float>(scene_, frequency_hz)),
                            world_.medium(scene_, frequency_hz, uploads_, plan_.has_gas)};
  }
  return bands_[frequency_hz];
}

bool is_horizon_worth_finding(uint64_t rays, size_t triangles) {
  // With fewer rays, the pass over all triangles and its wait take longer than the rays that it would save.
  constexpr uint64_t kRaysPerTriangle = 64, kFewestRays = 1'000'000;
  return rays >= std::max<uint64_t>(kRaysPerTriangle * triangles, kFewestRays);
}

std::vector<float> SitePlacer::find_horizon(Vec3d position) {
  const size_t triangles = world_.geometry().triangles.size();
  if (!is_horizon_worth_finding(plan_.schedule.rays, triangles)) return {};
  Buffer<float> horizon(world_.backend(), kHorizonSectors);
  horizon.fill_bytes(0);
  world_.run(MapPass{HorizonPass{world_.exact(), position, 4 * world_.geometry().tolerance(), horizon.data()}},
             {triangles});
  return horizon.to_vector(kHorizonSectors);
}

SiteView SitePlacer::place(const Site& site) {
  const Vec3d position = place_for_map(scene_.transmitters[site.transmitters.front()], world_);
  const SolverSettings& solver = scene_.solver;
  SiteView view{};
  view.position = position.as<float>();
  view.wavelength_m = static_cast<float>(kSpeedOfLight / site.frequency_hz);
  view.slabs = band(site.frequency_hz).slabs;
  view.medium = band(site.frequency_hz).medium;
  Box<double> target = surface_.bounds();
  if (const Vec3d around{site.focus_m, site.focus_m, 0}; site.focus_m > 0) {
    const Vec3d low = position - around, high = position + around;
    const Box<double> focus{{std::max(low.x, target.min.x), std::max(low.y, target.min.y), target.min.z},
                            {std::min(high.x, target.max.x), std::min(high.y, target.max.y), target.max.z}};
    if (focus.min.x < focus.max.x && focus.min.y < focus.max.y) target = focus;
  }
  view.aim = uploads_.copy(plan_.sampling != Sampling::uniform ? aim_at_map(position, target) : uniform_aim());
  const bool guides = plan_.sampling == Sampling::learned ||
                      (plan_.sampling == Sampling::aimed && (solver.diffraction || has_diffuse_rays(scene_)));
  view.guided_aim = guides ? uploads_.copy(aim_at_walls(position, target, world_.geometry().bounds)) : view.aim;
  view.horizon = uploads_.copy(find_horizon(position));
  view.key = static_cast<uint32_t>(subkey64(scramble64(solver.seed), site.key));
  view.focus_m = static_cast<float>(site.focus_m);
  view.indoors = world_.is_covered(position);
  view.in_building = view.indoors && world_.is_in_building(scene_, position);
  view.lacks_direct = !solver.direct;
  view.over_roof = solver.over_roof && solver.depth() > 0 && !view.indoors;
  return view;
}

Source SitePlacer::mount(const SiteView& site, const Antenna& antenna) {
  Source source{};
  source.site = site;
  source.antenna = antenna_model(antenna, uploads_.copy(antenna_table(antenna)));
  return source;
}

}  // namespace rfsim
