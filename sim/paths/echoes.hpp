#pragma once
// What objects do to the paths that meet them, beyond their fields. The links' faces index the prepared geometry.

#include <map>

#include "rfsim/paths.hpp"
#include "sim/device/world.hpp"

namespace rfsim {

class Echoes {
 public:
  Echoes(const Scene& scene, World& world);

  /// How fast moving objects shorten one of a link's paths, when it leaves and arrives in these directions.
  [[nodiscard]] double closing_speed(const Link& link, const Path& path, Vec3f departure, Vec3f arrival) const;

 private:
  [[nodiscard]] Vec3d velocity_at(const Interaction& vertex) const;

  const PreparedGeometry& geometry_;
  BvhView bvh_;
  BodyView bodies_;
  std::map<uint32_t, Vec3d> velocities_;  ///< Of all the scene's objects, by PreparedGeometry::object_of.
  bool any_moves_ = false;
};

}  // namespace rfsim
