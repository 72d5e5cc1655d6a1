#pragma once
// Propagation over roofs and terrain. Between two points that both have open sky above them, its one field replaces
// the direct path, and the bare paths over the same ridges as far as `share_in_roof_path` says.

#include "sim/kernel/edge.hpp"
#include "sim/kernel/hills.hpp"
#include "sim/kernel/roof_profile.hpp"

namespace rfsim {

/// Those over knife edges, and one over a hill.
inline constexpr uint32_t kMaxRoofBends = kMaxKnifeEdges + 1;

/// The string pulled taut over the profile.
template <class Real>
struct RoofPath {
  /// The field over that of free space along the string, for either polarisation: 1 for a line well clear of all
  /// edges, 0 if the line is blocked by something that has no ridge.
  Complex<Real> factor;
  Real length_m;
  /// The string runs from points[0] to points[bends + 1], which are the two ends.
  uint32_t bends;
  Vec3<Real> points[kMaxRoofBends + 2];

  [[nodiscard]] RF_HD Vec3<Real> departure() const { return normalized(points[1] - points[0]); }
  /// The direction of travel at the end.
  [[nodiscard]] RF_HD Vec3<Real> arrival() const { return normalized(points[bends + 1] - points[bends]); }

  RF_HD void reverse() {
    for (uint32_t low = 0, high = bends + 1; low < high; ++low, --high) {
      const Vec3<Real> kept = points[low];
      points[low] = points[high];
      points[high] = kept;
    }
  }
};

template <class Real>
RF_HD RoofPath<Real> straight_path(Vec3<Real> from, Vec3<Real> to, bool carries) {
  RoofPath<Real> path;
  path.factor = {carries ? Real(1) : Real(0), 0};
  path.length_m = length(to - from);
  path.bends = 0;
  path.points[0] = from;
  path.points[1] = to;
  return path;
}

namespace roof_detail {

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

/// Pulls a straight path's string over the profile, whose points lie along `heading` from the path's start.
template <class Real>
RF_HD void pull_string(const RoofProfile<Real>& profile, Vec3<Real> heading, bool clear, Real wavenumber,
                       RoofPath<Real>& path) {
  uint8_t hull[kMaxKnifeEdges + 2];
  const uint32_t hull_size = profile.upper_hull(hull);
  KnifeEdge<Real> edges[kMaxKnifeEdges];
  const Real string_m = lay_out_edges(profile, hull, hull_size, std::sqrt(wavenumber), edges);
  if (hull_size == 2 && norm(path.factor) == 0) {
    // Only a line that touches a ridge is blocked by it; anything else that blocks it has no way over.
    Real least = kFar;
    for (uint32_t i = 0; i + 2 < profile.size(); ++i) least = min_of(least, edges[i].clearance);
    if (square(least) > square(Real(2 * kOneWallM)) * wavenumber) return;
  }
  path.factor = knife_edge_field(edges, profile.size() - 2, string_m);
  if (hull_size == 2) path.factor = path.factor * lit_ripple(profile);
  if (clear) return;

  path.length_m = string_m;
  path.bends = hull_size - 2;
  path.points[path.bends + 1] = path.points[1];
  for (uint32_t i = 1; i <= path.bends; ++i)
    path.points[i] = path.points[0] + heading * profile[hull[i]].run + Vec3<Real>{0, 0, profile[hull[i]].rise};
}

/// Adds the terrain's loss along each leg of the string, and a bend over the hill that blocks a leg most.
template <class Real>
RF_HD void cross_hills(const GroundView& ground, bool clear, Real wavenumber, RoofPath<Real>& path) {
  constexpr Real kShortestRunM = 20;  // Across a street or a roof.
  float loss_db = 0, highest_m = 0;
  uint32_t blocked_leg = 0;
  Vec3<Real> summit{};
  for (uint32_t leg = 0; leg <= path.bends; ++leg) {
    const Vec3<Real> from = path.points[leg], offset = path.points[leg + 1] - from;
    const Real run = std::sqrt(square(offset.x) + square(offset.y));
    if (run < (path.bends > 0 ? kShortestRunM : Real(kOneWallM))) continue;
    const HillLoss hills = hill_loss(ground, from.template as<float>(), path.points[leg + 1].template as<float>(),
                                     static_cast<float>(2 * kPi<Real> / wavenumber));
    // The method adds a margin for the edges that its single one leaves out. Between roofs, those are in the string.
    loss_db += path.bends > 0 ? min_of(hills.traced_db(), knife_edge_db(hills.edge.nu())) : hills.traced_db();
    if (clear || !hills.edge.blocks() || hills.edge.above_line() <= highest_m) continue;
    highest_m = hills.edge.above_line();
    blocked_leg = leg;
    summit = from + offset * (hills.edge.distance() / run) + Vec3<Real>{0, 0, highest_m};
  }
  path.factor = path.factor * Real(std::exp(-kNepersPerDb * loss_db));
  if (highest_m == 0) return;
  const Vec3<Real> before = path.points[blocked_leg], after = path.points[blocked_leg + 1];
  path.length_m += length(summit - before) + length(after - summit) - length(after - before);
  for (uint32_t i = ++path.bends; i > blocked_leg; --i) path.points[i + 1] = path.points[i];
  path.points[blocked_leg + 1] = summit;
}

}  // namespace roof_detail

/// The one or two ridges that make up most of a profile, in order.
template <class Real>
struct MainRidges {
  uint32_t count = 0;
  Vec3<Real> points[2];
  Real share = 0;  ///< 1 while no third one matters, and 0 once one touches the string.

