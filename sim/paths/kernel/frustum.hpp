#pragma once
// Bounds on where the rays of one image of a source can go. They only rule candidates out, so they err on the wide
// side.

#include "geometry/kernel/plane_frame.hpp"

namespace rfsim {

struct alignas(16) HalfSpace {
  Vec3f normal;
  float offset;

  /// Positive inside.
  template <class Real>
  [[nodiscard]] RF_HD Real depth(Vec3<Real> p) const {
    return dot(normal.as<Real>(), p) - offset;
  }
};

struct CenteredBox {
  Vec3f center, half_size;
};

/// What an image sees beyond an aperture.
struct Frustum {
  static constexpr int kSides = 5;
  HalfSpace sides[kSides];

  RF_HD static Frustum everywhere() { return of_one({{0, 0, 0}, -1}); }
  RF_HD static Frustum nowhere() { return of_one({{0, 0, 0}, 1}); }

  /// `extent_m` bounds the coordinates of the points that will be tested.
  RF_HD static Frustum through(const PlaneFrame& frame, const PlaneRect& aperture, Vec3d image, double extent_m) {
    const Vec3d foot = frame.coordinates(image);
    const double height = std::abs(foot.z);
    if (aperture.empty() || height < 1e-9) return nowhere();
    const Vec3d ahead = foot.z > 0 ? -frame.normal : frame.normal;
    const double margin = 1e-3 + 5e-7 * (extent_m + length(image));
    const auto side = [&](Vec3d axis, double lean, double beyond) {
      const Vec3d normal = normalized(axis * height + ahead * lean);
      return HalfSpace{normal.as<float>(), static_cast<float>(dot(normal, image) + beyond - margin)};
    };
    return {{side(frame.u, foot.x - aperture.u_min, 0), side(-frame.u, aperture.u_max - foot.x, 0),
             side(frame.v, foot.y - aperture.v_min, 0), side(-frame.v, aperture.v_max - foot.y, 0),
             side({}, 1, height)}};
  }

  [[nodiscard]] RF_HD bool touches(const CenteredBox& box) const {
    for (const HalfSpace& side : sides) {
      const Vec3f spread{std::abs(side.normal.x), std::abs(side.normal.y), std::abs(side.normal.z)};
      if (side.depth(box.center) + dot(spread, box.half_size) < 0) return false;
    }
    return true;
  }

  /// Narrows a stretch of the line `start + t * direction` to the part inside.
  RF_HD void clip(Vec3d start, Vec3d direction, double& begin, double& end) const {
    for (const HalfSpace& side : sides) {
      const double depth = side.depth(start);
      const double rate = dot(side.normal.as<double>(), direction);
      if (rate > 0) begin = max_of(begin, -depth / rate);
      if (rate < 0) end = min_of(end, -depth / rate);
      if (rate == 0 && depth < 0) end = -kFar;
    }
  }

  /// The bounds of the part of a rectangle that is inside, by Sutherland-Hodgman clipping.
  [[nodiscard]] RF_HD PlaneRect clip(const PlaneFrame& frame, const PlaneRect& whole) const {
    struct Corner {
      double u, v;
    };
    constexpr int kMostCorners = 4 + kSides;
    Corner corners[kMostCorners] = {
        {whole.u_min, whole.v_min}, {whole.u_max, whole.v_min}, {whole.u_max, whole.v_max}, {whole.u_min, whole.v_max}};
    int count = 4;
    for (const HalfSpace& side : sides) {
      const Vec3d slope = {dot(side.normal.as<double>(), frame.u), dot(side.normal.as<double>(), frame.v),
                           side.depth(frame.point(0, 0))};
      Corner kept[kMostCorners];
      int size = 0;
      for (int i = 0; i < count; ++i) {
        const Corner a = corners[i], b = corners[i + 1 == count ? 0 : i + 1];
        const double a_depth = dot(slope, Vec3d{a.u, a.v, 1}), b_depth = dot(slope, Vec3d{b.u, b.v, 1});
        if (a_depth >= 0 && size < kMostCorners) kept[size++] = a;
        if ((a_depth >= 0) == (b_depth >= 0) || size == kMostCorners) continue;
        const double share = a_depth / (a_depth - b_depth);
        kept[size++] = {a.u + (b.u - a.u) * share, a.v + (b.v - a.v) * share};
      }
      for (count = 0; count < size; ++count) corners[count] = kept[count];
    }
    PlaneRect part;
    for (int i = 0; i < count; ++i) part.add(corners[i].u, corners[i].v);
    return part.overlap(whole);
  }

 private:
  RF_HD static Frustum of_one(HalfSpace side) { return {{side, side, side, side, side}}; }
};

/// The boxes of a list of things in which neighbours follow each other, of groups of them, and of districts of groups.
struct BoxRuns {
  /// Three levels then pass over 256 items with one test.
  static constexpr uint32_t kFanOut = 16;
  const CenteredBox *items, *groups, *districts;

  /// Calls `visit(index)` for those of the first `count` that the frustum touches.
  template <class Visitor>
  RF_HD void for_touched(const Frustum& frustum, uint32_t count, Visitor&& visit) const {
    for (uint32_t i = 0; i < count;) {
      if (i % (kFanOut * kFanOut) == 0 && !frustum.touches(districts[i / (kFanOut * kFanOut)])) {
        i += kFanOut * kFanOut;
      } else if (i % kFanOut == 0 && !frustum.touches(groups[i / kFanOut])) {
        i += kFanOut;
      } else {
        if (frustum.touches(items[i])) visit(i);
        ++i;
      }
    }
  }
};

}  // namespace rfsim
