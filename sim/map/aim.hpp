#pragma once

#include <vector>

#include "sim/map/kernel/site.hpp"

namespace rfsim {

/// The table for SiteView::aim that spreads rays evenly over the sphere.
std::vector<float> uniform_aim();

/// The table that sends most rays where they land evenly over a map, and the rest evenly over the sphere. Upright
/// walls keep a ray's slope, so this serves reflected and transmitted rays too. `map` holds the whole map surface.
std::vector<float> aim_at_map(Vec3d position, const Box<double>& map);

/// The same with most of those rays spread over the heights of the walls and edges above the map.
std::vector<float> aim_at_walls(Vec3d position, const Box<double>& map, const Box<double>& geometry);

}  // namespace rfsim
