#include "sim/physics/buildings.hpp"

#include <algorithm>
#include <cmath>

#include "sim/scene/objects.hpp"

namespace rfsim {

namespace {

bool is_weathered(const Material& material, const Buildings& buildings) {
  return material.role == MaterialRole::terrain || is_facade(material, buildings);
}

}  // namespace

StreetMechanisms street_mechanisms(const Scene& scene) {
  const SolverSettings& solver = scene.solver;
  if (solver.depth() == 0 || !has_triangles(scene)) return {};
  StreetMechanisms streets;
  if (has_facades(scene) && solver.depth() > 1) {
    streets = {.mirrors = solver.over_roof && solver.reflection,
               .scatters = solver.over_roof && solver.scattering,
               .scatters_twice = solver.scattering,
               .enters = solver.over_roof && solver.transmission,
               .fewest_bends = solver.diffraction ? 2U : 1U};
  }
  if (const Clutter clutter = clutter_of(scene); clutter == Clutter::furnished) {
    streets.furniture_scatters = solver.scattering;
    if (solver.transmission) streets.walls_before_furniture = (walls_are_free(solver) ? kMaxDepth : solver.depth()) - 1;
  } else {
    streets.canopy_scatters = solver.scattering && solver.over_roof && solver.depth() > 1 &&
                              (clutter != Clutter::none || has_woodland(scene));
    streets.canopy_enters = streets.canopy_scatters && streets.enters && solver.depth() > 2;
  }
  return streets;
}

bool is_rough(const Material& material, const Scene& scene) {
  return material.scattering > 0 || (material.automatic_scattering && (is_weathered(material, scene.buildings) ||
                                                                       clutter_of(scene) == Clutter::furnished));
}

bool has_diffuse_rays(const Scene& scene) {
  return scene.solver.scattering &&
         std::ranges::any_of(scene.materials, [&](const Material& each) { return is_rough(each, scene); });
}

double roughness_of(const Material& material, const Scene& scene, double frequency_hz) {
  if (material.scattering > 0 || !is_rough(material, scene)) return material.scattering;
  constexpr double kInFurnishedRoom = 0.2;
  if (!is_weathered(material, scene.buildings)) return kInFurnishedRoom;
  // Sills, frames and furrows grow beside the wavelength. docs/validation.md says where these figures come from.
  constexpr double kAtOneGigahertz = 0.7, kPerDecade = 0.1;
  return std::clamp(kAtOneGigahertz + kPerDecade * std::log10(frequency_hz / 1e9), 0.5, 0.8);
}

// 3GPP TR 38.901 V19.2.0: the materials of Table 7.4.3-1, mixed as in Table 7.4.3-2.
double facade_loss_db(BuildingEntry entry, double frequency_hz) {
  const double ghz = frequency_hz / 1e9;
  const bool efficient = entry == BuildingEntry::efficient;
  const double window_share = efficient ? 0.7 : 0.3;
  const double window_db = efficient ? 25.4 + 0.11 * ghz : 2 + 0.2 * ghz, concrete_db = 5 + 4 * ghz;
  return -10 * std::log10(window_share * std::pow(10, -window_db / 10) +
                          (1 - window_share) * std::pow(10, -concrete_db / 10));
}

// Its Table 7.4.3-2.
double entry_spread_db(BuildingEntry entry) {
  return entry == BuildingEntry::efficient ? 6.5 : 4.4;
}

}  // namespace rfsim
