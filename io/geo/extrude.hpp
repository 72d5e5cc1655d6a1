#pragma once

#include <functional>

#include "geometry/import/model.hpp"
#include "io/geo/features.hpp"

namespace rfsim {

/// The height of the ground, which may be a terrain.
struct GroundHeight {
  std::function<double(double x, double y)> at;
  double detail_m = 0;  ///< The spacing of a terrain's posts; 0 for flat ground.
};

inline constexpr double kTallestBuildingM = 1000;

struct HeightRules {
  std::string attribute;  ///< In lower case; "" for `height`.
  double metres_per_unit = 1;
  double level_m = 3;
};

/// What the tags of OSM's Simple 3D Buildings, and the attributes of Overture, say about a footprint.
TaggedHeights tagged_heights(const Feature& feature, const HeightRules& rules);

/// `12`, `12.13 m`, `40 ft`, `12'6"`: metres, or nothing if it is not a length.
std::optional<double> parse_height(const std::string& text, double metres_per_bare_unit);

/// The ITU material nearest to a value of OSM's `building:material` or `roof:material`; any other value stays.
std::string material_of_tag(const std::string& tag);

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
