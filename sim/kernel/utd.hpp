#pragma once
// Wedge diffraction by the uniform theory of Kouyoumjian and Pathak (Proc. IEEE 62(11), 1974, equation (25)), with
// the faces' reflection as in Luebbers (1984) and Holm (2000). Each face reflects at the lower of the two rays'
// grazing angles, as a full 2 x 2 matrix. That makes the coefficient reciprocal, continuous with geometrical optics
// at every boundary, also at skew incidence, and exact for a perfect conductor. A shadow lacks only what the faces do
// not let through, as in Burnside and Burgener (1983).

#include <type_traits>

#include "sim/kernel/edge_integrals.hpp"
#include "sim/kernel/slab.hpp"

namespace rfsim {

/// For geometry, which has no derivatives.
template <class Real>
using Plain = std::conditional_t<std::is_same_v<Real, float>, float, double>;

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

  RF_HD static EdgeMatrix identity() { return {{1, 0}, {}, {}, {1, 0}}; }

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

/// Where the two rays lie round a wedge.
template <class Real>
struct WedgeAngles {
  Real from, to;  ///< The arriving ray's and the leaving one's.
  Real cos_beta, n;

  /// The directions are those of travel, on one Keller cone.
  RF_HD static WedgeAngles of(const WedgeShape<Real>& wedge, Vec3<Real> incoming, Vec3<Real> outgoing) {
    return {wedge.angle_of(-incoming), wedge.angle_of(outgoing), dot(incoming, wedge.axis()), wedge.n};
  }

  [[nodiscard]] RF_HD Real low() const { return min_of(from, to); }
  [[nodiscard]] RF_HD Real high() const { return max_of(from, to); }
  [[nodiscard]] RF_HD Real sin_beta() const { return sqrt(1 - square(cos_beta)); }
  [[nodiscard]] RF_HD bool are_open() const {
    return low() >= 0 && high() <= n * kPi<Real> && square(cos_beta) <= Real(0.999999);
  }
};

/// A wedge's coefficient has a term for each boundary of geometrical optics: that of the shadow, its twin the other way
/// round the wedge, and those of the two faces' reflections.
enum WedgeTerm : int { kShadowTerm, kTwinTerm, kFace0Term, kFace1Term, kWedgeTerms };

/// How a ray lies to one boundary. The term is `weight` times the tail at 2 sqrt(k L) sin(beta) `half_sine`.
template <class Real>
struct Boundary {
  Real half_sine;
  Real weight;  ///< cot(angle / 2n) `half_sine` sqrt(2). It is positive on the lit side.

  /// Whether the term's angle grows with the higher of the two rays'; and with the lower.
  RF_HD static bool grows_with_high(int term) { return term == kTwinTerm || term == kFace1Term; }
  RF_HD static bool grows_with_low(int term) { return term == kShadowTerm || term == kFace1Term; }

  RF_HD static Boundary of(const WedgeAngles<Real>& rays, int term) {
    // Above rounding in double precision, so that a ray exactly on a boundary always falls to the same side: one that
    // touches an edge is blocked by it, and one that touches a mirror's rim is reflected.
    const Real tie = term < kFace0Term ? Real(-1e-11) : Real(1e-11);
    const Real angle = kPi<Real> + ((grows_with_low(term) ? rays.low() : -rays.low()) +
                                    (grows_with_high(term) ? rays.high() : -rays.high()));
    const Real period = 2 * kPi<Real> * rays.n;
    const Real offset = angle - period * rint(angle / period);
    const Real half_sine = abs(sin(offset / 2));
    const Real cotangent =
        abs(offset) < Real(1e-4) ? (offset + tie > 0 ? rays.n : -rays.n) : half_sine / tan(offset / (2 * rays.n));
    return {half_sine, cotangent * Real(2 * kRootHalf)};
  }
};

/// How much of each term an edge keeps.
struct TermShares {
  float of[kWedgeTerms] = {1, 1, 1, 1};
};

/// What geometrical optics gains at each boundary, between the edge-fixed bases.
template <class Real>
struct WedgeJumps {
  EdgeMatrix<Real> of[kWedgeTerms];
};

namespace utd_detail {

/// A face as a ray meets it at `grazing`. The TE axis is (p, q) in that ray's basis, and (p, -q) in its mirror ray's.
template <class Real>
struct FaceMeeting {
  SlabResponse<Real> wall;
  Real q_squared, pq;

