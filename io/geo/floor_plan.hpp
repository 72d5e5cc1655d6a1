#pragma once
// From the lines of a drawing to rooms.

#include "geometry/import/model.hpp"
#include "io/geo/features.hpp"

namespace rfsim {

/// By the words in a layer's name.
PlanElement plan_element(const std::string& layer);

/// Takes out layers of furniture and notes, if `by_name`, and the arcs that show how doors swing. Returns the layers.
std::set<std::string> drop_symbols(FeatureSet& set, bool by_name);

/// Makes one wall, with a thickness, of parallel lines of a layer that are at most `thickest_m` apart. In metres.
void merge_wall_outlines(FeatureSet& set, double thickest_m);

/// What the plan's walls enclose. If that is little: with `must_cover` their convex hull, and else a warning.
std::vector<Polygon> find_rooms(const FeatureSet& set, bool must_cover, const Location& where, Warnings& warnings);

struct Storeys {
  double floor_z, height_m;
  uint32_t count;
};

/// Repeats the walls for each storey, and puts a slab over the rooms under and above each.
void stack_storeys(Model& walls, const std::vector<Polygon>& rooms, Storeys storeys, const Location& where);

/// Turns polygons into their rings: in a plan, a filled area is a wall.
void outline_areas(FeatureSet& set);

/// Makes a footprint of each closed line.
void fill_closed_lines(FeatureSet& set);

}  // namespace rfsim
