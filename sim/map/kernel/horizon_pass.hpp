#pragma once

#include "geometry/kernel/features.hpp"
#include "sim/map/kernel/site.hpp"

namespace rfsim {

/// Finds, for each of kHorizonSectors sectors of azimuth from +x, a direction's z above which a ray from a point hits
/// nothing. The sectors start at 0. Items are triangles.
struct HorizonPass {
  ExactView geometry;
  Vec3d position;
  float margin = 0;
  float* horizon = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t triangle) const {
    Vec3f plan[3];
    float rise = -kFar;
    for (int i = 0; i < 3; ++i) {
      plan[i] = (geometry.vertices[geometry.triangles[triangle][i]] - position).as<float>();
      rise = max_of(rise, plan[i].z + margin);
      plan[i].z = 0;
    }
    if (rise <= 0) return;
    float nearest = kFar, low = 0, high = 0;
    for (int i = 0; i < 3; ++i) {
      nearest = min_of(nearest, distance_to_side(plan[i], plan[(i + 1) % 3]) - margin);
      const float turn = std::atan2(cross(plan[0], plan[i]).z, dot(plan[0], plan[i]));
      low = min_of(low, turn);
      high = max_of(high, turn);
    }
    constexpr float kRounding = 1e-4F;
    if (nearest <= margin || high - low >= kPi<float> - kRounding) return raise(0, kHorizonSectors - 1, 1);
    const float first = std::atan2(plan[0].y, plan[0].x), slack = margin / nearest + kRounding;
    raise(sector_of(first + low - slack), sector_of(first + high + slack),
          rise * inverse_sqrt(square(rise) + square(nearest)) + kRounding);
  }

 private:
  RF_HD static float distance_to_side(Vec3f from, Vec3f to) {
    const Vec3f along = to - from;
    const float squared = dot(along, along);
    return length(from + along * (squared > 0 ? clamp_to(-dot(from, along) / squared, 0.F, 1.F) : 0));
  }

  /// Counted from two turns back, so that it is never negative.
  RF_HD static uint32_t sector_of(float azimuth) {
    return static_cast<uint32_t>((azimuth / (2 * kPi<float>)+2) * kHorizonSectors);
  }

  RF_HD void raise(uint32_t first, uint32_t last, float z) const {
    for (uint32_t sector = first; sector <= last; ++sector) atomic_raise(horizon + sector % kHorizonSectors, z);
  }
};

}  // namespace rfsim
