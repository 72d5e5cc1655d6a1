#pragma once
// The electric field of a ray, as a complex vector in world axes.

#include "sim/kernel/slab.hpp"

namespace rfsim {

template <class Real>
struct Field {
  Vec3<Real> re, im;

  friend RF_HD Field operator*(Field field, Real scale) { return {field.re * scale, field.im * scale}; }
  friend RF_HD Field operator+(Field a, Field b) { return {a.re + b.re, a.im + b.im}; }
  friend RF_HD Field operator*(Field a, Complex<Real> c) {
    return {a.re * c.re - a.im * c.im, a.re * c.im + a.im * c.re};
  }
  [[nodiscard]] RF_HD Complex<Real> along(Vec3<Real> axis) const { return {dot(re, axis), dot(im, axis)}; }
  /// What an antenna hears of this, whose own field is `other` when it sends the opposite way.
  [[nodiscard]] RF_HD Complex<Real> coupling_to(const Field& other) const {
    return along(other.re) + along(other.im) * Complex<Real>{0, 1};
  }
  [[nodiscard]] RF_HD Real power() const { return dot(re, re) + dot(im, im); }
};

/// The squared sine of the angle below which a ray counts as meeting a wall head on, since rounding hides its plane.
template <class Real>
inline constexpr Real kHeadOn = sizeof(Real) == sizeof(float) ? Real(1e-8) : Real(1e-18);

/// The TE unit vector of a ray meeting a wall (see slab.hpp). At normal incidence any transverse one serves.
template <class Real>
RF_HD Vec3<Real> te_axis(Vec3<Real> direction, Vec3<Real> normal) {
  const Vec3<Real> axis = cross(direction, normal);
  const Real squared = dot(axis, axis);
  return squared > kHeadOn<Real> ? axis * inverse_sqrt(squared) : perpendicular(direction);
}

template <class Real>
RF_HD PolarizedPair<Real> split_field(const Field<Real>& field, Vec3<Real> te, Vec3<Real> direction) {
  return {field.along(te), field.along(cross(te, direction))};
}

template <class Real>
RF_HD Field<Real> join_field(const PolarizedPair<Real>& parts, Vec3<Real> te, Vec3<Real> direction) {
  const Vec3<Real> tm = cross(te, direction);
  return {te * parts.te.re + tm * parts.tm.re, te * parts.te.im + tm * parts.tm.im};
}

}  // namespace rfsim
