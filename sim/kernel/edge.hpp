#pragma once
// The edge model: what becomes of a wave that meets an edge. Maps and paths both come here for it. An edge is a wedge
// (utd.hpp) whose two faces reflect and transmit as their walls do (wall.hpp).

#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/utd.hpp"
#include "sim/kernel/wall.hpp"

namespace rfsim {

template <class Real>
RF_HD WedgeShape<Real> wedge_shape(const Edge& edge) {
  return {edge.tangent.as<Real>(), edge.normal.as<Real>(), static_cast<Real>(edge.exterior)};
}

/// How far along an edge the shortest way between two points touches it. One lies `radius` off the edge's line at
/// `along`, and the other at `away` from where the line starts.
template <class Real>
RF_HD Real keller_point(Vec3<Real> direction, Real along, Real radius, Vec3<Real> away) {
  const Real other_radius = length(cross(away, direction));
  return (along * other_radius + dot(away, direction) * radius) / (radius + other_radius);
}

template <class Real>
RF_HD Real keller_point(Vec3<Real> direction, Vec3<Real> first, Vec3<Real> second) {
  return keller_point(direction, dot(first, direction), length(cross(first, direction)), second);
}

/// Which ends of an edge are corners in open air. One that stands on a face goes on as its own mirror image.
struct OpenEnds {
  bool begin = false, end = false;

  /// From a point of the edge, in metres.
  template <class Real>
  [[nodiscard]] RF_HD EdgeSpan<Real> span_from(const Edge& edge, Real along_m) const {
    return {begin ? -along_m : -kFar, end ? static_cast<Real>(edge.length) - along_m : kFar};
  }
};

/// A point beside an edge is this far out in the open, which is clear of every face that counts as part of it.
RF_HD Vec3f clear_of(const Edge& edge, float tolerance) {
  const WedgeShape<float> wedge = wedge_shape<float>(edge);
  const float clearance = max_of(2 * tolerance, static_cast<float>(1.5 * kOneWallM));
  const Complex<float> middle = phasor(wedge.n * kPi<float> / 2) * clearance;
  return wedge.tangent * middle.re + wedge.normal * middle.im;
}

RF_HD_OUTLINED inline OpenEnds open_ends_of(BvhView bvh, const Edge& edge) {
  constexpr double kReachM = 3 * kOneWallM;
  bool is_open[2];
  for (int end = 0; end < 2; ++end) {
    const Vec3f start = edge.point_at(end * edge.length - kReachM).as<float>() + clear_of(edge, 0);
    is_open[end] = !BvhTracer{bvh}.blocked({start, edge.direction.as<float>(), static_cast<float>(2 * kReachM)});
  }
  return {is_open[0], is_open[1]};
}

/// A field by its components in an EdgeBasis.
template <class Real>
struct EdgeField {
  Complex<Real> soft, hard;

  RF_HD static EdgeField of(const Field<Real>& field, const EdgeBasis<Plain<Real>>& basis) {
    return {field.along(basis.soft.template as<Real>()), field.along(basis.hard.template as<Real>())};
  }

  friend RF_HD EdgeField operator*(const EdgeMatrix<Real>& d, const EdgeField& field) {
    return {d.soft_soft * field.soft + d.soft_hard * field.hard, d.hard_soft * field.soft + d.hard_hard * field.hard};
  }

  [[nodiscard]] RF_HD Real power() const { return norm(soft) + norm(hard); }

  /// Where a unit field of each kind has become these.
  [[nodiscard]] RF_HD Field<Real> along(const Field<Real>& soft_field, const Field<Real>& hard_field) const {
    return soft_field * soft + hard_field * hard;
  }
  [[nodiscard]] RF_HD Field<Real> along(const EdgeBasis<Plain<Real>>& basis) const {
    return along({basis.soft.template as<Real>(), {}}, {basis.hard.template as<Real>(), {}});
  }
};

/// A way past an edge. The directions are those of travel, on one Keller cone; the lengths are unfolded.
template <class Real>
struct EdgePassage {
  Vec3<Real> incoming, outgoing;
  Real before_m, after_m;

  [[nodiscard]] RF_HD Real distance_m() const { return before_m * after_m / (before_m + after_m); }
  [[nodiscard]] RF_HD Real spreading() const { return inverse_sqrt(before_m * after_m * (before_m + after_m)); }
};

/// The walls at one frequency, as edges see them.
template <class Real>
struct EdgeMedia {
  typename SlabTable<Real>::Type slabs;
  Plain<Real> wavenumber;
  bool transmits;  ///< Whether rays go through walls.
};

/// The two faces of an edge, for `wedge_jumps`.
template <class Real>
struct EdgeFaces {
  const Edge& edge;
  EdgeMedia<Real> media;

  [[nodiscard]] RF_HD Slab<Real> slab(int face) const {
    Slab<Real> wall = slab_of(media.slabs, edge.material[face]).seen(edge.shows_back[face]);
    if (wall.is_facade()) wall.kind = WallKind::half_space;  // Nothing comes out of its far side.
    return wall;
  }

