#pragma once
// The wall model: what becomes of a wave that meets a wall. Launched rays, lit edges, the faces of a wedge, and the
// finding and evaluating of paths all come here for it.
//
// A wall is a slab (slab.hpp) with an effective roughness S. Of the power that the smooth slab would reflect, S^2 is
// diffuse (scatter.hpp) and the rest specular; what goes through is unchanged (Degli-Esposti et al., 2007).

#include "geometry/kernel/features.hpp"
#include "sim/kernel/scatter.hpp"

namespace rfsim {

/// A triangle of the geometry at one frequency.
template <class Real>
struct Wall {
  Vec3<Real> normal;  ///< Of its front, which matters only to layers.
  uint32_t material;
  Slab<Real> slab;
};

/// For rays, in single precision.
RF_HD Wall<float> wall_of(const Face* faces, const Slab<float>* slabs, uint32_t triangle) {
  const Face face = load_record(faces + triangle);
  return {face.normal, face.material, slab_of(slabs, face.material)};
}

/// With the automatic depth, a wave is too weak to go on once the walls behind it add up to this, each met head on.
inline constexpr float kMostWallsDb = 100;

RF_HD float head_on_loss_db(const Slab<float>& slab) {
  return -10 * std::log10(max_of(norm(slab_response(slab, 1.F).transmission.te), 1e-30F));
}

/// How a wave meets a wall, whichever way the wall was wound.
template <class Real>
struct Incidence {
  Vec3<Real> direction;
  Vec3<Real> normal;  ///< Facing the wave.
  Vec3<Real> mirror;
  Real cosine;
  bool from_behind = false;  ///< Of the normal that it was worked out with.
};

/// Rays in single precision meet no wall at a flatter angle than this, since they divide by its cosine.
inline constexpr float kFlattestCosine = 1e-4F;

template <class Real>
RF_HD Incidence<Real> incidence_of(Vec3<Real> direction, Vec3<Real> either_normal) {
  constexpr float kLeast = sizeof(Real) == sizeof(float) ? kFlattestCosine : 0;
  const Real slope = dot(direction, either_normal);
  return {direction, slope > 0 ? -either_normal : either_normal, mirrored(direction, either_normal),
          clamp_to(abs(slope), Real(kLeast), Real(1)), slope > 0};
}

/// One of the two specular ways off a wall.
template <class Real>
struct WallExit {
  Vec3<Real> direction;
  PolarizedPair<Real> smooth;  ///< The coefficients of the smooth slab.
  Real share;                  ///< Of their power, what roughness leaves.

  /// No polarisation keeps more of its power than this.
  [[nodiscard]] RF_HD Real most_power() const { return max_of(norm(smooth.te), norm(smooth.tm)); }
};

template <class Real>
struct WallPowers {
  Real reflected, transmitted, scattered;
};

/// A wave at a wall.
template <class Real>
class WallMeeting {
 public:
  RF_HD WallMeeting(const Incidence<Real>& incidence, const Slab<Real>& slab)
      : incidence_(incidence),
        slab_(slab),
        smooth_(slab_response(slab.seen(incidence.from_behind), incidence.cosine)),
        te_(te_axis(incidence.direction, incidence.normal)) {}

  [[nodiscard]] RF_HD WallExit<Real> reflection() const {
    return {incidence_.mirror, smooth_.reflection, slab_.specular_share()};
  }
  [[nodiscard]] RF_HD WallExit<Real> transmission() const { return {incidence_.direction, smooth_.transmission, 1}; }
  [[nodiscard]] RF_HD WallExit<Real> exit(bool through) const { return through ? transmission() : reflection(); }

  /// The arriving field's TE and TM parts.
  [[nodiscard]] RF_HD PolarizedPair<Real> split(const Field<Real>& field) const {
    return split_field(field, te_, incidence_.direction);
  }

  /// Where the power of those two parts goes.
  [[nodiscard]] RF_HD WallPowers<Real> powers(Real te_power, Real tm_power) const {
    const auto power_by = [&](const PolarizedPair<Real>& pair) {
      return te_power * norm(pair.te) + tm_power * norm(pair.tm);
    };
    const Real reflected = power_by(smooth_.reflection);
    return {reflected * slab_.specular_share(), power_by(smooth_.transmission), reflected * slab_.diffuse_share()};
  }

  /// The field that leaves by an exit.
  [[nodiscard]] RF_HD Field<Real> follow(const Field<Real>& field, const WallExit<Real>& exit) const {
    return join_field(split(field) * exit.smooth, te_, exit.direction) * sqrt(exit.share);
  }

  /// The same for a ray that took the exit by chance, and so stands for those that did not.
  [[nodiscard]] RF_HD Field<Real> follow_by_chance(const PolarizedPair<Real>& parts, const WallExit<Real>& exit,
                                                   Real chance) const {
    return join_field(parts * (exit.smooth * sqrt(exit.share / chance)), te_, exit.direction);
  }

 private:
  Incidence<Real> incidence_;
  Slab<Real> slab_;
  SlabResponse<Real> smooth_;
  Vec3<Real> te_;
};

}  // namespace rfsim
