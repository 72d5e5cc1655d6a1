#include "io/sections/landscape.hpp"

#include <fmt/core.h>

#include "base/number.hpp"
#include "base/text.hpp"
#include "io/geo/projection.hpp"

namespace rfsim {
namespace {

/// `hemispheres` is "ns" or "ew".
double read_degrees(const Node& node, std::string_view hemispheres) {
  std::string text = lower_case(node.text());
  for (const char* mark : {"degrees", "deg", "°", "º", "'", "\"", "′", "″"}) text = replace_all(text, mark, " ");
  text = replace_all(replace_all(text, "\u2212", "-"), ",", ".");
  std::string_view rest = trimmed(text);
  double sign = rest.starts_with('-') ? -1 : 1;
  if (!rest.empty() && hemispheres.find(rest.back()) != std::string_view::npos) {
    if (rest.back() == hemispheres[1]) sign = -1;
    rest.remove_suffix(1);
  } else if (!rest.empty() && hemispheres.find(rest.front()) != std::string_view::npos) {
    if (rest.front() == hemispheres[1]) sign = -1;
    rest.remove_prefix(1);
  }
  double degrees = 0;
  for (const double parts_per_degree : {1, 60, 3600}) {
    const std::string_view word = take_word(rest);
    const auto value = parse_real(word);
    if (parts_per_degree > 1 && word.empty()) break;
    if (!value || (parts_per_degree > 1 && (*value < 0 || *value >= 60))) {
      node.fail(fmt::format("expected degrees, such as 48.137 or 48°08'13\"N; found {}", in_quotes(node.text())));
    }
    degrees += std::abs(*value) / parts_per_degree;
  }
  if (!trimmed(rest).empty()) node.fail("expected degrees, found " + in_quotes(node.text()));
  return sign * degrees;
}

void check_near_origin(const Node& node, GeoOrigin place, GeoOrigin origin) {
  const auto is_near = [&](GeoOrigin p) { return rough_distance_m(p, origin) <= kFarthestPlaceM; };
  if (is_near(place)) return;
  const char* hint = "";
  if (is_near({place.latitude_deg, -place.longitude_deg})) hint = "; is the sign of the longitude wrong?";
  if (is_near({-place.latitude_deg, place.longitude_deg})) hint = "; is the sign of the latitude wrong?";
  if (is_near({place.longitude_deg, place.latitude_deg})) hint = "; latitude and longitude look swapped";
  node.fail(fmt::format("lat {}, lon {} is {:.0f} km from the scene's origin at lat {:.5f}, lon {:.5f}{}",
                        place.latitude_deg, place.longitude_deg, rough_distance_m(place, origin) / 1000,
                        origin.latitude_deg, origin.longitude_deg, hint));
}

}  // namespace

GeoOrigin read_lat_lon(const Node& node) {
  const GeoOrigin place{read_degrees(node.at("lat"), "ns"), read_degrees(node.at("lon"), "ew")};
  if (std::abs(place.latitude_deg) > 90 || std::abs(place.longitude_deg) > 180) {
    const bool swapped = std::abs(place.latitude_deg) <= 180 && std::abs(place.longitude_deg) <= 90;
    node.fail(fmt::format("lat {}, lon {} is not on Earth; {}", place.latitude_deg, place.longitude_deg,
                          swapped ? "latitude and longitude look swapped" : "both are in degrees"));
  }
  return place;
}

Node origin_node(GeoOrigin origin) {
  return Node().set("lat", origin.latitude_deg).set("lon", origin.longitude_deg);
}

Vec3d read_vector(const Node& node, const Range& range) {
  const std::vector<double> values = node.numbers(3, range);
  return {values[0], values[1], values[2]};
}

Vec3d read_size(const Node& node) {
  const auto values =
      node.is_scalar() ? std::vector(2, node.number(ranges::kExtent)) : node.numbers(2, ranges::kExtent);
  return {values[0], values[1], 0};
}

bool Landscape::operator==(const Landscape& other) const {
  const bool same_origin = origin && other.origin ? origin->latitude_deg == other.origin->latitude_deg &&
                                                        origin->longitude_deg == other.origin->longitude_deg
                                                  : !origin && !other.origin;
  return same_origin && terrain == other.terrain && flat_ground_z == other.flat_ground_z &&
         origin_is_free == other.origin_is_free;
}

double Landscape::ground_at(double x, double y) const {
  return terrain ? terrain->height_at(x, y) : flat_ground_z.value_or(0);
}

Vec3d Landscape::plan_position(const Node& node) {
  if (!node.has("lat") && !node.has("lon")) {
    return {node.at("x").number(ranges::kCoordinate), node.at("y").number(ranges::kCoordinate), 0};
  }
  if (node.has("x") || node.has("y")) node.fail("give either x and y, or lat and lon");
  const GeoOrigin place = read_lat_lon(node);
  if (!origin && !origin_is_free) {
    node.fail("the geometry has no place on Earth; add 'origin: {lat: , lon: }' to say where its x = 0, y = 0 is");
  }
  if (!origin) origin = place;
  check_near_origin(node, place, *origin);
  return LocalFrame(*origin).to_local(place.latitude_deg, place.longitude_deg);
}

Vec3d Landscape::position(const Node& node) {
  if (!node.is_mapping()) return read_vector(node, ranges::kCoordinate);
  node.allow({"x", "y", "z", "lat", "lon", "height"});
  Vec3d point = plan_position(node);
  if (node.has("z") && node.has("height")) node.fail("give either z or height (above ground), not both");
  point.z = node.has("z") ? node.at("z").number(ranges::kCoordinate)
                          : ground_at(point.x, point.y) + node.at("height").number(ranges::kCoordinate);
  return point;
}

Vec3d Landscape::place(const Node& node) {
  if (node.is_mapping()) {
    node.allow({"x", "y", "lat", "lon"});
    return plan_position(node);
  }
  const std::vector<double> values = node.numbers(2, ranges::kCoordinate);
  return {values[0], values[1], 0};
}

}  // namespace rfsim
