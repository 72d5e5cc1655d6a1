#pragma once
// What a cylinder or a sphere scatters, by the exact series of its modes (Bohren and Huffman, Absorption and Scattering
// of Light by Small Particles, 1983, sections 4.4 and 8.4), with both ends at their true distances. It holds for any
// radius, from a wire to a tank. The surface has the impedance that gives its wall's reflection, as after Leontovich.

#include "geometry/kernel/body.hpp"
#include "sim/kernel/edge.hpp"

namespace rfsim {

namespace round_detail {

/// Hankel functions of the second kind, or the Riccati-Bessel ones of a sphere, order after order. The real parts,
/// which are the Bessel functions, lose their digits only where their modes no longer count.
struct Hankels {
  Complex<double> before, now;
  double argument;

  /// From the order 0.
  RF_HD_OUTLINED static Hankels at(double argument, bool of_sphere) {
    if (of_sphere) return {phasor(-argument), phasor(-argument) * Complex<double>{0, 1}, argument};
    return {{-::j1(argument), ::y1(argument)}, {::j0(argument), -::y0(argument)}, argument};
  }
  [[nodiscard]] RF_HD Complex<double> slope(double order) const { return before - now * (order / argument); }
  /// A sphere's order is half more than its number.
  RF_HD void step(double order) { *this = {now, now * (2 * order / argument) - before, argument}; }
};

/// The surface's own share of a mode: that which makes (1 - R) u + j (1 + R) du/dx vanish on it.
template <class Real>
RF_HD Complex<Real> mode_share(Complex<Real> reflection, Complex<double> value, Complex<double> slope) {
  const Complex<Real> of_value = Real(1) - reflection, of_slope = (Real(1) + reflection) * Complex<Real>{0, 1};
  return (of_value * Real(value.re) + of_slope * Real(slope.re)) /
         (of_value * value.as<Real>() + of_slope * slope.as<Real>());
}

/// Lengths are in radians of phase.
struct RoundPassage {
  double radius, from, to;  ///< From the axis or the centre.
  double cosine;            ///< Of the angle between the two ends, as seen from there.
  bool of_sphere;
};

/// The scattered field, where a source's own at the distance x is H(x), or exp(-jx) / x round a sphere. TE is along the
/// cylinder, or across the plane of the two rays.
template <class Real>
RF_HD_OUTLINED PolarizedPair<Real> sum_of_modes(RoundPassage way, PolarizedPair<Real> reflection) {
  Hankels surface = Hankels::at(way.radius, way.of_sphere), from = Hankels::at(way.from, way.of_sphere),
          to = Hankels::at(way.to, way.of_sphere);
  const int modes = static_cast<int>(way.radius + 4 * std::cbrt(way.radius)) + 4;
  // cos(n angle), or Mie's angular function pi_n.
  double before = way.of_sphere ? 0 : way.cosine, now = way.of_sphere ? 0 : 1;
  PolarizedPair<Real> sum{};
  for (int number = 0; number < modes; ++number) {
    const double n = number;
    const Complex<double> slope = surface.slope(n), both = from.now * to.now;
    const Complex<Real> te = mode_share(reflection.te, surface.now, slope),
                        tm = mode_share(reflection.tm, surface.now, slope);
    double next = 2 * way.cosine * now - before;
    if (!way.of_sphere) {
      const Complex<Real> wave = (both * (number == 0 ? -now : -2 * now)).as<Real>();
      sum = {sum.te + te * wave, sum.tm + tm * wave};
    } else if (number == 0) {
      next = 1;
    } else {
      const double tau = n * way.cosine * now - (n + 1) * before;
      const Complex<double> weight{0, (2 * n + 1) / (n * (n + 1) * way.from * way.to)};
      const Complex<Real> magnetic = te * (both * weight).as<Real>(),
                          electric = tm * (from.slope(n) * to.slope(n) * weight).as<Real>();
      sum = {sum.te + electric * Real(now) + magnetic * Real(tau),
             sum.tm - electric * Real(tau) - magnetic * Real(now)};
      next = ((2 * n + 1) * way.cosine * now - (n + 1) * before) / n;
    }
    before = now;
    now = next;
    const double order = way.of_sphere ? n + 0.5 : n;
    surface.step(order);
    from.step(order);
    to.step(order);
  }
  return sum;
}

/// Kirchhoff's field through the part of a plane beyond `x`, in Fresnel units.
RF_HD Complex<double> open_beyond(double x) {
  const Complex<double> tail = fresnel_tail(abs(x)) * phasor(-x * x / 2) * kInverseRootTwoPi;
  return x > 0 ? tail : 1.0 - tail;
}

}  // namespace round_detail

/// A round body between two points. Seen nearly along its axis, a cylinder shows its end, and counts as a sphere.
class RoundWay {
 public:
  RF_HD RoundWay(const Body& body, Vec3d from, Vec3d to)
      : body_(body), from_(body.to_own(from - body.center)), to_(body.to_own(to - body.center)) {}

