#pragma once

#include <map>
#include <string>
#include <vector>

#include "rfsim/kernel/vec.hpp"

namespace rfsim {

/// The corners of a line, or of a ring without its first corner again.
using Polyline = std::vector<Vec3d>;
/// An outline, then its holes.
using Polygon = std::vector<Polyline>;

/// One thing on a map, in plan.
struct Feature {
  std::vector<Polygon> polygons;  ///< Valid: no ring crosses itself or another.
  std::vector<Polyline> lines;
  std::string layer;
  std::map<std::string, std::string> tags;  ///< By their names in lower case. None is empty.

  /// The value of the first of these tags that it has, or "".
  [[nodiscard]] std::string tag(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (const auto found = tags.find(name); found != tags.end()) return found->second;
    }
    return "";
  }
  [[nodiscard]] bool is_building() const { return says_yes(tag({"building"})); }
  [[nodiscard]] bool is_building_part() const { return says_yes(tag({"building:part"})) && !is_building(); }
  [[nodiscard]] bool is_wood() const {
    return !is_building() && !is_building_part() && (tag({"natural"}) == "wood" || tag({"landuse"}) == "forest");
  }

 private:
  static bool says_yes(const std::string& value) { return !value.empty() && value != "no"; }
};

/// Tags that lift a building or a part of one off the ground.
inline constexpr std::initializer_list<const char*> kMinHeightTags = {"min_height", "building:min_height"};
inline constexpr std::initializer_list<const char*> kMinLevelTags = {"building:min_level", "min_level"};

struct FeatureSet {
  std::vector<Feature> features;
  bool geographic = false;  ///< x is longitude and y latitude on WGS 84. Otherwise both are the file's own.
  size_t repaired = 0;      ///< Polygons that crossed themselves.
  size_t skipped = 0;       ///< Those beyond repair.
  size_t clipped = 0;       ///< Those that lack some of their corners, at the border of an OSM extract.
  size_t lost = 0;          ///< OSM ways and relations, of any kind, of which too little is in the extract.
};

}  // namespace rfsim
