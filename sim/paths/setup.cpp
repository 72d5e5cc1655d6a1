#include "sim/paths/setup.hpp"

#include <algorithm>

#include "sim/physics/buildings.hpp"
#include "sim/physics/material.hpp"

namespace rfsim {

PathSetup::PathSetup(const Scene& scene, World& world)
    : scene_(scene), world_(world), lasting_(world.backend()), tuned_(world.backend()) {
  const PreparedGeometry& geometry = world.geometry();
  const SolverSettings& settings = scene.solver;
  view_.bvh = world.bvh();
  view_.exact = world.exact();
  view_.max_depth = settings.depth();
  view_.transmission = settings.transmission;
  view_.walls_are_free = world.walls(settings).are_free;
  view_.has_facades = has_facades(scene);
  view_.streets = street_mechanisms(scene);
  if (settings.depth() == 0 || geometry.triangles.empty()) return;

  view_.extent_m = std::max(length(geometry.bounds.min), length(geometry.bounds.max));
  if (view_.streets.canopy_scatters || view_.streets.furniture_scatters) view_.clutter = world.clutter(scene);
  if (view_.clutter.cells == nullptr) view_.streets.drop_scatterers();
  if (settings.reflection) view_.surface_apertures = world.apertures(FaceGroups::surfaces);
  if (settings.diffraction) view_.edges = world.edges();
  view_.bodies = world.bodies(scene);
  if (settings.over_roof) {
    view_.ridges = world.ridges(scene);
    view_.wedges = world.wedges(scene);
  }
  const auto rough = [&](uint32_t material) { return is_rough(scene.materials[material], scene); };
  if (settings.scattering && std::ranges::any_of(geometry.materials_in_use, rough)) add_rough_patches();
}

void PathSetup::add_rough_patches() {
  const PreparedGeometry& geometry = world_.geometry();
  std::vector<uint32_t> surfaces(geometry.patches);
  for (size_t triangle = 0; triangle < geometry.triangles.size(); ++triangle)
    surfaces[geometry.patch_of[triangle]] = geometry.surface_of[triangle];
  view_.patch_of = lasting_.share(geometry.patch_of);
  view_.patch_surfaces = lasting_.copy(surfaces);
  view_.patch_apertures = world_.apertures(FaceGroups::patches);
}

void PathSetup::tune(double frequency_hz) {
  tuned_ = Uploads(world_.backend());
  view_.wavenumber = 2 * kPi<double> * frequency_hz / kSpeedOfLight;
  ray_slabs_ = tuned_.copy(make_slabs<float>(scene_, frequency_hz));
  view_.facades = world_.facades(ray_slabs_);
}

}  // namespace rfsim
