#pragma once
// A wave that meets two edges, at any orientation. Each term of one wedge is joined with each of the other by the exact
// integral over two knife edges, which is the form of Albani (IEEE Trans. Antennas Propag. 53(2), 2005). It holds where
// the second edge lies in a transition region of the first, where a product of two coefficients does not.

#include "sim/kernel/keller_pair.hpp"

namespace rfsim {

/// What the way between the edges does to the first one's basis.
template <class Real>
struct BetweenEdges {
  Field<Real> soft, hard;         ///< What a unit field of each kind becomes.
  EdgeBasis<Plain<Real>> turned;  ///< The two axes, as the mirrors turn them.
  bool has_mirrors = false;

  RF_HD static BetweenEdges leaving(const Edge& edge, Vec3<Plain<Real>> direction) {
    const auto basis = edge_basis(wedge_shape<Plain<Real>>(edge), direction);
    return {{basis.soft.template as<Real>(), {}}, {basis.hard.template as<Real>(), {}}, basis};
  }
  RF_HD void turn_at(Vec3<Plain<Real>> normal) {
    turned = {mirrored(turned.soft, normal), mirrored(turned.hard, normal)};
    has_mirrors = true;
  }
};

/// The angles at two wedges. A way that runs along a face of both is put exactly on it.
template <class Real>
struct TwoWedgeAngles {
  WedgeAngles<Real> at[2];
  int common_face[2] = {-1, -1};
  bool are_open;

  RF_HD TwoWedgeAngles(const Edge& first, const Edge& second, const TwoEdgePassage<Real>& way, bool has_mirrors)
      : at{WedgeAngles<Real>::of(wedge_shape<Real>(first), way.incoming, way.leaving),
           WedgeAngles<Real>::of(wedge_shape<Real>(second), way.landing, way.outgoing)} {
    const auto face_along = [](const Edge& edge, Real angle, const Edge& other) {
      constexpr Real kAlongRad = Real(0.1);
      const int face = angle < kAlongRad ? 0 : (angle > Real(edge.exterior) * kPi<Real> - kAlongRad ? 1 : -1);
      return face >= 0 && other.has_surface(edge.surface[face]) ? face : -1;
    };
    if (!has_mirrors) {
      common_face[0] = face_along(first, at[0].to, second);
      common_face[1] = face_along(second, at[1].from, first);
    }
    if (shares_face()) at[0].to = Real(common_face[0]) * at[0].n * kPi<Real>;
    if (common_face[1] >= 0) at[1].from = Real(common_face[1]) * at[1].n * kPi<Real>;
    // A way that leaves its face meets that face's rim first. Along a sheet, the two sides' waves all but cancel.
    are_open = at[0].are_open() && at[1].are_open() && shares_face() == (common_face[1] >= 0) &&
               !(shares_face() && (first.is_sheet() || second.is_sheet()));
  }

  [[nodiscard]] RF_HD bool shares_face() const { return common_face[0] >= 0; }
  /// Whether the way bends round an edge, which then hides the other one's own wave.
  [[nodiscard]] RF_HD bool is_in_shadow_of(int edge) const {
    return Boundary<Real>::of(at[edge], kShadowTerm).weight < 0;
  }
};

namespace two_edge_detail {

template <class Real>
RF_HD_OUTLINED WedgeJumps<Real> jumps_of(const Edge& edge, const EdgeMedia<Real>& media,
                                         const WedgeAngles<Plain<Real>>& rays) {
  return wedge_jumps<Real>(rays, EdgeFaces<Real>{edge, media});
}

/// Along a face, a wave and its mirror image are 2 W times the wave alone, where W is Norton's attenuation function
/// (Proc. IRE 25(9), 1937): 1 on a conductor for the field normal to it, and next to nothing otherwise. With the face's
/// reflection r at the grazing angle 1 / sqrt(k s), W is I_1 at exp(j pi / 4) (1 - r) / (1 + r).
template <class Real>
RF_HD EdgeMatrix<Real> grazing_reflection(const Slab<Real>& face, Plain<Real> length_rad) {
  const auto smooth = slab_response(face, Real(min_of(inverse_sqrt(length_rad), Plain<Real>(1)))).reflection;
  const auto image = [&](Complex<Real> r) {
    if (!(norm(Real(1) + r) > Real(1e-8))) return Complex<Real>{-1, 0};
    const Complex<Real> y = (Real(1) - r) / (Real(1) + r) * Complex<Real>{Real(kRootHalf), Real(kRootHalf)};
    const TailMoments<Real> moments = tail_moments(Complex<Real>{abs(y.re), y.im});
    return Real(-1) + moments.first / moments.denominator * Real(2);
  };
  const Real smooth_part = sqrt(face.specular_share());
  return {image(smooth.te) * smooth_part, {}, {}, image(smooth.tm) * smooth_part};
}

/// The terms of one wedge that count, and how each changes as the way between the edges turns.
template <class Real>
struct Terms {
  int count = 0, term[kWedgeTerms];
  Real weight[kWedgeTerms], sense[kWedgeTerms];
  Tails<Real> tails[kWedgeTerms];

