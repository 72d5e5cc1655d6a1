#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "rfsim/scene.hpp"

namespace rfsim {

/// The corners of a line, or of a ring without its first corner again.
using Polyline = std::vector<Vec3d>;
/// An outline, then its holes.
using Polygon = std::vector<Polyline>;

/// One thing on a map.
struct Feature {
  std::vector<Polygon> polygons;  ///< Valid: no ring crosses itself or another.
  std::vector<Polyline> lines;
  Polyline points;             ///< Only of trees.
  std::vector<Polygon> faces;  ///< In place of those, where the file draws it in 3D.
  Polyline outline;            ///< Of the building that it is a part of, if any.
  std::string layer;
  std::map<std::string, std::string> tags;  ///< By their names in lower case. None is empty.
  std::optional<double> height_m;           ///< Above the ground, in place of what its tags say.
  std::optional<double> highest_z;          ///< Of a footprint that has a z.
  std::optional<double> bottom_z, top_z;    ///< Levels in the scene, in place of heights.
  std::optional<double> thickness_m;        ///< Of walls that were drawn as their outlines.

  /// The value of the first of these tags that it has, or "".
  [[nodiscard]] std::string tag(std::initializer_list<const char*> names) const {
    for (const char* name : names) {
      if (const auto found = tags.find(name); found != tags.end()) return found->second;
    }
    return "";
  }
  [[nodiscard]] bool is_building() const { return is_tagged(tag({"building"})); }
  [[nodiscard]] bool is_building_part() const { return is_tagged(tag({"building:part"})) && !is_building(); }
  [[nodiscard]] bool is_wood() const {
    return !is_building() && !is_building_part() && (tag({"natural"}) == "wood" || tag({"landuse"}) == "forest");
  }

  /// What it says of the ground, by OSM's tags. Trees are points or lines, roads and the sea's coast are lines, and the
  /// rest are areas.
  [[nodiscard]] std::optional<GroundCover> ground_cover() const {
    const auto is_any = [&](const char* name, std::initializer_list<const char*> values) {
      return std::ranges::count(values, tag({name})) > 0;
    };
    if (is_building() || is_building_part() || is_wood()) return std::nullopt;
    if (is_any("natural", {"tree", "tree_row"})) return GroundCover::trees;
    if (is_any("highway", {"motorway", "trunk", "primary", "secondary", "tertiary", "unclassified", "residential"}) &&
        !says_yes(tag({"tunnel"})))
      return GroundCover::road;
    if (is_any("natural", {"coastline"})) return GroundCover::sea;
    if (is_any("natural", {"water", "bay", "beach", "sand", "grassland", "heath", "bare_rock"}) ||
        is_any("landuse", {"reservoir", "basin", "farmland", "meadow", "grass"}) ||
        is_any("waterway", {"riverbank", "dock"}) || is_any("leisure", {"pitch"}) || is_any("aeroway", {"aerodrome"}))
      return GroundCover::open;
    if (is_any("leisure", {"park", "garden"}) || is_any("landuse", {"cemetery", "orchard", "allotments"}))
      return GroundCover::leafy;
    if (is_any("landuse", {"residential", "commercial", "retail", "industrial"})) return GroundCover::built_up;
    return std::nullopt;
  }

  /// By OSM's tags, or Overture's.
  [[nodiscard]] bool is_underground() const {
    const bool has_no_storeys = tag({"building:levels", "num_floors"}) == "0" &&
                                tag({"building", "building:part"}) != "roof" &&
                                tag({"height", "roof:height", "roof_height", "roof:levels"}).empty();
    const bool has_only_cellars = !tag({"building:levels:underground", "num_floors_underground"}).empty() &&
                                  tag({"layer", "level"}).starts_with('-') &&
                                  tag({"height", "building:levels", "num_floors"}).empty();
    return tag({"location"}) == "underground" || says_yes(tag({"is_underground"})) || has_no_storeys ||
           has_only_cellars || (tag({"parking"}) == "underground" && tag({"height", "building:levels"}).empty());
  }
  /// Overture's outline of a building that is drawn in parts.
  [[nodiscard]] bool has_parts() const { return says_yes(tag({"has_parts"})); }
  /// Whether its heights mean what OSM and Overture specify.
  [[nodiscard]] bool follows_osm() const {
    return is_building() || is_building_part() || !outline.empty() || !tag({"has_parts", "is_underground"}).empty();
  }

  template <class Visit>
  void for_each_line(const Visit& visit) {
    for (Polyline& line : lines) visit(line);
    for (auto* shapes : {&polygons, &faces}) {
      for (Polygon& polygon : *shapes) {
        for (Polyline& ring : polygon) visit(ring);
      }
    }
    visit(outline);
    visit(points);
  }

 private:
  static bool is_tagged(const std::string& value) { return !value.empty() && value != "no"; }
  static bool says_yes(const std::string& value) {
    return is_tagged(value) && value != "0" && value != "false" && value != "False" && value != "F";
  }
};

/// In metres above the ground, as far as a footprint's tags say.
struct TaggedHeights {
  double base = 0;
  std::optional<double> top;
  double roof = 0;  ///< The part of `top` that is roof.
  bool from_levels = false;
  std::string unusable;  ///< A height that is no length, or out of range.
};

/// What a file's reference system says about its heights.
struct HeightUnit {
  double metres = 1;
  bool is_stated = false;  ///< Otherwise it is only the unit of x and y.
};

struct FeatureSet {
  std::vector<Feature> features;
  std::vector<Feature> cover;  ///< Those that have a `ground_cover`.
  bool geographic = false;     ///< x is longitude and y latitude on WGS 84. Otherwise both are the file's own.
  HeightUnit height_unit;
  std::set<std::string> hidden_layers;  ///< Of a drawing, and left out.
  std::set<std::string> unread_kinds;   ///< Of a drawing's entities.
  size_t repaired = 0;                  ///< Polygons that crossed themselves.
  size_t skipped = 0;                   ///< Those beyond repair.
  size_t clipped = 0;                   ///< Those that lack some of their corners, at the border of an OSM extract.
  size_t lost = 0;                      ///< OSM ways and relations, of any kind, of which too little is in the extract.
};

}  // namespace rfsim
