#include "sim/device/scene_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <utility>

#include "sim/device/placement.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {
namespace {

void warn_of_frequencies(const std::set<double>& frequencies, Warnings& warnings) {
  constexpr double kLowestCheckedHz = 0.4e9, kHighestCheckedHz = 30e9;
  if (*frequencies.begin() < kLowestCheckedHz || *frequencies.rbegin() > kHighestCheckedHz) {
    warnings.add(
        "expected_level_unchecked", {},
        "the expected level is not known to hold below 0.4 GHz or above 30 GHz; compare it with 'prediction: traced'");
  }
}

void warn_of_unknown_ground(const Scene& scene, const World& world, Warnings& warnings) {
  const bool expects = scene.prediction == Prediction::expected;
  const bool has_outdoor_clutter = scene.clutter != Clutter::none && scene.clutter != Clutter::furnished;
  if (!(expects || has_outdoor_clutter) || scene.terrain || world.geometry().triangles.empty() ||
      flat_ground_level(world.fixed_geometry()))
    return;
  const char* without_facades = expects ? "the expected level is the traced one, with no clutter" : "it has no clutter";
  warnings.add(
      "ground_unknown", {},
      fmt::format("the scene has neither a terrain nor a flat ground, so {}",
                  has_facades(scene) ? "heights are taken from the geometry's lowest point" : without_facades));
}

/// What is likely wrong with a transmitter's position. Both are null if nothing is.
struct Slip {
  const char *kind = nullptr, *problem = nullptr;
};

Slip slip_at(const Scene& scene, World& world, Vec3d position) {
  if (lies_on_a_wall(world, position)) {
    return {"device_on_surface",
            "lies on a surface, and is taken to be just off it, on the side with open sky if there is one"};
  }
  if (!world.is_covered(position)) return {};
  if (position.z < world.geometry().bounds.min.z)
    return {"transmitter_covered", "is underground: all geometry lies above it"};
  return is_indoor(scene) ? Slip{} : Slip{"transmitter_covered", "is inside a building or under a roof"};
}

}  // namespace

Warnings scene_warnings(const Scene& scene, World& world) {
  Warnings warnings;
  std::set<double> frequencies;
  for (const Transmitter& transmitter : scene.transmitters) frequencies.insert(transmitter.frequency_hz);
  for (const uint32_t material : world.geometry().materials_in_use) {
    if (material >= scene.materials.size())
      throw InputError("a triangle names a material that the scene does not have");
    if (scene.materials[material].may_extrapolate) continue;
    for (const double frequency : frequencies) {
      if (const auto warning = range_warning(scene.materials[material], frequency)) {
        warnings.add("material_extrapolated", {}, *warning);
        break;
      }
    }
  }
  std::optional<Vec3d> last_position;
  Slip slip;
  for (const Transmitter& transmitter : scene.transmitters) {
    // The sectors of a mast follow each other, and telling takes several rays.
    if (std::exchange(last_position, transmitter.position) != transmitter.position)
      slip = slip_at(scene, world, world.to_local(transmitter.position));
    if (slip.kind != nullptr)
      warnings.add(slip.kind, transmitter.where, fmt::format("transmitter '{}' {}", transmitter.name, slip.problem));
  }
  if (scene.prediction == Prediction::expected) warn_of_frequencies(frequencies, warnings);
  warn_of_unknown_ground(scene, world, warnings);
  return warnings;
}

}  // namespace rfsim
