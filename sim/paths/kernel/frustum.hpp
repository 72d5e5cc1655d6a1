#pragma once
// Bounds on where the rays of one image of a source can go. They only rule candidates out, so they err on the wide
// side.

#include "geometry/kernel/features.hpp"

namespace rfsim {

/// Coordinates in a surface's plane; `u` is level, so that a wall fills its bounding rectangle.
struct PlaneFrame {
  Vec3d u, v, normal;
  double offset;

  RF_HD explicit PlaneFrame(const Surface& surface) : normal(surface.normal), offset(surface.offset) {
    u = normalized(cross(std::abs(normal.z) < 0.999 ? Vec3d{0, 0, 1} : Vec3d{0, 1, 0}, normal));
    v = cross(normal, u);
  }
  /// Along u, along v, and along the normal.
  [[nodiscard]] RF_HD Vec3d coordinates(Vec3d p) const { return {dot(p, u), dot(p, v), dot(p, normal) - offset}; }
  [[nodiscard]] RF_HD Vec3d point(double at_u, double at_v) const { return u * at_u + v * at_v + normal * offset; }
};

/// More than a coordinate of this size loses by becoming a float.
RF_HD double rounding_margin(double size_m) {
  return 1e-3 + 2e-7 * size_m;
}

/// A rectangle in a PlaneFrame, empty until a point is added.
struct PlaneRect {
  float u_min = kFar, u_max = -kFar, v_min = kFar, v_max = -kFar;

  [[nodiscard]] RF_HD bool empty() const { return u_min > u_max || v_min > v_max; }
  RF_HD void add(double u, double v) {
    const double margin = rounding_margin(std::abs(u) + std::abs(v));
    u_min = min_of(u_min, static_cast<float>(u - margin));
    u_max = max_of(u_max, static_cast<float>(u + margin));
    v_min = min_of(v_min, static_cast<float>(v - margin));
    v_max = max_of(v_max, static_cast<float>(v + margin));
  }
  [[nodiscard]] RF_HD PlaneRect overlap(const PlaneRect& other) const {
    return {max_of(u_min, other.u_min), min_of(u_max, other.u_max), max_of(v_min, other.v_min),
            min_of(v_max, other.v_max)};
  }
};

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

/// What an image sees beyond a window.
struct Frustum {
  static constexpr int kSides = 5;
  HalfSpace sides[kSides];

  RF_HD static Frustum everywhere() { return of_one({{0, 0, 0}, -1}); }
  RF_HD static Frustum nowhere() { return of_one({{0, 0, 0}, 1}); }

  /// `extent_m` bounds the coordinates of the points that will be tested.
  RF_HD static Frustum through(const PlaneFrame& frame, const PlaneRect& window, Vec3d image, double extent_m) {
    const Vec3d foot = frame.coordinates(image);
    const double height = std::abs(foot.z);
    if (window.empty() || height < 1e-9) return nowhere();
    const Vec3d ahead = foot.z > 0 ? -frame.normal : frame.normal;
    const double margin = 1e-3 + 5e-7 * (extent_m + length(image));
    const auto side = [&](Vec3d axis, double lean, double beyond) {
      const Vec3d normal = normalized(axis * height + ahead * lean);
      return HalfSpace{normal.as<float>(), static_cast<float>(dot(normal, image) + beyond - margin)};
    };
    return {{side(frame.u, foot.x - window.u_min, 0), side(-frame.u, window.u_max - foot.x, 0),
             side(frame.v, foot.y - window.v_min, 0), side(-frame.v, window.v_max - foot.y, 0), side({}, 1, height)}};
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
