#include "io/sections/route.hpp"

namespace rfsim {

std::vector<Vec3d> route_corners(const Node& route, Landscape& land, double usual_height_m) {
  const Node height = route.has("height") ? route.at("height") : Node::of(usual_height_m);
  std::vector<Vec3d> corners;
  for (const Node& point : route.at("points").items()) {
    const bool in_plan = point.is_list() ? point.items().size() == 2 : !point.has("z") && !point.has("height");
    Vec3d corner = in_plan ? land.place(point) : land.position(point);
    if (in_plan) corner.z = land.ground_at(corner.x, corner.y) + height.number(ranges::kCoordinate);
    if (corners.empty() || corner != corners.back()) corners.push_back(corner);
  }
  if (corners.size() < 2) route.at("points").fail("a route needs two different points or more");
  return corners;
}

Route route_of(const Node& owner, Landscape& land, double usual_height_m) {
  const Node* route = owner.find("route");
  if (route == nullptr) return {};
  route->allow({"points", "speed", "height"});
  for (const char* key : {"position", "velocity"}) {
    if (owner.has(key)) owner.at(key).fail("the route gives this; leave out one of the two");
  }
  return {route_corners(*route, land, usual_height_m), route->at("speed").number(ranges::kRouteSpeed)};
}

Node route_node(const Route& route) {
  Node points = Node::list();
  for (const Vec3d point : route.points) points.children().push_back(vector_node(point));
  return Node().set("points", points).set("speed", route.speed_m_s);
}

Node vector_node(Vec3d vector) {
  return Node::of(std::vector{vector.x, vector.y, vector.z});
}

}  // namespace rfsim
