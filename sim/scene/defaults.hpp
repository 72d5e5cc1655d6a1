#pragma once
// What rfsim chooses where a scene leaves the choice to it. `with_defaults` makes those choices that look at the mesh.

#include "rfsim/scene.hpp"

namespace rfsim {

bool is_facade(const Material& material, const Buildings& buildings);
bool has_facades(const Scene& scene);

Prediction prediction_of(const Scene& scene);
bool is_indoor(const Scene& scene);
/// `automatic` is left only for outdoor jobs.
Clutter clutter_of(const Scene& scene);
/// Whether some of the vegetation has no loss of its own.
bool has_woodland(const Scene& scene);

/// A run warns if its depth leaves out this share of the power that it finds, which is 1 dB.
inline constexpr double kNotableBeyondDepth = 0.259;

/// Whether transmissions cost no depth. The scene has its defaults.
inline bool walls_are_free(const SolverSettings& solver) {
  return solver.through_walls == true && solver.depth() == kUsualDepth && solver.transmission;
}

/// Whether reflections go on beyond the depth. The scene has its defaults.
inline bool mirrors_are_free(const SolverSettings& solver) {
  return solver.more_reflections == true && solver.depth() == kUsualDepth && solver.reflection;
}

}  // namespace rfsim
