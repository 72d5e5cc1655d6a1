#pragma once
// The ridges that stand between two points, in the vertical plane through both.

#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/ground.hpp"
#include "sim/kernel/knife_edges.hpp"

namespace rfsim {

/// The edges that a wave can pass over: in each record of the tree, from `a` to `b`. See sim/physics/ridges.hpp.
struct RidgeView {
  BvhView bvh;
  GroundView ground{};  ///< If it has heights, the terrain is here and its crests are not in the tree.

  [[nodiscard]] RF_HD bool empty() const { return bvh.nodes == nullptr && ground.grid.heights == nullptr; }
};

template <class Real>
struct alignas(2 * sizeof(Real)) ProfilePoint {
  Real run, rise;  ///< Horizontally and vertically from the start, m.
};

/// The square of how far `p` lies under the chord from `a` to `b`, in standard deviations of the Fresnel-Kirchhoff
/// paths between them; negative above it.
template <class Real>
RF_HD Real depth_under(ProfilePoint<Real> a, ProfilePoint<Real> p, ProfilePoint<Real> b, Real wavenumber) {
  const Real run = b.run - a.run;
  const Real rise = b.rise - a.rise;
  const Real drop = a.rise + rise * ((p.run - a.run) / run) - p.rise;
  const Real cosine = run * inverse_sqrt(square(run) + square(rise));
  return wavenumber * drop * std::abs(drop) * cosine * square(cosine) * run / ((p.run - a.run) * (b.run - p.run));
}

/// The two ends and, in order, the edges between them that can matter.
template <class Real>
class RoofProfile {
 public:
  RF_HD RoofProfile(ProfilePoint<Real> end, Real wavenumber) : wavenumber_(wavenumber) {
    points_[0] = {0, 0};
    points_[1] = end;
  }

  /// Without a far end yet, for `append` and `end_at`.
  RF_HD explicit RoofProfile(Real wavenumber) : size_(1), wavenumber_(wavenumber) { points_[0] = {0, 0}; }

  [[nodiscard]] RF_HD uint32_t size() const { return size_; }
  RF_HD ProfilePoint<Real> operator[](uint32_t index) const { return points_[index]; }

  [[nodiscard]] RF_HD Real depth(ProfilePoint<Real> a, ProfilePoint<Real> p, ProfilePoint<Real> b) const {
    return depth_under(a, p, b, wavenumber_);
  }

  /// `point` lies strictly between the ends.
  RF_HD void add(ProfilePoint<Real> point) {
    uint32_t at = 1;
    while (points_[at].run < point.run) ++at;
    if (at + 1 < size_ && points_[at].run - point.run < kOneEdgeM) {
      if (points_[at].rise >= point.rise) return;
      remove(at);
    }
    if (at > 1 && point.run - points_[at - 1].run < kOneEdgeM) {
      if (points_[at - 1].rise >= point.rise) return;
      remove(--at);
    }
    if (negligible(depth(points_[at - 1], point, points_[at]))) return;

    for (uint32_t i = size_++; i > at; --i) points_[i] = points_[i - 1];
    points_[at] = point;
    while (at + 2 < size_ && negligible(depth_at(at + 1))) remove(at + 1);
    while (at > 1 && negligible(depth_at(at - 1))) remove(--at);
    make_room();
  }

  /// Copies only the points that there are.
  RF_HD void assign(const RoofProfile& other) {
    size_ = other.size_;
    wavenumber_ = other.wavenumber_;
    for (uint32_t i = 0; i < size_; ++i) points_[i] = other.points_[i];
  }

  /// Takes edges in order of their run. The last one is the far end for the time being.
  RF_HD void append(ProfilePoint<Real> point) {
    if (size_ > 1 && point.run - points_[size_ - 1].run < kOneEdgeM) {
      if (points_[size_ - 1].rise >= point.rise) return;
      --size_;
    }
    end_at(point);
  }

  /// `end` lies beyond all edges.
  RF_HD void end_at(ProfilePoint<Real> end) {
    points_[size_++] = end;
    while (size_ > 2 && negligible(depth_at(size_ - 2))) remove(size_ - 2);
    make_room();
  }

  /// Whether an edge stands above the line between the ends.
  [[nodiscard]] RF_HD bool rises_above_line() const {
    const ProfilePoint<Real> end = points_[size_ - 1];
    for (uint32_t i = 1; i + 1 < size_; ++i) {
      if (points_[i].rise > end.rise * (points_[i].run / end.run)) return true;
    }
    return false;
  }

  /// Fills in the indices of the upper convex hull, which is the taut string, and returns their number.
  RF_HD uint32_t upper_hull(uint8_t* hull) const {
    uint32_t size = 0;
    for (uint32_t i = 0; i < size_; ++i) {
      while (size > 1 && depth(points_[hull[size - 2]], points_[hull[size - 1]], points_[i]) >= 0) --size;
      hull[size++] = static_cast<uint8_t>(i);
    }
    return size;
  }