  /// `inner` is the angle of the way between the edges. `distance_m` is the L of a single wedge.
  RF_HD Terms(const Edge& edge, const WedgeAngles<Real>& rays, Real inner, int common_face, Real distance_m,
              Real wavenumber) {
    const Real root_kl = sqrt(wavenumber * distance_m) * rays.sin_beta();
    const TermShares shares = term_shares(edge, rays, distance_m, wavenumber);
    for (int which = 0; which < kWedgeTerms; ++which) {
      // The reflection in a common face belongs to both wedges, and counts once.
      if (common_face >= 0 && (which == kTwinTerm || which == kFace0Term + common_face)) continue;
      const auto boundary = Boundary<Real>::of(rays, which);
      const bool grows =
          inner > rays.low() ? Boundary<Real>::grows_with_high(which) : Boundary<Real>::grows_with_low(which);
      term[count] = which;
      weight[count] = -boundary.weight * shares.of[which] * sqrt(distance_m / kPi<Real>) / (2 * rays.n);
      sense[count] = grows == (boundary.weight > 0) ? 1 : -1;
      tails[count++] = Tails<Real>::at(2 * root_kl * boundary.half_sine);
    }
  }
};

/// What their corners leave of two edges' wave, `aside` from the nearest boundary. The points on edges that run side by
/// side slide together, so the narrower span counts; those on crossed edges slide each by itself.
template <class Real>
RF_HD Complex<Real> left_by_corners(EdgeSpan<Real> first, EdgeSpan<Real> second, Real alignment, Real aside) {
  if (min_of(min_of(-first.begin, first.end), min_of(-second.begin, second.end)) > kCornerFadesTo) return {1, 0};
  const Complex<Real> endless = reciprocal(fresnel_tail(aside));
  if (square(alignment) < Real(0.5)) return finite_tail(aside, first) * finite_tail(aside, second) * endless * endless;
  if (alignment < 0) second = {-second.end, -second.begin};
  const EdgeSpan<Real> both{max_of(first.begin, second.begin), min_of(first.end, second.end)};
  return both.begin < both.end ? finite_tail(aside, both) * endless : Complex<Real>{0, 0};
}

}  // namespace two_edge_detail

template <class Real>
struct TwoEdgeCoefficient {
  EdgeMatrix<Real> matrix;  ///< In metres, from the basis of the ray that meets the first edge to the last ray's.
  Plain<Real> spreading;    ///< As for one edge, the field is that at 1 m from the source times both.
};

/// The spans are in metres.
template <class Real>
RF_HD_OUTLINED TwoEdgeCoefficient<Real> two_edge_coefficient(
    const Edge& first, const Edge& second, const EdgeMedia<Real>& media, const TwoEdgePassage<Plain<Real>>& way,
    const BetweenEdges<Real>& between, EdgeSpan<Plain<Real>> first_span = {}, EdgeSpan<Plain<Real>> second_span = {}) {
  using Length = Plain<Real>;
  using namespace two_edge_detail;
  const TwoWedgeAngles<Length> angles(first, second, way, between.has_mirrors);
  if (!angles.are_open) return {{}, 0};
  const EdgeBasis<Length> landing = edge_basis(wedge_shape<Length>(second), way.landing);
  const Length twist = clamp_to(dot(between.turned.hard, landing.hard), Length(-1), Length(1));
  const Length to_second = way.before_m + way.between_m, from_first = way.between_m + way.after_m;
  // The square of how closely the ways past the two edges follow each other, and what that lacks of 1.
  const Length tied = way.before_m * way.after_m / (to_second * from_first);
  const Length loose = way.between_m * way.length_m() / (to_second * from_first);
  const Length apart = sqrt(loose + tied * (1 - square(twist))), coupling = -sqrt(tied) * twist;
  const Length stretch = square(apart) / loose * way.between_m;
  const Terms<Length> early(first, angles.at[0], angles.at[0].to, angles.common_face[0],
                            stretch * way.before_m / to_second, media.wavenumber);
  const Terms<Length> late(second, angles.at[1], angles.at[1].from, angles.common_face[1],
                           stretch * way.after_m / from_first, media.wavenumber);

  const WedgeJumps<Real> at_first = jumps_of(first, media, angles.at[0]),
                         at_second = jumps_of(second, media, angles.at[1]);
  const auto soft = EdgeField<Real>::of(between.soft, landing), hard = EdgeField<Real>::of(between.hard, landing);
  EdgeMatrix<Real> carried{soft.soft, hard.soft, soft.hard, hard.hard}, sum{};
  Length nearest = kFar;
  for (int image = 0; image < (angles.shares_face() ? 2 : 1); ++image) {
    if (image > 0) {
      carried = carried * grazing_reflection(EdgeFaces<Real>{first, media}.slab(angles.common_face[0]),
                                             media.wavenumber * way.between_m);
    }
    for (int q = 0; q < late.count; ++q) {
      EdgeMatrix<Real> arriving{};
      for (int p = 0; p < early.count; ++p) {
        const Length own = (image > 0 ? -coupling : coupling) * early.sense[p] * late.sense[q];
        const Length a = early.tails[p].x, b = late.tails[q].x;
        if (image == 0) nearest = min_of(nearest, a * a + b * b + 2 * own * a * b);
        const Complex<Length> both = coupled_tails(early.tails[p], late.tails[q], own, apart);
        arriving =
            arriving + at_first.of[early.term[p]] * (both * (early.weight[p] * late.weight[q])).template as<Real>();
      }
      sum = sum + at_second.of[late.term[q]] * (carried * arriving);
    }
  }
  const auto scale_at = [&](int edge) {
    return angles.at[edge].sin_beta() * sqrt(media.wavenumber * way.curvature_at(edge, twist));
  };
  const Complex<Length> left = left_by_corners(first_span * scale_at(0), second_span * scale_at(1),
                                               dot(between.turned.soft, landing.soft), sqrt(abs(nearest)) / apart);
  return {sum * left.template as<Real>(), way.spreading(twist)};
}

}  // namespace rfsim