  /// `skew` is the cosine of the angle to the edge, negated if the leaving ray is the one nearer to face 0.
  template <class Faces>
  RF_HD FaceMeeting(const Faces& faces, int face, Plain<Real> grazing, Plain<Real> sin_beta, Plain<Real> skew) {
    const Complex<Plain<Real>> turn = phasor(grazing);
    wall = faces(face, Real(sin_beta * abs(turn.im)));
    const Plain<Real> p = -turn.re, q = turn.im * skew, total = p * p + q * q;
    q_squared = total > 1e-20F ? q * q / total : 0;
    pq = total > 1e-20F ? p * q / total : 0;
  }

  [[nodiscard]] RF_HD bool is_opaque() const { return !(norm(wall.transmission.te) + norm(wall.transmission.tm) > 0); }

  [[nodiscard]] RF_HD EdgeMatrix<Real> reflection() const {
    const Complex<Real> te = wall.reflection.te, tm = wall.reflection.tm, sum = te + tm;
    return {te - sum * q_squared, sum * pq, sum * -pq, tm - sum * q_squared};
  }

  [[nodiscard]] RF_HD EdgeMatrix<Real> transmission(bool of_arriving_ray) const {
    const Complex<Real> te = wall.transmission.te, tm = wall.transmission.tm, gap = te - tm;
    const Complex<Real> crossed = gap * (of_arriving_ray ? pq : -pq);
    return {te - gap * q_squared, crossed, crossed, tm + gap * q_squared};
  }
};

}  // namespace utd_detail

/// `faces(face, cos_incidence)` gives that face's SlabResponse.
template <class Real, class Faces>
RF_HD WedgeJumps<Real> wedge_jumps(const WedgeAngles<Plain<Real>>& rays, const Faces& faces) {
  const bool forward = rays.from < rays.to;
  const Plain<Real> skew = rays.from == rays.to ? 0 : (forward ? rays.cos_beta : -rays.cos_beta);
  const utd_detail::FaceMeeting<Real> face0(faces, 0, rays.low(), rays.sin_beta(), skew);
  const utd_detail::FaceMeeting<Real> face1(faces, 1, rays.n * kPi<Plain<Real>> - rays.high(), rays.sin_beta(), skew);
  const auto in_turn = [&](const EdgeMatrix<Real>& at0, const EdgeMatrix<Real>& at1) {
    return (forward ? at1 : at0) * (forward ? at0 : at1);
  };
  WedgeJumps<Real> jumps{{EdgeMatrix<Real>::identity(), {}, face0.reflection(), face1.reflection()}};
  jumps.of[kTwinTerm] = in_turn(jumps.of[kFace0Term], jumps.of[kFace1Term]);
  if (face0.is_opaque() || face1.is_opaque()) return jumps;
  const EdgeMatrix<Real> through0 = face0.transmission(forward), through1 = face1.transmission(!forward);
  // The two faces of a sheet are one wall.
  jumps.of[kShadowTerm] = jumps.of[kShadowTerm] + (rays.n > 1.99F ? (through0 + through1) * Complex<Real>{-0.5F, 0}
                                                                  : in_turn(through0, through1) * Complex<Real>{-1, 0});
  return jumps;
}

/// The coefficient D, in sqrt(m). A source of field E / r, `before_m` from the edge, gives the field
/// D E / sqrt(before after (before + after)) at `after_m` behind it. D is zero unless both rays are on the open side.
/// `tail` is `fresnel_tail`, or what stands for it.
template <class Real, class Faces, class Tail>
RF_HD EdgeMatrix<Real> wedge_coefficient(const WedgeAngles<Plain<Real>>& rays, Plain<Real> before_m,
                                         Plain<Real> after_m, Plain<Real> wavenumber, const Faces& faces,
                                         const Tail& tail, TermShares shares = {}) {
  if (!rays.are_open()) return {};
  const Plain<Real> distance = before_m * after_m / (before_m + after_m);
  const Plain<Real> root_kl = sqrt(wavenumber * distance) * rays.sin_beta();
  const Plain<Real> scale = -sqrt(distance / kPi<Plain<Real>>) / (2 * rays.n);
  const WedgeJumps<Real> jumps = wedge_jumps<Real>(rays, faces);
  const auto term = [&](int which) {
    const auto boundary = Boundary<Plain<Real>>::of(rays, which);
    return jumps.of[which] *
           (tail(2 * root_kl * boundary.half_sine) * (boundary.weight * scale * shares.of[which])).template as<Real>();
  };
  return term(kShadowTerm) + term(kTwinTerm) + term(kFace0Term) + term(kFace1Term);
}

}  // namespace rfsim
