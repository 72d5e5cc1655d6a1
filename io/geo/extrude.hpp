#pragma once

#include <functional>

#include "geometry/import/model.hpp"
#include "io/geo/building_tags.hpp"

namespace rfsim {

/// The height of the ground, which may be a terrain.
struct GroundHeight {
  std::function<double(double x, double y)> at;
  double detail_m = 0;  ///< The spacing of a terrain's posts; 0 for flat ground.
};

struct ExtrusionSettings {
  HeightRules heights;
  double default_height_m = 10;  ///< Of buildings and walls.
  double tree_height_m = 15;
  bool walls = false;      ///< Lines become walls.
  bool woods = true;       ///< Areas tagged as woods become vegetation.
  bool all_woods = false;  ///< So does every other area.
};

/// Buildings and walls, and the closed volumes of woods, wound outwards. The parts are named after the features'
/// layers (walls), or `wall` and `roof` with the material that their tags give.
struct Extrusion {
  Model solid;
  Mesh woods;
};

/// Removes the features that would not be built, and warns of them. It is an error if none is left.
void keep_buildable(FeatureSet& set, const ExtrusionSettings& settings, const Location& where, Warnings& warnings);

/// The features must be in the scene's metres.
Extrusion extrude(const FeatureSet& set, const ExtrusionSettings& settings, const GroundHeight& ground,
                  const Location& where);

}  // namespace rfsim
