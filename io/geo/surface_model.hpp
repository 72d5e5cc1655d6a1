#pragma once

#include "io/geo/extrude.hpp"

namespace rfsim {

struct SurfaceSettings {
  double lowest_m = 2.5;  ///< What is lower is cars, hedges or noise.
  bool buildings = true, woods = true;
  bool all_woods = false;  ///< Otherwise what is smooth is a roof, and what is rough is trees.
};

/// Footprints with flat roofs in steps, and woods, for what a surface model has above the ground. The grid holds levels
/// in the scene, or NaN.
FeatureSet features_of_surface(const Terrain& surface, const GroundHeight& ground, const SurfaceSettings& settings,
                               const Location& where);

}  // namespace rfsim
