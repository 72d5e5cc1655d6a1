#pragma once
// Propagation over roofs and terrain. Between two points that both have open sky above them, its one field replaces
// the direct path and the bare single-edge paths that `replaced_by_roof_path` names.

#include "sim/kernel/edge.hpp"
#include "sim/kernel/roof_profile.hpp"

namespace rfsim {

/// The string pulled taut over the profile.
template <class Real>
struct RoofPath {
  /// The field over that of free space along the string, for either polarisation: 1 for a line well clear of all
  /// edges, 0 if the line is blocked by something that has no ridge.
  Complex<Real> factor;
  Real length_m;
  /// The string runs from points[0] to points[bends + 1], which are the two ends.
  uint32_t bends;
  Vec3<Real> points[kMaxKnifeEdges + 2];

  [[nodiscard]] RF_HD Vec3<Real> departure() const { return normalized(points[1] - points[0]); }
};

namespace roof_detail {

/// Fills in the indices of the profile's upper convex hull, and returns their number.
template <class Real>
RF_HD uint32_t upper_hull(const RoofProfile<Real>& profile, uint8_t* hull) {
  uint32_t size = 0;
  for (uint32_t i = 0; i < profile.size(); ++i) {
    while (size > 1 && profile.depth(profile[hull[size - 2]], profile[hull[size - 1]], profile[i]) >= 0) --size;
    hull[size++] = static_cast<uint8_t>(i);
  }
  return size;
}

/// Fills in the knife edges, and returns the string's length.
template <class Real>
RF_HD Real lay_out_edges(const RoofProfile<Real>& profile, const uint8_t* hull, uint32_t hull_size, Real root_k,
                         KnifeEdge<Real>* edges) {
  constexpr Real kClosestM = Real(2e-3);  // Edges at one distance would divide by zero.
  Real distance = 0;
  ProfilePoint<Real> previous{};
  for (uint32_t leg = 0; leg + 1 < hull_size; ++leg) {
    const ProfilePoint<Real> a = profile[hull[leg]];
    const ProfilePoint<Real> b = profile[hull[leg + 1]];
    const Real span = std::sqrt(square(b.run - a.run) + square(b.rise - a.rise));
    const ProfilePoint<Real> unit{(b.run - a.run) / span, (b.rise - a.rise) / span};
    if (leg > 0) {
      const Real chord = std::sqrt(square(unit.run - previous.run) + square(unit.rise - previous.rise));
      edges[hull[leg] - 1] = {distance, chord * root_k, 0};
    }
    for (uint32_t i = hull[leg] + 1U; i < hull[leg + 1]; ++i) {
      const Real along = max_of((profile[i].run - a.run) / unit.run, kClosestM);
      const Real drop = max_of(a.rise + along * unit.rise - profile[i].rise, Real(0));
      edges[i - 1] = {distance + min_of(along, span - kClosestM), 0, drop * unit.run * root_k};
    }
    distance += max_of(span, kClosestM);
    previous = unit;
  }
  return distance;
}

/// The ripple of the edge that comes closest to a clear line.
template <class Real>
RF_HD Complex<Real> lit_ripple(const RoofProfile<Real>& profile) {
  Real least = square(Real(kNegligibleClearance));
  for (uint32_t i = 1; i + 1 < profile.size(); ++i) {
    least = min_of(least, profile.depth(profile[0], profile[i], profile[profile.size() - 1]));
  }
  return lit_edge_ripple(std::sqrt(max_of(least, Real(0))));
}

}  // namespace roof_detail

/// `clear` says whether the straight line between the two points is unobstructed.
template <class Real>
RF_HD RoofPath<Real> roof_path(const RidgeView& ridges, Vec3<Real> from, Vec3<Real> to, bool clear, Real wavenumber) {
  RoofPath<Real> path;
  path.factor = {clear ? Real(1) : Real(0), 0};
  path.length_m = length(to - from);
  path.bends = 0;
  path.points[0] = from;
  path.points[1] = to;
  const Real run = std::sqrt(square(to.x - from.x) + square(to.y - from.y));
  if (run < Real(kOneWallM)) return path;

  // Always worked from the same end, which makes the result exactly reciprocal.
  const bool reversed = from.z != to.z ? from.z < to.z : (from.x != to.x ? from.x < to.x : from.y < to.y);
  const Vec3<Real> start = reversed ? to : from;
  const Vec3<Real> offset = reversed ? from - to : to - from;
  const Vec3<Real> heading{offset.x / run, offset.y / run, 0};
  const RoofProfile<Real> profile = roof_profile(ridges, start, heading, {run, offset.z}, clear, wavenumber);
  if (profile.size() == 2) return path;

  uint8_t hull[kMaxKnifeEdges + 2];
  const uint32_t hull_size = roof_detail::upper_hull(profile, hull);
  KnifeEdge<Real> edges[kMaxKnifeEdges];
  const Real string_m = roof_detail::lay_out_edges(profile, hull, hull_size, std::sqrt(wavenumber), edges);
  if (hull_size == 2 && !clear) {
    // Only a line that touches a ridge is blocked by it; anything else that blocks it has no way over.
    Real least = kFar;
    for (uint32_t i = 0; i + 2 < profile.size(); ++i) least = min_of(least, edges[i].clearance);
    if (square(least) > square(Real(2 * kOneWallM)) * wavenumber) return path;
  }
  path.factor = knife_edge_field(edges, profile.size() - 2, string_m);
  if (hull_size == 2) path.factor = path.factor * roof_detail::lit_ripple(profile);
  if (clear) return path;

  path.length_m = string_m;
  path.bends = hull_size - 2;
  for (uint32_t i = 1; i <= path.bends; ++i) {
    const ProfilePoint<Real> point = profile[hull[reversed ? hull_size - 1 - i : i]];
    path.points[i] = start + heading * point.run + Vec3<Real>{0, 0, point.rise};
  }
  path.points[path.bends + 1] = to;
  return path;
}

/// Whether an edge has open air straight above it, as a roof's edge has and a wall's corner has not.
template <class Real>
RF_HD bool is_ridge(const WedgeShape<Real>& wedge) {
  constexpr Real kUpright = Real(0.02);  // About a degree, by which surveyed walls lean.
  if (square(wedge.tangent.z) + square(wedge.normal.z) < square(kUpright)) return false;
  const Real up = wedge.angle_of({0, 0, 1});
  return up > kUpright && up < wedge.n * kPi<Real> - kUpright;
}

/// Whether the roof path between two points stands for the bare path over an edge.
template <class Real>
RF_HD bool replaced_by_roof_path(const Edge& edge, Vec3<Real> from, Vec3<Real> to) {
  if (!is_ridge(wedge_shape<Real>(edge))) return false;
  const Vec3<Real> start = edge.start.as<Real>();
  const Vec3<Real> end = start + edge.direction.as<Real>() * static_cast<Real>(edge.length);
  const Vec3<Real> level{to.x - from.x, to.y - from.y, 0};
  const Real run = profile_crossing(start - from, end - from, level).run;
  return run > 0 && run < dot(level, level);
}

}  // namespace rfsim
