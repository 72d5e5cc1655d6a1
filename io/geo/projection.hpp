#pragma once

#include <string>

#include "rfsim/scene.hpp"

namespace rfsim {

/// WGS 84 latitude and longitude to a scene's metres: transverse Mercator with unit scale, centred on the origin, so
/// that +y is true north there.
class LocalFrame {
 public:
  explicit LocalFrame(GeoOrigin origin);

  /// x east and y north; z is 0.
  [[nodiscard]] Vec3d to_local(double latitude_deg, double longitude_deg) const;
  /// The other way.
  [[nodiscard]] GeoOrigin to_geographic(double x, double y) const;
  /// The same projection as PROJ and GDAL take it.
  [[nodiscard]] std::string proj_string() const;

 private:
  GeoOrigin origin_;
  double origin_northing_m_ = 0;
};

/// The great-circle distance, good to half a percent.
double rough_distance_m(GeoOrigin a, GeoOrigin b);

}  // namespace rfsim
