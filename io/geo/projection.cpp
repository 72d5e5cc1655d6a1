#include "io/geo/projection.hpp"

#include <fmt/core.h>

#include <GeographicLib/TransverseMercator.hpp>
#include <cmath>

namespace rfsim {
namespace {

const GeographicLib::TransverseMercator& transverse_mercator() {
  static const GeographicLib::TransverseMercator projection(GeographicLib::Constants::WGS84_a(),
                                                            GeographicLib::Constants::WGS84_f(), 1);
  return projection;
}

}  // namespace

LocalFrame::LocalFrame(GeoOrigin origin) : origin_(origin) {
  origin_northing_m_ = to_local(origin.latitude_deg, origin.longitude_deg).y;
}

Vec3d LocalFrame::to_local(double latitude_deg, double longitude_deg) const {
  double easting = 0, northing = 0;
  transverse_mercator().Forward(origin_.longitude_deg, latitude_deg, longitude_deg, easting, northing);
  return {easting, northing - origin_northing_m_, 0};
}

GeoOrigin LocalFrame::to_geographic(double x, double y) const {
  double latitude_deg = 0, degrees_east = 0;
  // Counted from the origin, so that longitudes do not jump within a scene at 180 degrees.
  transverse_mercator().Reverse(0, x, y + origin_northing_m_, latitude_deg, degrees_east);
  return {latitude_deg, origin_.longitude_deg + degrees_east};
}

std::string LocalFrame::proj_string() const {
  return fmt::format("+proj=tmerc +lat_0={} +lon_0={} +k=1 +x_0=0 +y_0=0 +datum=WGS84 +units=m +no_defs",
                     origin_.latitude_deg, origin_.longitude_deg);
}

double rough_distance_m(GeoOrigin a, GeoOrigin b) {
  constexpr double kMeanRadiusM = 6371e3, kRadiansPerDegree = kPi<double> / 180;
  const auto direction = [](GeoOrigin place) {
    const double latitude = place.latitude_deg * kRadiansPerDegree, longitude = place.longitude_deg * kRadiansPerDegree;
    return Vec3d{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                 std::sin(latitude)};
  };
  return kMeanRadiusM * std::atan2(length(cross(direction(a), direction(b))), dot(direction(a), direction(b)));
}

}  // namespace rfsim
