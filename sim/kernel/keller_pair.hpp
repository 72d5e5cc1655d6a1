#pragma once
// Where the shortest way between two points touches two edges in turn.

#include "sim/kernel/edge.hpp"

namespace rfsim {

template <class Real>
struct Line {
  Vec3<Real> start, direction;

  RF_HD static Line of(const Edge& edge) { return {edge.start.as<Real>(), edge.direction.as<Real>()}; }
  [[nodiscard]] RF_HD Vec3<Real> at(Real along) const { return start + direction * along; }
  [[nodiscard]] RF_HD Real distance_to(Vec3<Real> point) const { return length(cross(point - start, direction)); }
  [[nodiscard]] RF_HD Real touched_between(Vec3<Real> from, Vec3<Real> to) const {
    return keller_point(direction, from - start, to - start);
  }
};

/// Edges nearer to each other than this are one.
inline constexpr float kTwoEdgesApartM = 2 * kOneWallM;

/// A way past two edges. The directions are those of travel, and differ between the edges if mirrors stand there.
template <class Real>
struct TwoEdgePassage {
  Vec3<Real> incoming, leaving, landing, outgoing;
  Real before_m, between_m, after_m;

  [[nodiscard]] RF_HD Real length_m() const { return before_m + between_m + after_m; }

  /// How fast the way grows along one edge, while the point on the other follows: the second derivative of its length,
  /// over sin^2 beta. `twist` is the cosine of the angle between the edges, as seen along the way between them.
  [[nodiscard]] RF_HD Real curvature_at(int edge, Real twist) const {
    const Real own = edge == 0 ? before_m : after_m, other = edge == 0 ? after_m : before_m;
    return 1 / own + square(twist) / (between_m + other) + (1 - square(twist)) / between_m;
  }
  [[nodiscard]] RF_HD Real spreading(Real twist) const {
    return inverse_sqrt(before_m * after_m * (between_m * length_m() + before_m * after_m * (1 - square(twist))));
  }
};

/// The shortest way between two points that touches two lines in turn.
template <class Real>
struct KellerPair {
  bool exists = false;
  Real along[2];
  TwoEdgePassage<Real> way;
  Real twist;
};

/// It exists if it touches the second line between `low` and `high`, and not where the two cross. The length is convex,
/// so Newton's method is kept within a bracket of its slope.
template <class Real>
RF_HD_OUTLINED KellerPair<Real> keller_pair(Line<Real> first, Line<Real> second, Vec3<Real> from, Vec3<Real> to,
                                            Real low, Real high) {
  constexpr Real kCloseM = sizeof(Real) == sizeof(float) ? Real(1e-3) : Real(1e-9);
  constexpr int kMostSteps = 48;
  KellerPair<Real> pair;
  TwoEdgePassage<Real>& way = pair.way;
  Real along = low;
  for (int step = 0; step < kMostSteps; ++step) {
    const Vec3<Real> landing = second.at(along);
    pair.along[0] = first.touched_between(from, landing);
    pair.along[1] = along;
    const Vec3<Real> leaving = first.at(pair.along[0]);
    way.before_m = length(leaving - from);
    way.between_m = max_of(length(landing - leaving), kCloseM);
    way.after_m = length(to - landing);
    way.incoming = (leaving - from) / way.before_m;
    way.leaving = way.landing = (landing - leaving) / way.between_m;
    way.outgoing = (to - landing) / way.after_m;
    const Vec3<Real> across[2] = {cross(first.direction, way.leaving), cross(second.direction, way.landing)};
    const Real sine_squared = dot(across[1], across[1]);
    pair.twist = dot(across[0], across[1]) * inverse_sqrt(dot(across[0], across[0]) * sine_squared + Real(1e-30));

    const Real slope = dot(way.landing - way.outgoing, second.direction);
    if (step < 2 && !(step == 0 ? slope < 0 : slope > 0)) return pair;
    (slope < 0 ? low : high) = along;
    const Real move = -slope / (sine_squared * way.curvature_at(1, pair.twist));
    if (step >= 2 && (abs(move) < kCloseM || high - low < kCloseM)) break;
    along = step == 0 ? high : (along + move > low && along + move < high ? along + move : (low + high) / 2);
  }
  pair.exists = way.between_m > kTwoEdgesApartM;
  return pair;
}

/// The same with the second point on an edge of this length, or near enough for a corner to show.
template <class Real>
RF_HD KellerPair<Real> keller_pair_on(Line<Real> first, Line<Real> second, Real length_m, Vec3<Real> from,
                                      Vec3<Real> to, Real wavenumber) {
  const auto reach_beyond = [&](Real along) {
    const Real distance = length(to - second.at(along));
    return kCornerFadesTo * sqrt(distance / wavenumber) * distance / max_of(second.distance_to(to), distance / 8);
  };
  return keller_pair(first, second, from, to, -reach_beyond(0), length_m + reach_beyond(length_m));
}

}  // namespace rfsim
