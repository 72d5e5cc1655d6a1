#pragma once

#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/clutter.hpp"
#include "sim/kernel/crossing.hpp"
#include "sim/kernel/ground.hpp"
#include "sim/kernel/slab.hpp"

namespace rfsim {

/// What attenuates a wave between interactions, at one frequency. See sim/physics/medium.hpp.
struct MediumView {
  float air_db_per_m = 0;
  float woodland_db_per_m = 0;
  float woodland_most_db = 0;  ///< What its loss levels off at; 0 if it does not.
  /// Closed volumes wound outwards, each triangle in one leaf. Null nodes: there are none.
  BvhView vegetation;
  /// By triangle; negative where `woodland_db_per_m` applies.
  const float* vegetation_db_per_m = nullptr;
  GroundView ground;  ///< For its horizon.
  /// Its loss is kept apart from the rest, since the field strength must not lean on it.
  ClutterView clutter;

  [[nodiscard]] RF_HD bool lossless() const { return air_db_per_m == 0 && vegetation.nodes == nullptr; }
};

/// Losses in proportion to length.
struct MediumLoss {
  float steady_db = 0, woodland_db = 0;

  /// The share of its amplitude that a wave keeps. Woodland saturates by ITU-R P.833 equation (1).
  [[nodiscard]] RF_HD float amplitude(const MediumView& medium) const {
    const float most = medium.woodland_most_db;
    const float woods_db = woodland_db > 0 ? most * (1 - std::exp(-woodland_db / most)) : 0;
    return std::exp((steady_db + woods_db) * -kNepersPerDb);
  }
};

/// Each face that the endless ray leaves through adds the length before it, and each that it enters takes that away,
/// so it need not be known whether the ray starts inside. Overlapping volumes add.
inline RF_HD_OUTLINED MediumLoss vegetation_loss(const MediumView& medium, const Ray& ray) {
  // Moved off round coordinates, where it could meet two triangles on their shared side.
  const Vec3d origin = ray.origin.as<double>() + Vec3d{1.37e-7, 2.91e-7, 4.73e-7};
  double steady_db = 0, woodland_db = 0;
  visit_along(medium.vegetation, {ray.origin, ray.direction, kFar}, [&](const BvhTriangle& face, float& /*reach*/) {
    const Crossing crossing = line_crossing(origin, ray.direction.as<double>(), face.a.as<double>(),
                                            face.b.as<double>(), face.c.as<double>(), 0);
    if (!crossing.found || crossing.distance <= 0) return false;
    const float own = medium.vegetation_db_per_m[face.id];
    const double before = (own < 0 ? medium.woodland_db_per_m : own) * min_of<double>(crossing.distance, ray.reach);
    (own < 0 && medium.woodland_most_db > 0 ? woodland_db : steady_db) += crossing.leaves ? before : -before;
    return false;
  });
  return {static_cast<float>(max_of(steady_db, 0.0)), static_cast<float>(max_of(woodland_db, 0.0))};
}

RF_HD MediumLoss medium_loss(const MediumView& medium, const Ray& ray) {
  MediumLoss loss = medium.vegetation.nodes == nullptr ? MediumLoss{} : vegetation_loss(medium, ray);
  loss.steady_db += medium.air_db_per_m * ray.reach;
  return loss;
}

/// The share of its amplitude that a wave keeps from the ray's origin to its reach: none beyond the horizon.
RF_HD float medium_amplitude(const MediumView& medium, const Ray& ray) {
  if (is_below_horizon(medium.ground, ray.origin, ray.origin + ray.direction * ray.reach)) return 0;
  return medium.lossless() ? 1 : medium_loss(medium, ray).amplitude(medium);
}

RF_HD Ray ray_between(Vec3f from, Vec3f to) {
  const float distance = length(to - from);
  return {from, distance > 0 ? (to - from) / distance : Vec3f{1, 0, 0}, distance};
}

/// The same along a string over roofs and hills, through `count` points. Its woods saturate as one.
template <class Real>
RF_HD float string_amplitude(const MediumView& medium, const Vec3<Real>* points, uint32_t count) {
  if (medium.lossless()) return 1;
  MediumLoss sum;
  for (uint32_t i = 1; i < count; ++i) {
    const MediumLoss leg =
        medium_loss(medium, ray_between(points[i - 1].template as<float>(), points[i].template as<float>()));
    sum = {sum.steady_db + leg.steady_db, sum.woodland_db + leg.woodland_db};
  }
  return sum.amplitude(medium);
}

/// What clutter leaves along such a string.
template <class Real>
RF_HD float clutter_amplitude(const ClutterView& clutter, const Vec3<Real>* points, uint32_t count, Wave wave) {
  if (!clutter.takes_from(wave)) return 1;
  ClutterDepth depth;
  for (uint32_t i = 1; i < count; ++i)
    depth =
        clutter_depth(clutter, ray_between(points[i - 1].template as<float>(), points[i].template as<float>()), depth);
  return clutter.amplitude(depth);
}

}  // namespace rfsim