  RF_HD SlabResponse<Real> operator()(int face, Real cosine) const {
    const Slab<Real> wall = slab(face);
    const SlabResponse<Real> smooth = slab_response(wall, cosine);
    const PolarizedPair<Real> reflection = smooth.reflection * sqrt(wall.specular_share());
    if (!media.transmits || wall.kind == WallKind::half_space) return {reflection, {}};
    return {reflection, smooth.transmission * without_replaced_air(wall, cosine)};
  }
};

/// 1 for a face whose echo is summed by physical optics. It passes to 0 as the face's area outgrows the square of the
/// Fresnel zone's radius 8 to 16 times; from there on the face is a mirror with edges. For ends at s' and s,
/// `distance_m` is s' s / (s' + s).
template <class Real>
RF_HD Real small_share(uint16_t mirror_side_mm, Real distance_m, Real wavenumber) {
  const Real zones =
      square(Real(1e-3) * mirror_side_mm) * wavenumber / (2 * kPi<Real> * max_of(distance_m, Real(1e-6)));
  return mirror_side_mm == UINT16_MAX ? 0 : fading<Real>(zones, 8, 16);
}

/// Physical optics has the term of a small face that both rays lie before. A target's edges only form its shadow.
template <class Real>
RF_HD TermShares term_shares(const Edge& edge, const WedgeAngles<Real>& rays, Real distance_m, Real wavenumber) {
  if ((edge.mirror_side_mm[0] & edge.mirror_side_mm[1]) == UINT16_MAX) return {};
  const Real all = edge.is_of_target ? fading<Real>(abs(rays.high() - rays.low() - kPi<Real>), 0.5, 1) : 1;
  const auto of_face = [&](int face, bool lie_before) {
    return static_cast<float>(lie_before ? all * (1 - small_share(edge.mirror_side_mm[face], distance_m, wavenumber))
                                         : all);
  };
  return {{static_cast<float>(all), static_cast<float>(all), of_face(0, rays.high() < kPi<Real>),
           of_face(1, rays.low() > (rays.n - 1) * kPi<Real>)}};
}

/// The coefficient of an edge whose ends do not show, as for rays: they sum powers, to which corners add nothing.
template <class Real>
RF_HD EdgeMatrix<Real> edge_coefficient(const Edge& edge, const EdgeMedia<Real>& media, const EdgePassage<Real>& way) {
  const auto rays = WedgeAngles<Real>::of(wedge_shape<Real>(edge), way.incoming, way.outgoing);
  return wedge_coefficient<Real>(
      rays, way.before_m, way.after_m, media.wavenumber, EdgeFaces<Real>{edge, media},
      [](Real a) { return fresnel_tail(a); }, term_shares(edge, rays, way.distance_m(), media.wavenumber));
}

/// Fresnel units in a metre along an edge.
template <class Real>
RF_HD Real fresnel_scale(Vec3<Real> direction, const EdgePassage<Real>& way, Real wavenumber) {
  return length(cross(direction, way.incoming)) * sqrt(wavenumber / way.before_m + wavenumber / way.after_m);
}

/// With the waves of its corners. The Keller point may lie beyond one.
template <class Real>
RF_HD_OUTLINED EdgeMatrix<Real> edge_coefficient(const Edge& edge, const EdgeMedia<Real>& media,
                                                 const EdgePassage<Plain<Real>>& way, EdgeSpan<Plain<Real>> span_m) {
  using Length = Plain<Real>;
  const EdgeSpan<Length> span = span_m * fresnel_scale(edge.direction.as<Length>(), way, media.wavenumber);
  const auto rays = WedgeAngles<Length>::of(wedge_shape<Length>(edge), way.incoming, way.outgoing);
  return wedge_coefficient<Real>(
      rays, way.before_m, way.after_m, media.wavenumber, EdgeFaces<Real>{edge, media},
      [&](Length a) { return finite_tail(a, span); }, term_shares(edge, rays, way.distance_m(), media.wavenumber));
}

/// A point in cylindrical coordinates about an edge.
struct PointByEdge {
  float along_m, angle_rad, radius_m;
};

/// False if the point is behind the edge's faces.
RF_HD bool locate_by_edge(const Edge& edge, Vec3d point, PointByEdge& place) {
  constexpr float kRoundingRad = 1e-5F;
  const Vec3d away = point - edge.start;
  const auto across = Vec3d{dot(away, edge.tangent), dot(away, edge.normal), 0}.as<float>();
  const WedgeShape<float> wedge{{1, 0, 0}, {0, 1, 0}, static_cast<float>(edge.exterior)};
  place = {static_cast<float>(dot(away, edge.direction)), wedge.angle_of(across), length(across)};
  return place.radius_m > 0 && place.angle_rad > -kRoundingRad && place.angle_rad < wedge.n * kPi<float> + kRoundingRad;
}

/// At most this share of what free space would bring along the same length gets past an edge.
RF_HD float most_diffracted_share(PointByEdge from, PointByEdge to, float exterior, float wavenumber) {
  // Each term of the coefficient is below 1 / (angle from its boundary).
  const float turn = std::abs(from.angle_rad - to.angle_rad), sum = from.angle_rad + to.angle_rad;
  const auto term = [](float angle) { return 1 / (std::abs(kPi<float> - angle) + 1e-6F); };
  const float terms = term(turn) + term(sum) + term(2 * exterior * kPi<float> - sum);
  const float length_m = std::sqrt(square(from.radius_m + to.radius_m) + square(to.along_m - from.along_m));
  return min_of(square(terms) * length_m / (2 * kPi<float> * wavenumber * from.radius_m * to.radius_m), 1.F);
}

}  // namespace rfsim