  /// Whether the straight line goes through it. The wave is then `in_shadow`, and has no path by `echo_point`.
  [[nodiscard]] RF_HD bool shadows() const {
    const bool as_sphere = is_sphere_along(to_ - from_);
    const double share = nearest_share(as_sphere);
    const Vec3d nearest = from_ + (to_ - from_) * share;
    return share > 0 && share < 1 && (as_sphere || abs(nearest.z) < body_.half.z) &&
           length(across(nearest, as_sphere)) < body_.core * body_.radius_at(as_sphere ? 0 : nearest.z);
  }

  /// How far along the straight line it is nearest.
  [[nodiscard]] RF_HD double nearest_m() const {
    return nearest_share(is_sphere_along(to_ - from_)) * length(to_ - from_);
  }

  /// Where the wave turns on its surface. False if it has no such path.
  RF_HD_OUTLINED bool echo_point(Vec3d& point) const {
    const bool is_sphere = body_.kind == BodyKind::sphere;
    const Turn turn = turn_outside();
    if (shadows() || !turn.exists ||
        (!is_sphere && abs(turn.point.z) >= body_.half.z && !body_.has_end[turn.point.z > 0 ? 1 : 0]))
      return false;
    const double most_m = is_sphere ? kFar : body_.half.z - 1e-3;
    point = body_.center + body_.from_own({turn.point.x, turn.point.y, clamp_to(turn.point.z, -most_m, most_m)});
    return true;
  }

  /// What it scatters, over the field of free space after `length_m`.
  template <class Real>
  [[nodiscard]] RF_HD PolarizedPair<Real> echo(const Slab<Real>& wall, double wavenumber, bool transmits,
                                               double length_m) const {
    const Turn turn = turn_outside();
    if (!turn.exists) return {};
    const Vec3d before = turn.point - from_, after = to_ - turn.point;
    const double own_m = length(before) + length(after);
    const Complex<double> lag = phasor(wavenumber * (length_m - own_m)) * (length_m / own_m);
    return scattered(wall, wavenumber, transmits, body_.kind == BodyKind::sphere, turn.point) * lag.as<Real>();
  }

  /// The whole field, over that of free space.
  template <class Real>
  [[nodiscard]] RF_HD PolarizedPair<Real> in_shadow(const Slab<Real>& wall, double wavenumber, bool transmits) const {
    const bool as_sphere = is_sphere_along(to_ - from_);
    const Vec3d nearest = from_ + (to_ - from_) * clamp_to(nearest_share(as_sphere), 1e-6, 1 - 1e-6);
    const PolarizedPair<Real> wave = scattered(wall, wavenumber, transmits, as_sphere, nearest);
    return {Real(1) + wave.te, Real(1) + wave.tm};
  }

  /// The direction of the TE field, for a ray of this way.
  [[nodiscard]] RF_HD Vec3d te_across(Vec3d direction, bool is_straight) const {
    const bool as_sphere = is_straight ? is_sphere_along(to_ - from_) : body_.kind == BodyKind::sphere;
    const Vec3d axis = as_sphere ? body_.from_own(te_axis(normalized(from_), normalized(to_))) : body_.axes[2];
    return cross(te_axis(direction, axis), direction);
  }

 private:
  struct Turn {
    Vec3d point;
    bool exists;
  };

  RF_HD static Vec3d across(Vec3d point, bool as_sphere) { return {point.x, point.y, as_sphere ? point.z : 0}; }

  [[nodiscard]] RF_HD bool is_sphere_along(Vec3d line) const {
    return body_.kind == BodyKind::sphere || length(across(line, false)) * body_.half.z < abs(line.z) * body_.half.x;
  }

  [[nodiscard]] RF_HD double nearest_share(bool as_sphere) const {
    const Vec3d line = across(to_ - from_, as_sphere);
    return -dot(from_, line) / max_of(dot(line, line), 1e-30);
  }