  RF_HD_OUTLINED static MainRidges of(RoofProfile<Real> profile, Vec3<Real> from, Vec3<Real> heading) {
    constexpr Real kUnfelt = 2;  // Standard deviations, at which an edge takes 0.2 dB.
    MainRidges main{0, {}, 1};
    while (profile.size() > 4 && main.share > 0)
      main.share = min_of(main.share, std::sqrt(max_of(profile.remove_deepest(), Real(0))) / kUnfelt);
    if (!(main.share > 0)) return {};
    for (; main.count + 2 < profile.size(); ++main.count) {
      const ProfilePoint<Real> ridge = profile[main.count + 1];
      main.points[main.count] = from + heading * ridge.run + Vec3<Real>{0, 0, ridge.rise};
    }
    return main;
  }
};

/// Over a known profile, which lies along the level unit vector `heading`. `clear` says whether the straight line
/// between the two points is unobstructed.
template <class Real>
RF_HD RoofPath<Real> roof_path_over(const RoofProfile<Real>& profile, const GroundView& ground, Vec3<Real> from,
                                    Vec3<Real> to, Vec3<Real> heading, bool clear, Real wavenumber) {
  const bool has_hills = ground.grid.heights != nullptr;
  RoofPath<Real> path = straight_path(from, to, clear || has_hills);
  if (profile.size() > 2) roof_detail::pull_string(profile, heading, clear, wavenumber, path);
  if (has_hills) roof_detail::cross_hills(ground, clear, wavenumber, path);
  return path;
}

template <class Real>
RF_HD_OUTLINED RoofProfile<Real> whole_profile(RidgeView ridges, Vec3<Real> from, Vec3<Real> heading,
                                               ProfilePoint<Real> end, Real wavenumber) {
  return roof_profile(ridges, from, heading, end, false, wavenumber, Real(0), end.run);
}

/// Finds the profile too. Ridges within `spared_m` of `to`, in plan, are left out: it may be an image behind a wall.
template <class Real>
RF_HD RoofPath<Real> roof_path(const RidgeView& ridges, Vec3<Real> from, Vec3<Real> to, bool clear, Real wavenumber,
                               Real spared_m = 0, MainRidges<Real>* main = nullptr) {
  const Real run = std::sqrt(square(to.x - from.x) + square(to.y - from.y));
  if (run < Real(kOneWallM)) return straight_path(from, to, clear);

  // Always worked from the same end, which makes the result exactly reciprocal.
  const bool reversed = from.z != to.z ? from.z < to.z : (from.x != to.x ? from.x < to.x : from.y < to.y);
  const Vec3<Real> start = reversed ? to : from, end = reversed ? from : to, offset = end - start;
  const Vec3<Real> heading{offset.x / run, offset.y / run, 0};
  const RoofProfile<Real> profile = roof_profile(ridges, start, heading, {run, offset.z}, clear, wavenumber,
                                                 reversed ? spared_m : 0, reversed ? run : run - spared_m);
  RoofPath<Real> path = roof_path_over(profile, ridges.ground, start, end, heading, clear, wavenumber);
  if (reversed) path.reverse();
  if (main == nullptr || path.bends > 2) return path;
  // A clear line's profile leaves out what stands above it, whose wedges have their waves all the same.
  *main = MainRidges<Real>::of(
      clear && profile.size() == 2 ? whole_profile(ridges, start, heading, {run, offset.z}, wavenumber) : profile,
      start, heading);
  if (reversed && main->count == 2) *main = {2, {main->points[1], main->points[0]}, main->share};
  return path;
}

/// Turns a field that travels one way to travel another, as bending over a level edge does.
template <class Real>
RF_HD Field<Real> bend_field(const Field<Real>& field, Vec3<Real> before, Vec3<Real> after) {
  const Vec3<Real> up{0, 0, 1};
  return join_field(split_field(field, te_axis(before, up), before), te_axis(after, up), after);
}

/// Whether an edge has open air straight above it, as a roof's edge has and a wall's corner has not.
template <class Real>
RF_HD bool is_ridge(const WedgeShape<Real>& wedge) {
  constexpr Real kUpright = Real(0.02);  // About a degree, by which surveyed walls lean.
  if (square(wedge.tangent.z) + square(wedge.normal.z) < square(kUpright)) return false;
  const Real up = wedge.angle_of({0, 0, 1});
  return up > kUpright && up < wedge.n * kPi<Real> - kUpright;
}

/// How much of the bare path over one edge, or over two in turn, is part of the roof path between two points. That
/// holds the ridges that cross its plane, unless they lie far under the string.
template <class Real>
RF_HD Real share_in_roof_path(const Edge& first, const Edge* second, Vec3<Real> from, Vec3<Real> to, Real wavenumber) {
  const Vec3<Real> level{to.x - from.x, to.y - from.y, 0};
  const ProfilePoint<Real> end{length(level), to.z - from.z};
  if (end.run < Real(kOneWallM)) return 0;
  ProfilePoint<Real> points[4] = {{0, 0}, end, end, end};
  const int count = second == nullptr ? 1 : 2;
  for (int i = 1; i <= count; ++i) {
    const Edge& edge = i == 1 ? first : *second;
    points[i] =
        profile_crossing(edge.start.as<Real>() - from, edge.point_at(edge.length).as<Real>() - from, level / end.run);
    if (!(points[i].run > points[i - 1].run && points[i].run < end.run) || !is_ridge(wedge_shape<Real>(edge))) return 0;
  }
  Real share = 1;
  for (int i = 1; i <= count; ++i) {
    // The lower rim of a leaning sheet has open air above it too, but its wave goes under.
    const Vec3<Real> open = clear_of(i == 1 ? first : *second, 0).template as<Real>();
    const ProfilePoint<Real> before = points[i - 1], after = points[i + 1];
    if (open.z * (after.run - before.run) < (dot(open, level) / end.run) * (after.rise - before.rise)) return 0;
    share *= share_at_clearance(std::sqrt(max_of(depth_under(before, points[i], after, wavenumber), Real(0))));
  }
  return share;
}

}  // namespace rfsim
