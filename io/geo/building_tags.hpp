#pragma once
// What the tags of OSM's Simple 3D Buildings, and the attributes of Overture, say about a footprint.

#include "io/geo/features.hpp"

namespace rfsim {

inline constexpr double kTallestBuildingM = 1000;

struct HeightRules {
  std::string attribute;  ///< In lower case; "" for `height`.
  double metres_per_unit = 1;
  double level_m = 3;
};

TaggedHeights tagged_heights(const Feature& feature, const HeightRules& rules);

/// `12`, `12.13 m`, `40 ft`, `12'6"`: metres, or nothing if it is not a length.
std::optional<double> parse_height(const std::string& text, double metres_per_bare_unit);

/// The ITU material nearest to a value of OSM's `building:material` or `roof:material`; any other value stays.
std::string material_of_tag(const std::string& tag);

}  // namespace rfsim
