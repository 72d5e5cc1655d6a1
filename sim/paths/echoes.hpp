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

  /// By how many dB a mirror that is smaller than its Fresnel zone overstates a main echo of the link, at most; or 0.
  /// It looks at the scene's objects and at small things that stand alone; for a radar, at everything.
  [[nodiscard]] double overstated_db(const Link& link, Vec3d source, double wavelength_m, bool is_radar) const;

 private:
  [[nodiscard]] Vec3d velocity_at(const Interaction& vertex) const;
  [[nodiscard]] bool is_small_thing(uint32_t face) const;
  [[nodiscard]] double mirror_share(uint32_t face, Vec3d direction, double fresnel_radius_m) const;

  const PreparedGeometry& geometry_;
  BvhView bvh_;
  std::map<uint32_t, Vec3d> velocities_;  ///< Of all the scene's objects, by PreparedGeometry::object_of.
  bool any_moves_ = false;
};

}  // namespace rfsim
