#pragma once

#include "io/sections/landscape.hpp"

namespace rfsim {

/// The `points` of a route. Those in plan are its `height` above the ground, or else `usual_height_m`.
std::vector<Vec3d> route_corners(const Node& route, Landscape& land, double usual_height_m);

/// The `route` of a device or an object, if it has one. Such an owner has neither a position nor a velocity.
Route route_of(const Node& owner, Landscape& land, double usual_height_m);

Node route_node(const Route& route);
Node vector_node(Vec3d vector);

}  // namespace rfsim
