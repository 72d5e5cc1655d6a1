#pragma once
// The terrain as a height field on a round Earth. The mesh stays flat; the Earth's bulge is added along each line.

#include "geometry/kernel/portable.hpp"

namespace rfsim {

/// A Terrain in the local frame.
struct HeightGrid {
  const float* heights = nullptr;  ///< Null if there is none.
  float x0 = 0, y0 = 0, dx = 1, dy = 1;
  uint32_t columns = 0, rows = 0;

  /// As Terrain::height_at.
  [[nodiscard]] RF_HD float at(float x, float y) const {
    const float u = clamp_to((x - x0) / dx, 0.F, static_cast<float>(columns - 1));
    const float v = clamp_to((y - y0) / dy, 0.F, static_cast<float>(rows - 1));
    const uint32_t column = min_of(static_cast<uint32_t>(u), columns - 2);
    const uint32_t row = min_of(static_cast<uint32_t>(v), rows - 2);
    const float* low = heights + size_t{row} * columns + column;
    const float s = u - static_cast<float>(column), t = v - static_cast<float>(row);
    const float corner = s >= t ? low[1] : low[columns];
    return low[0] + max_of(s, t) * (corner - low[0]) + min_of(s, t) * (low[columns + 1] - corner);
  }
};

struct GroundView {
  HeightGrid grid;
  float curvature = 0;  ///< One over the Earth's effective radius, 1/m.
};

/// The ground under a straight line, at even steps. Heights are from the line's start.
class GroundProfile {
 public:
  RF_HD GroundProfile(const HeightGrid& grid, Vec3f from, Vec3f to) : grid_(grid), from_(from) {
    // Finer steps than ten metres would only find ditches, and more steps than this only cost time.
    constexpr float kFinestM = 10, kFewestSteps = 16, kMostSteps = 512;
    const float run = std::sqrt(square(to.x - from.x) + square(to.y - from.y));
    const float steps =
        std::ceil(clamp_to(run / max_of(min_of(grid.dx, grid.dy) / 2, kFinestM), kFewestSteps, kMostSteps));
    steps_ = static_cast<uint32_t>(steps);
    step_ = (to - from) / steps;
    step_m_ = run / steps;
  }

  /// Points are numbered from 0 to this.
  [[nodiscard]] RF_HD uint32_t last() const { return steps_; }
  [[nodiscard]] RF_HD float distance(uint32_t i) const { return static_cast<float>(i) * step_m_; }
  [[nodiscard]] RF_HD Vec3f point(uint32_t i) const { return from_ + step_ * static_cast<float>(i); }
  [[nodiscard]] RF_HD float height(uint32_t i) const { return grid_.at(point(i).x, point(i).y) - from_.z; }
  /// With what stands on the ground.
  [[nodiscard]] RF_HD float top(uint32_t i) const { return height(i); }

 private:
  const HeightGrid& grid_;
  Vec3f from_, step_{};
  float step_m_ = 0;
  uint32_t steps_ = 0;
};

namespace ground_detail {

inline RF_HD_OUTLINED bool bulge_blocks(const GroundView& ground, Vec3f from, Vec3f to) {
  constexpr float kRoundingM = 0.02F;
  const GroundProfile profile(ground.grid, from, to);
  const float run = profile.distance(profile.last());
  for (uint32_t i = 1; i < profile.last(); ++i) {
    const float d = profile.distance(i);
    const float above_line = profile.height(i) - (to.z - from.z) * (d / run);
    if (above_line + ground.curvature * d * (run - d) / 2 > kRoundingM) return true;
  }
  return false;
}

}  // namespace ground_detail

/// Whether the Earth's bulge lifts the ground into a line that clears the flat mesh.
RF_HD bool is_below_horizon(const GroundView& ground, Vec3f from, Vec3f to) {
  constexpr float kLeastBulgeM = 0.1F;
  const float bulge = ground.curvature * (square(to.x - from.x) + square(to.y - from.y)) / 8;
  return bulge > kLeastBulgeM && ground_detail::bulge_blocks(ground, from, to);
}

}  // namespace rfsim
