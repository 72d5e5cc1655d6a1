#pragma once
// Forward differentiation. The physics, compiled for this kind of number, gives its own derivatives.

#include "sim/kernel/field.hpp"

namespace rfsim {

/// A number and its derivative by one parameter. Comparisons see the number alone, so at a kink the derivative is that
/// of the side which the number is on.
struct Dual {
  double value, slope;

  Dual() = default;
  constexpr RF_HD Dual(double number, double derivative = 0) : value(number), slope(derivative) {}
  template <class Plain>
  RF_HD explicit operator Plain() const {
    return static_cast<Plain>(value);
  }

  friend RF_HD Dual operator+(Dual a, Dual b) { return {a.value + b.value, a.slope + b.slope}; }
  friend RF_HD Dual operator-(Dual a, Dual b) { return {a.value - b.value, a.slope - b.slope}; }
  friend RF_HD Dual operator-(Dual a) { return {-a.value, -a.slope}; }
  friend RF_HD Dual operator*(Dual a, Dual b) { return {a.value * b.value, a.slope * b.value + a.value * b.slope}; }
  friend RF_HD Dual operator/(Dual a, Dual b) {
    const double inverse = 1 / b.value, ratio = a.value * inverse;
    return {ratio, (a.slope - ratio * b.slope) * inverse};
  }
  friend RF_HD bool operator<(Dual a, Dual b) { return a.value < b.value; }
  friend RF_HD bool operator>(Dual a, Dual b) { return a.value > b.value; }
  friend RF_HD bool operator<=(Dual a, Dual b) { return a.value <= b.value; }
  friend RF_HD bool operator>=(Dual a, Dual b) { return a.value >= b.value; }
  friend RF_HD bool operator==(Dual a, Dual b) { return a.value == b.value; }

  friend RF_HD Dual abs(Dual a) { return a.value < 0 ? -a : a; }
  friend RF_HD Dual rint(Dual a) { return std::rint(a.value); }
  /// A root of nothing counts as flat.
  friend RF_HD Dual sqrt(Dual a) {
    const double root = std::sqrt(a.value);
    return {root, root > 0 ? a.slope / (2 * root) : 0};
  }
  friend RF_HD Dual inverse_sqrt(Dual a) { return 1 / sqrt(a); }
  friend RF_HD Dual exp(Dual a) { return Dual(1, a.slope) * std::exp(a.value); }
  friend RF_HD Dual exponential(Dual a) { return exp(a); }
  friend RF_HD Dual log(Dual a) { return {std::log(a.value), a.slope / a.value}; }
  friend RF_HD Dual sin(Dual a) { return {std::sin(a.value), a.slope * std::cos(a.value)}; }
  friend RF_HD Dual tan(Dual a) {
    const double tangent = std::tan(a.value);
    return {tangent, a.slope * (1 + tangent * tangent)};
  }
  friend RF_HD Dual atan2(Dual y, Dual x) {
    const double squared = x.value * x.value + y.value * y.value;
    return {std::atan2(y.value, x.value), squared > 0 ? (x.value * y.slope - y.value * x.slope) / squared : 0};
  }
};

// Device code cannot refer to constants of a class.
template <>
inline constexpr double kPi<Dual> = kPi<double>;
template <>
inline constexpr double kHeadOn<Dual> = kHeadOn<double>;

RF_HD Complex<Dual> phasor(Dual angle) {
  const Complex<double> turn = phasor(angle.value);
  return {{turn.re, -turn.im * angle.slope}, {turn.im, turn.re * angle.slope}};
}

/// At the branch point, where a lossless wall is like air, the derivative is taken as 0.
RF_HD Complex<Dual> principal_sqrt(Complex<Dual> z) {
  const Complex<double> root = principal_sqrt(Complex<double>{z.re.value, z.im.value});
  const Complex<double> slope =
      norm(root) > 0 ? Complex<double>{z.re.slope, z.im.slope} / (root * 2.0) : Complex<double>{0, 0};
  return {{root.re, slope.re}, {root.im, slope.im}};
}

/// The derivatives of a Slab's values. Those that its kind does not have are without effect.
struct SlabSlope {
  Complex<double> permittivity{};
  double scattering = 0, thickness_rad = 0;
};

/// A table of slabs while one of them changes.
struct ChangingSlabs {
  const Slab<double>* slabs = nullptr;
  uint32_t changing = kNone;
  const SlabSlope* slope = nullptr;
};

template <>
struct SlabTable<Dual> {
  using Type = ChangingSlabs;
};

RF_HD Slab<Dual> slab_of(const ChangingSlabs& table, uint32_t index) {
  const Slab<double> is = table.slabs[index];
  SlabSlope by = index == table.changing ? *table.slope : SlabSlope{};
  if (table.changing - is.layers.first < is.layers.count) by.thickness_rad = table.slope->thickness_rad;
  const Complex<Dual> permittivity{{is.permittivity.re, by.permittivity.re}, {is.permittivity.im, by.permittivity.im}};
  Slab<Dual> slab{permittivity, {is.scattering, by.scattering}, {}, is.kind, is.layers, table};
  if (is.kind == WallKind::facade) {
    slab.entry_loss_db = is.entry_loss_db;
  } else {
    slab.thickness_rad = {is.thickness_rad, by.thickness_rad};
  }
  return slab;
}

/// A direction as something sees it that turns about an axis, by the axis' length in radians.
RF_HD Vec3<Dual> seen_while_turning(Vec3d direction, Vec3d axis) {
  const Vec3d drift = cross(direction, axis);
  return {{direction.x, drift.x}, {direction.y, drift.y}, {direction.z, drift.z}};
}

}  // namespace rfsim