  /// Removes the edges that lie far under the string, though near their neighbours. No wave that arrives feels them,
  /// and knife_edge_field does not hold for them.
  RF_HD void drop_sheltered() {
    uint8_t hull[kMaxKnifeEdges + 3];
    const uint32_t hull_size = upper_hull(hull);
    uint32_t kept = 1;
    for (uint32_t leg = 0; leg + 1 < hull_size; ++leg) {
      const ProfilePoint<Real> a = points_[kept - 1], b = points_[hull[leg + 1]];
      for (uint32_t i = hull[leg] + 1U; i < hull[leg + 1]; ++i) {
        if (!negligible(depth(a, points_[i], b))) points_[kept++] = points_[i];
      }
      points_[kept++] = b;
    }
    size_ = kept;
  }

  /// Removes the edge that matters least, and returns its depth.
  RF_HD Real remove_deepest() {
    uint32_t deepest = 1;
    for (uint32_t i = 2; i + 1 < size_; ++i) {
      if (depth_at(i) > depth_at(deepest)) deepest = i;
    }
    const Real depth = depth_at(deepest);
    remove(deepest);
    return depth;
  }

 private:
  /// Closer than this they are one edge found twice, as on the two faces of a wall.
  static constexpr Real kOneEdgeM = Real(0.02);

  RF_HD void make_room() {
    if (size_ > kMaxKnifeEdges + 2) drop_sheltered();
    if (size_ > kMaxKnifeEdges + 2) remove_deepest();
  }

  RF_HD static bool negligible(Real depth) { return depth > square(Real(kNegligibleClearance)); }
  [[nodiscard]] RF_HD Real depth_at(uint32_t i) const { return depth(points_[i - 1], points_[i], points_[i + 1]); }

  RF_HD void remove(uint32_t index) {
    for (--size_; index < size_; ++index) points_[index] = points_[index + 1];
  }

  ProfilePoint<Real> points_[kMaxKnifeEdges + 3];
  uint32_t size_ = 2;
  Real wavenumber_;
};

/// Where the segment from `a` to `b` crosses the vertical plane that leaves the origin along the level unit vector
/// `heading`. The run is negative if it does not.
template <class Real>
RF_HD ProfilePoint<Real> profile_crossing(Vec3<Real> a, Vec3<Real> b, Vec3<Real> heading) {
  const Real a_side = a.x * heading.y - a.y * heading.x;
  const Real b_side = b.x * heading.y - b.y * heading.x;
  if (a_side * b_side > 0 || a_side == b_side) return {-1, 0};
  const Vec3<Real> point = a + (b - a) * (a_side / (a_side - b_side));
  return {point.x * heading.x + point.y * heading.y, point.z};
}

/// `end` is the far end, along `heading` from `from`. If the line between the ends is `clear`, what stands above it
/// (a bridge, an eave) is left out. So are ridges whose run is not between `first` and `last`.
template <class Real>
RF_HD RoofProfile<Real> roof_profile(const RidgeView& ridges, Vec3<Real> from, Vec3<Real> heading,
                                     ProfilePoint<Real> end, bool clear, Real wavenumber, Real first, Real last) {
  const Vec3f origin = from.template as<float>();
  const Vec3f along = heading.template as<float>();
  const auto run = static_cast<float>(end.run);
  const auto slope = static_cast<float>(end.rise / end.run);
  const float secant = std::sqrt(1 + square(slope));
  const float margin = kNegligibleClearance * secant * std::sqrt(run * secant / (4 * static_cast<float>(wavenumber)));
  const auto overlaps = [&](Vec3f center, Vec3f half) {
    const Vec3f c = center - origin;
    const float middle = c.x * along.x + c.y * along.y;
    const float reach = half.x * std::abs(along.x) + half.y * std::abs(along.y);
    return std::abs(c.x * along.y - c.y * along.x) <= half.x * std::abs(along.y) + half.y * std::abs(along.x) &&
           middle + reach > 0 && middle - reach < run &&
           c.z + half.z + margin > middle * slope - reach * std::abs(slope);
  };

  RoofProfile<Real> profile(end, wavenumber);
  visit_region(ridges.bvh, overlaps, [&](const BvhTriangle& ridge) {
    ProfilePoint<Real> point = profile_crossing(ridge.a.as<Real>() - from, ridge.b.as<Real>() - from, heading);
    if (point.run <= first || point.run >= last) return;
    if (clear) {
      const Real line = end.rise * (point.run / end.run);
      if (point.rise > line + Real(kOneWallM)) return;
      point.rise = min_of(point.rise, line);
    }
    profile.add(point);
  });
  profile.drop_sheltered();
  return profile;
}

}  // namespace rfsim
