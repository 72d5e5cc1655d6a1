#pragma once

#include "base/limits.hpp"
#include "io/document/yaml.hpp"
#include "rfsim/scene.hpp"
#include "sim/scene/ranges.hpp"

namespace rfsim {

/// Farther from the origin than this, a place is surely a slip, and the projection would stretch it by over 0.1%.
inline constexpr double kFarthestPlaceM = 300e3;

/// Where a scene lies, and where its ground is: all that it takes to turn a user's position into coordinates.
struct Landscape {
  std::optional<GeoOrigin> origin;
  std::shared_ptr<const Terrain> terrain{};
  std::optional<double> flat_ground_z{};  ///< If the scene has a flat ground of rfsim's making.
  /// With no geometry from a file to line up with, the first latitude and longitude can serve as the origin.
  bool origin_is_free = false;

  [[nodiscard]] bool operator==(const Landscape& other) const;
  [[nodiscard]] double ground_at(double x, double y) const;

  /// `[x, y, z]`, `{x, y, z}`, or `{x, y}` or `{lat, lon}` with a `height` above ground.
  Vec3d position(const Node& node);
  /// `[x, y]`, `{x, y}` or `{lat, lon}`; z is 0.
  Vec3d place(const Node& node);

 private:
  Vec3d plan_position(const Node& node);
};

/// `{lat, lon}` in degrees: decimal, or with minutes and seconds; signed, or with N, S, E or W.
GeoOrigin read_lat_lon(const Node& node);
Node origin_node(GeoOrigin origin);

Vec3d read_vector(const Node& node, const Range& range);
/// `[x, y]`, or one number for both; z is 0.
Vec3d read_size(const Node& node);

}  // namespace rfsim
