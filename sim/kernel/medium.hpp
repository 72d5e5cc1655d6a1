#pragma once

#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/crossing.hpp"

namespace rfsim {

/// What attenuates a wave between interactions, at one frequency. See sim/physics/medium.hpp.
struct MediumView {
  float air_db_per_m = 0;
  float woodland_db_per_m = 0;
  /// Closed volumes wound outwards, each triangle in one leaf. Null nodes: there are none.
  BvhView vegetation;
  /// By triangle; negative where `woodland_db_per_m` applies.
  const float* vegetation_db_per_m = nullptr;

  [[nodiscard]] RF_HD bool lossless() const { return air_db_per_m == 0 && vegetation.nodes == nullptr; }
};

/// Each face that the endless ray leaves through adds the length before it, and each that it enters takes that away,
/// so it need not be known whether the ray starts inside. Overlapping volumes add.
inline RF_HD_OUTLINED float vegetation_loss_db(const MediumView& medium, const Ray& ray) {
  // Moved off round coordinates, where it could meet two triangles on their shared side.
  const Vec3d origin = ray.origin.as<double>() + Vec3d{1.37e-7, 2.91e-7, 4.73e-7};
  double loss_db = 0;
  visit_along(medium.vegetation, {ray.origin, ray.direction, kFar}, [&](const BvhTriangle& face, float& /*reach*/) {
    const Crossing crossing = line_crossing(origin, ray.direction.as<double>(), face.a.as<double>(),
                                            face.b.as<double>(), face.c.as<double>(), 0);
    if (!crossing.found || crossing.distance <= 0) return false;
    const float own = medium.vegetation_db_per_m[face.id];
    const double before = (own < 0 ? medium.woodland_db_per_m : own) * min_of<double>(crossing.distance, ray.reach);
    loss_db += crossing.leaves ? before : -before;
    return false;
  });
  return static_cast<float>(max_of(loss_db, 0.0));
}

/// The share of its amplitude that a wave keeps from the ray's origin to its reach.
RF_HD float medium_amplitude(const MediumView& medium, const Ray& ray) {
  if (medium.lossless()) return 1;
  const float trees_db = medium.vegetation.nodes == nullptr ? 0 : vegetation_loss_db(medium, ray);
  return std::exp((medium.air_db_per_m * ray.reach + trees_db) * -0.115129255F);
}

/// The same along straight legs through `count` points.
template <class Real>
RF_HD float medium_amplitude(const MediumView& medium, const Vec3<Real>* points, uint32_t count) {
  float amplitude = 1;
  for (uint32_t i = 1; i < count && !medium.lossless(); ++i) {
    const Vec3f leg = (points[i] - points[i - 1]).template as<float>();
    const float reach = length(leg);
    if (reach > 0) amplitude *= medium_amplitude(medium, {points[i - 1].template as<float>(), leg / reach, reach});
  }
  return amplitude;
}

}  // namespace rfsim
