#pragma once
// Wedge diffraction by the uniform theory of Kouyoumjian and Pathak (Proc. IEEE 62(11), 1974, equation (25)), with
// the faces' reflection as in Luebbers (1984) and Holm (2000). Each face reflects at the lower of the two rays'
// grazing angles, as a full 2 x 2 matrix. That makes the coefficient reciprocal, continuous with geometrical optics
// at every boundary, also at skew incidence, and exact for a perfect conductor.

#include "sim/kernel/fresnel_integral.hpp"

namespace rfsim {

/// Angles round the edge run from face 0 through the open side to face 1.
template <class Real>
struct WedgeShape {
  Vec3<Real> tangent;  ///< Unit, in face 0, at right angles to the edge and pointing away from it.
  Vec3<Real> normal;   ///< Unit, of face 0, towards the open side.
  Real n;              ///< The open side spans n pi; above 1, and 2 for a sheet.

  [[nodiscard]] RF_HD Vec3<Real> axis() const { return cross(tangent, normal); }

  /// The angle at which a direction leaves the edge, 0 to n pi if it is on the open side. The solid is split down its
  /// middle, so that a direction just behind face 0 is just below 0.
  [[nodiscard]] RF_HD Real angle_of(Vec3<Real> away) const {
    const Real angle = atan2(dot(away, normal), dot(away, tangent));
    return angle < (n / 2 - 1) * kPi<Real> ? angle + 2 * kPi<Real> : angle;
  }

  [[nodiscard]] RF_HD bool opens_to(Real angle) const { return angle >= 0 && angle <= n * kPi<Real>; }
};

/// The field axes of a ray that meets or leaves an edge, from the way it travels: `hard` is at right angles to the
/// edge.
template <class Real>
struct EdgeBasis {
  Vec3<Real> soft, hard;
};

template <class Real>
RF_HD EdgeBasis<Real> edge_basis(const WedgeShape<Real>& wedge, Vec3<Real> direction) {
  const Vec3<Real> hard = normalized(cross(wedge.axis(), direction));
  return {cross(hard, direction), hard};
}

/// Takes (soft, hard) components to (soft, hard) components; each member is named output first.
template <class Real>
struct EdgeMatrix {
  Complex<Real> soft_soft, soft_hard, hard_soft, hard_hard;

  friend RF_HD EdgeMatrix operator+(const EdgeMatrix& a, const EdgeMatrix& b) {
    return {a.soft_soft + b.soft_soft, a.soft_hard + b.soft_hard, a.hard_soft + b.hard_soft, a.hard_hard + b.hard_hard};
  }
  friend RF_HD EdgeMatrix operator*(const EdgeMatrix& a, Complex<Real> s) {
    return {a.soft_soft * s, a.soft_hard * s, a.hard_soft * s, a.hard_hard * s};
  }
  friend RF_HD EdgeMatrix operator*(const EdgeMatrix& a, const EdgeMatrix& b) {
    return {
        a.soft_soft * b.soft_soft + a.soft_hard * b.hard_soft, a.soft_soft * b.soft_hard + a.soft_hard * b.hard_hard,
        a.hard_soft * b.soft_soft + a.hard_hard * b.hard_soft, a.hard_soft * b.soft_hard + a.hard_hard * b.hard_hard};
  }
};

namespace utd_detail {

/// cot(angle / 2n) F(k L a) over sqrt(2 k L) exp(j pi / 4). A ray exactly on the term's boundary counts as lit if
/// `bias` is positive: a ray that touches an edge is blocked by it, and one that touches a mirror's rim is reflected.
template <class Real>
RF_HD Complex<Real> transition_term(Real angle, Real n, Real root_kl, Real bias) {
  const Real period = 2 * kPi<Real> * n;
  const Real offset = angle - period * rint(angle / period);
  const Real half_sine = abs(sin(offset / 2));
  const Real cotangent = abs(offset) < Real(1e-4) ? (offset + bias > 0 ? n : -n) : half_sine / tan(offset / (2 * n));
  return fresnel_tail(2 * root_kl * half_sine) * (cotangent * Real(2 * kRootHalf));
}

/// A face's reflection between the edge-fixed bases, for a mirror ray at `grazing` from the face. `skew` is the
/// cosine of the angle to the edge, negated if the diffracted ray is the one nearer to the face.
template <class Real, class Reflect>
RF_HD EdgeMatrix<Real> face_reflection(const Reflect& reflect, int face, Real grazing, Real sin_beta, Real skew) {
  const Complex<Real> turn = phasor(grazing);
  const auto mirror = reflect(face, sin_beta * abs(turn.im));
  // The TE axis is (p, q) in the incident ray's basis and (p, -q) in the mirror ray's.
  const Real p = -turn.re;
  const Real q = turn.im * skew;
  const Real total = p * p + q * q;
  const Real q_squared = total > Real(1e-20) ? q * q / total : Real(0);
  const Real pq = total > Real(1e-20) ? p * q / total : Real(0);
  const Complex<Real> sum = mirror.te + mirror.tm;
  return {mirror.te - sum * q_squared, sum * pq, sum * -pq, mirror.tm - sum * q_squared};
}

}  // namespace utd_detail

/// The coefficient D, in sqrt(m). A source of field E / r, `before_m` from the edge, gives the field
/// D E / sqrt(before after (before + after)) at `after_m` behind it. `incoming` and `outgoing` are the unit directions
/// of travel, on one Keller cone. D is zero unless both are on the open side.
/// `reflect(face, cos_incidence)` gives that face's `te` and `tm`, which are -1 and +1 for a perfect conductor.
template <class Real, class Reflect>
RF_HD EdgeMatrix<Real> wedge_coefficient(const WedgeShape<Real>& wedge, Vec3<Real> incoming, Vec3<Real> outgoing,
                                         Real before_m, Real after_m, Real wavenumber, const Reflect& reflect) {
  // Above rounding in double precision, so that a ray exactly on a boundary always falls to the same side.
  const auto tie = Real(1e-11);
  const Real from = wedge.angle_of(-incoming);
  const Real to = wedge.angle_of(outgoing);
  const Real cos_beta = dot(incoming, wedge.axis());
  if (!wedge.opens_to(from) || !wedge.opens_to(to) || square(cos_beta) > Real(0.999999)) return {};

  const Real sin_beta = sqrt(1 - square(cos_beta));
  const Real distance = before_m * after_m / (before_m + after_m);
  const Real root_kl = sqrt(wavenumber * distance) * sin_beta;
  const auto term = [&](Real angle, Real bias) {
    return utd_detail::transition_term<Real>(kPi<Real> + angle, wedge.n, root_kl, bias);
  };
  const bool forward = from < to;
  const Real low = min_of(from, to);
  const Real high = max_of(from, to);
  const Real skew = from == to ? Real(0) : (forward ? cos_beta : -cos_beta);
  const EdgeMatrix<Real> face0 = utd_detail::face_reflection(reflect, 0, low, sin_beta, skew);
  const EdgeMatrix<Real> face1 = utd_detail::face_reflection(reflect, 1, wedge.n * kPi<Real> - high, sin_beta, skew);

  const Complex<Real> shadow = term(low - high, -tie);
  const EdgeMatrix<Real> sum = EdgeMatrix<Real>{shadow, {}, {}, shadow} +
                               (forward ? face1 * face0 : face0 * face1) * term(high - low, -tie) +
                               face0 * term(-low - high, tie) + face1 * term(low + high, tie);
  return sum * Complex<Real>{-sqrt(distance / kPi<Real>) / (2 * wedge.n), 0};
}

}  // namespace rfsim
