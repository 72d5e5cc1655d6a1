#include "io/geo/projection.hpp"

#include <fmt/core.h>

namespace rfsim {
namespace {

constexpr double kRadiansPerDegree = kPi<double> / 180;

/// Krüger's series to third order, good to a millimetre: Karney, "Transverse Mercator with an accuracy of a few
/// nanometers", J. Geodesy 85 (2011), equations (7) to (11), (14) and (35).
Vec3d transverse_mercator(double latitude, double longitude) {
  constexpr double kEquatorM = 6378137, kFlattening = 1 / 298.257223563;
  constexpr double n = kFlattening / (2 - kFlattening);
  constexpr double kRectifyingRadiusM = kEquatorM / (1 + n) * (1 + n * n / 4 + n * n * n * n / 64);
  constexpr double kAlpha[] = {n / 2 - 2 * n * n / 3 + 5 * n * n * n / 16, 13 * n * n / 48 - 3 * n * n * n / 5,
                               61 * n * n * n / 240};
  const double eccentricity = std::sqrt(kFlattening * (2 - kFlattening));
  const double conformal =
      std::sinh(std::asinh(std::tan(latitude)) - eccentricity * std::atanh(eccentricity * std::sin(latitude)));
  const double xi = std::atan2(conformal, std::cos(longitude));
  const double eta = std::asinh(std::sin(longitude) / std::hypot(conformal, std::cos(longitude)));
  Vec3d point{eta, xi, 0};
  for (int j = 1; j <= 3; ++j) {
    point.x += kAlpha[j - 1] * std::cos(2 * j * xi) * std::sinh(2 * j * eta);
    point.y += kAlpha[j - 1] * std::sin(2 * j * xi) * std::cosh(2 * j * eta);
  }
  return point * kRectifyingRadiusM;
}

}  // namespace

LocalFrame::LocalFrame(GeoOrigin origin)
    : origin_(origin), origin_northing_m_(transverse_mercator(origin.latitude_deg * kRadiansPerDegree, 0).y) {}

Vec3d LocalFrame::to_local(double latitude_deg, double longitude_deg) const {
  return transverse_mercator(latitude_deg * kRadiansPerDegree,
                             (longitude_deg - origin_.longitude_deg) * kRadiansPerDegree) -
         Vec3d{0, origin_northing_m_, 0};
}

GeoOrigin LocalFrame::to_geographic(double x, double y) const {
  // The projection is so nearly a scaling that each step gains a digit or more.
  constexpr double kMetresPerDegree = 111'200;
  GeoOrigin place = origin_;
  for (int step = 0; step < 12; ++step) {
    const Vec3d reached = to_local(place.latitude_deg, place.longitude_deg);
    place.latitude_deg += (y - reached.y) / kMetresPerDegree;
    place.longitude_deg += (x - reached.x) / (kMetresPerDegree * std::cos(place.latitude_deg * kPi<double> / 180));
  }
  return place;
}

std::string LocalFrame::proj_string() const {
  return fmt::format("+proj=tmerc +lat_0={} +lon_0={} +k=1 +x_0=0 +y_0=0 +datum=WGS84 +units=m +no_defs",
                     origin_.latitude_deg, origin_.longitude_deg);
}

double rough_distance_m(GeoOrigin a, GeoOrigin b) {
  constexpr double kMeanRadiusM = 6371e3;
  const auto direction = [](GeoOrigin place) {
    const double latitude = place.latitude_deg * kRadiansPerDegree, longitude = place.longitude_deg * kRadiansPerDegree;
    return Vec3d{std::cos(latitude) * std::cos(longitude), std::cos(latitude) * std::sin(longitude),
                 std::sin(latitude)};
  };
  return kMeanRadiusM * std::atan2(length(cross(direction(a), direction(b))), dot(direction(a), direction(b)));
}

}  // namespace rfsim
