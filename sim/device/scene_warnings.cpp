#include "sim/device/scene_warnings.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "sim/device/placement.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {
namespace {

void warn_of_expectation(const Scene& scene, World& world, const std::set<double>& frequencies, Warnings& warnings) {
  constexpr double kLowestCheckedHz = 0.4e9, kHighestCheckedHz = 6e9;
  if (*frequencies.begin() < kLowestCheckedHz || *frequencies.rbegin() > kHighestCheckedHz) {
    warnings.add(
        "expected_level_unchecked", {},
        "the expected level is not known to hold below 0.4 GHz or above 6 GHz; compare it with 'prediction: traced'");
  }
  if (scene.terrain || world.geometry().triangles.empty() || flat_ground_level(world.fixed_geometry())) return;
  warnings.add(
      "ground_unknown", {},
      fmt::format("the scene has neither a terrain nor a flat ground, so the expected level {}",
                  has_facades(scene) ? "takes heights from the geometry's lowest point" : "is the traced one"));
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
  for (const Transmitter& transmitter : scene.transmitters) {
    const Vec3d position = world.to_local(transmitter.position);
    const auto warn = [&](const char* kind, const char* problem) {
      warnings.add(kind, transmitter.where, fmt::format("transmitter '{}' {}", transmitter.name, problem));
    };
    if (lies_on_a_wall(world, position)) {
      warn("device_on_surface",
           "lies on a surface, and is taken to be just off it, on the side with open sky if there is one");
    } else if (world.is_covered(position) && (!is_indoor(scene) || position.z < world.geometry().bounds.min.z)) {
      warn("transmitter_covered", position.z < world.geometry().bounds.min.z
                                      ? "is underground: all geometry lies above it"
                                      : "is inside a building or under a roof");
    }
  }
  if (scene.prediction == Prediction::expected) warn_of_expectation(scene, world, frequencies, warnings);
  return warnings;
}

}  // namespace rfsim
