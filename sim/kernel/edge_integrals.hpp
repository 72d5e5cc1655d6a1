#pragma once
// What `fresnel_tail` becomes for an edge that ends, and for two edges in a row. Both are made of the generalised
// Fresnel integral of Clemmow and Senior (Proc. Cambridge Phil. Soc. 49, 1953).
//
// Lengths are in Fresnel units: a way that passes x from the shortest one lags it by the phase x^2 / 2.

#include "sim/kernel/fresnel_integral.hpp"

namespace rfsim {

/// 1 up to `begin`, 0 from `end`, and smooth.
template <class Real>
RF_HD Real fading(Real x, Real begin, Real end) {
  const Real left = clamp_to((end - x) / (end - begin), Real(0), Real(1));
  return left * left * (3 - 2 * left);
}

/// The wave from the part beyond `t` of an edge that passes `a` from the line of sight, for a, t >= 0:
///   integral from t to infinity of a exp(-j (u^2 - t^2) / 2) / (a^2 + u^2) du.
/// That and its twin with a and t exchanged add up to the product of the two tails, so the easier one is worked out.
template <class Real>
RF_HD_OUTLINED Complex<Real> corner_tail(Real a, Real t) {
  const Real low = min_of(a, t), high = max_of(max_of(a, t), Real(1e-9)), squared = low * low + high * high;
  const bool is_near = squared < 16;
  Complex<Real> sum{0, 0};
  if (is_near) {
    // Half of the whole edge, less the stretch up to the corner: a Gauss-Legendre rule of ten points.
    constexpr double kNodes[] = {0.1488743390, 0.4333953941, 0.6794095683, 0.8650633667, 0.9739065285};
    constexpr double kWeights[] = {0.2955242247, 0.2692667193, 0.2190863625, 0.1494513492, 0.0666713443};
    for (int i = 0; i < 5; ++i) {
      const Real u = low * Real(kNodes[i]);
      sum = sum - phasor((low * low - u * u) / 2) * (Real(kWeights[i]) * low * high / (high * high + u * u));
    }
    sum = sum + fresnel_tail(high) * phasor(low * low / 2) * Real(kPi<double> * kInverseRootTwoPi);
  } else {
    // Down the steepest descent, u^2 = t^2 - 2 j s: a Gauss-Laguerre rule of four points.
    constexpr double kNodes[] = {0.3225476896, 1.7457611012, 4.5366202969, 9.3950709123};
    constexpr double kWeights[] = {0.6031541043, 0.3574186924, 0.0388879085, 0.0005392947};
    for (int i = 0; i < 4; ++i) {
      const auto down = Real(-2 * kNodes[i]);
      sum = sum + Complex<Real>{0, Real(-kWeights[i]) * low} * reciprocal(Complex<Real>{squared, down}) *
                      reciprocal(principal_sqrt(Complex<Real>{high * high, down}));
    }
  }
  return is_near == (a >= t) ? sum : fresnel_tail(a) * fresnel_tail(t) - sum;
}

/// The wave of a corner fades out between these distances from the Keller point, where it is 18 and 24 dB under the
/// edge's own. Otherwise every corner in sight would give a path.
inline constexpr float kCornerFadesFrom = 3, kCornerFadesTo = 6;

/// The ends of an edge, from its Keller point.
template <class Real>
struct EdgeSpan {
  Real begin = -kFar, end = kFar;

  friend RF_HD EdgeSpan operator*(EdgeSpan span, Real scale) { return {span.begin * scale, span.end * scale}; }
};

/// `fresnel_tail(a)` for an edge that ends.
template <class Real>
RF_HD_OUTLINED Complex<Real> finite_tail(Real a, EdgeSpan<Real> span) {
  const auto beyond = [&](Real t) {
    if (!(abs(t) < kCornerFadesTo)) return Complex<Real>{0, 0};
    const Real weight = fading<Real>(abs(t), kCornerFadesFrom, kCornerFadesTo) * Real(kInverseRootTwoPi);
    return corner_tail(a, abs(t)) * phasor(-t * t / 2) * (t > 0 ? weight : -weight);
  };
  const Complex<Real> corners = beyond(span.begin) - beyond(span.end);
  return span.begin <= 0 && span.end > 0 ? fresnel_tail(a) + corners : corners;
}

/// I_0, I_1 and I_2 at x exp(j pi / 4).
template <class Real>
struct Tails {
  Real x;
  Complex<Real> of[3];

  RF_HD static Tails at(Real x) {
    const Real part = x * Real(kRootHalf);
    const TailMoments<Real> moments = tail_moments(Complex<Real>{part, part});
    const Complex<Real> scale = reciprocal(moments.denominator);
    return {x, {moments.zeroth * scale, moments.first * scale, moments.second * scale}};
  }
};

/// The product of two edges' tails, where the wave that passes one still feels the other:
///   integral over x, y > 0 of exp(-(a x + b y) exp(j pi / 4) - (x^2 + y^2) / 2 + coupling x y).
/// `apart` is sqrt(1 - coupling^2), which the caller has with more digits.
template <class Real>
RF_HD_OUTLINED Complex<Real> coupled_tails(const Tails<Real>& a, const Tails<Real>& b, Real coupling, Real apart) {
  if ((1 + a.x) * (1 + b.x) > 60 * abs(coupling))  // Vogler's series then needs three terms.
    return a.of[0] * b.of[0] + (a.of[1] * b.of[1] + a.of[2] * b.of[2] * (coupling / 2)) * coupling;
  // The quadrant's two sides are half-edges that meet at a corner.
  const auto side = [&](Real own, Real other) {
    const Real aside = (other + coupling * own) / apart;
    return corner_tail(abs(aside), own) * (aside < 0 ? Real(-1) : Real(1));
  };
  const Real a_x = max_of(a.x, Real(1e-6)), b_x = max_of(b.x, Real(1e-6));
  return (side(a_x, b_x) + side(b_x, a_x)) * (1 / apart);
}

}  // namespace rfsim