  /// Near the point of specular reflection, which is all that a stationary length needs.
  [[nodiscard]] RF_HD_OUTLINED Turn turn_outside() const {
    const bool is_sphere = body_.kind == BodyKind::sphere;
    const Vec3d from = across(from_, is_sphere), to = across(to_, is_sphere);
    const double from_m = length(from), to_m = length(to);
    const double radius_m = body_.radius_at((from_.z * to_m + to_.z * from_m) / max_of(from_m + to_m, 1e-30));
    if (!(min_of(from_m, to_m) > radius_m)) return {{}, false};
    const Vec3d first = from / from_m, aside = to / to_m - first * dot(first, to / to_m);
    const double angle = atan2(length(aside), dot(first, to / to_m));
    const double near_from = 1 - radius_m / from_m, near_to = 1 - radius_m / to_m;
    const Complex<double> turn = phasor(angle * near_from / (near_from + near_to));
    const Vec3d second = length(aside) > 1e-12 ? normalized(aside) : te_axis(first, Vec3d{0, 0, 1});
    Vec3d point = (first * turn.re + second * turn.im) * radius_m;
    const double before_m = length(from - point), after_m = length(to - point);
    if (!is_sphere) point.z = (from_.z * after_m + to_.z * before_m) / (before_m + after_m);
    return {point, true};
  }

  /// Over the field of free space by way of a point. Along a cylinder, that has to be where the phase is stationary.
  template <class Real>
  [[nodiscard]] RF_HD_OUTLINED PolarizedPair<Real> scattered(Slab<Real> wall, double wavenumber, bool transmits,
                                                             bool as_sphere, Vec3d by) const {
    using namespace round_detail;
    const Vec3d before = by - from_, after = to_ - by, from = across(from_, as_sphere), to = across(to_, as_sphere);
    const double length_m = length(before) + length(after);
    const double sine = (length(across(before, as_sphere)) + length(across(after, as_sphere))) / length_m;
    const double rate = wavenumber * sine, radius = rate * body_.radius_at(as_sphere ? 0 : by.z),
                 way = rate * sine * length_m;
    const RoundPassage passage{radius, max_of(rate * length(from), radius), max_of(rate * length(to), radius),
                               dot(from, to) / max_of(length(from) * length(to), 1e-30), as_sphere};
    if (wall.is_facade()) wall.kind = WallKind::half_space;
    const SlabResponse<Real> smooth = slab_response(wall, Real(sine));
    Complex<double> scale = as_sphere ? phasor(way) * way : phasor(way - kPi<double> / 4) * sqrt(kPi<double> * way / 2);
    if (!as_sphere) {
      const auto open_beyond_end = [&](int end) {
        const double end_m = end == 0 ? -body_.half.z : body_.half.z;
        const Vec3d point{by.x, by.y, end_m};
        const double lag_m = max_of(length(point - from_) + length(to_ - point) - length_m, 0.0);
        return body_.has_end[end] ? open_beyond(std::copysign(sqrt(2 * wavenumber * lag_m), end_m - by.z))
                                  : Complex<double>{1.0 - end, 0};
      };
      scale = scale * (open_beyond_end(0) - open_beyond_end(1));
    }
    // What goes through both of its walls fills its shadow.
    const double forward = transmits ? fading(length(normalized(after) - normalized(before)), 0.5, 1.4) : 0;
    const PolarizedPair<Real> through = smooth.transmission * without_replaced_air(wall, Real(sine));
    const PolarizedPair<Real> filled = through * through * Real(forward);
    // The modes of a shadow cancel the direct wave, so even a map sums them in double precision.
    using Wide = std::conditional_t<std::is_same_v<Real, float>, double, Real>;
    const PolarizedPair<Wide> reflection = (smooth.reflection * sqrt(wall.specular_share())).template as<Wide>();
    return (sum_of_modes(passage, reflection) * scale.as<Wide>()).template as<Real>() *
           PolarizedPair<Real>{Real(1) - filled.te, Real(1) - filled.tm};
  }

  const Body& body_;
  Vec3d from_, to_;  ///< In its own frame.
};

/// What is left of a field that goes straight through the shadow of a round body.
template <class Real>
RF_HD Field<Real> field_in_shadow(const Field<Real>& field, const PolarizedPair<Real>& left, Vec3d te,
                                  Vec3d direction) {
  return join_field(split_field(field, te.as<Real>(), direction.as<Real>()) * left, te.as<Real>(),
                    direction.as<Real>());
}

}  // namespace rfsim
