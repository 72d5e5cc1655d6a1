#pragma once

#include "rfsim/scene.hpp"
#include "sim/device/world.hpp"
#include "sim/map/kernel/direct_pass.hpp"
#include "sim/plan/kernel/cell_window.hpp"

namespace rfsim {

/// A map's surface in the local frame.
class PlacedSurface {
 public:
  /// `uploads` receives the terrain's tree, if there is one.
  PlacedSurface(const Scene& scene, const MapGrid& grid, const World& world, Uploads& uploads);

  [[nodiscard]] const MapSurface& view() const { return view_; }
  /// Holds the whole surface, with its thickness.
  [[nodiscard]] const Box<double>& bounds() const { return bounds_; }

  /// A part of it, which must not outlive it.
  [[nodiscard]] PlacedSurface part(const CellWindow& window) const;

 private:
  PlacedSurface() = default;

  Bvh terrain_;
  MapSurface view_;
  Box<double> bounds_;
};

/// How densely cells are sampled for the direct and the roof path, to match a number of launched rays.
struct PointPlan {
  PointPlan(uint64_t rays, uint64_t cells);

  CellSampling direct, direct_in_shadow, smooth_roof, rough_roof;
  uint32_t street_points;
};

}  // namespace rfsim
