#include "sim/physics/plan_raster.hpp"

#include <cmath>

namespace rfsim {

PlanRaster::PlanRaster(const Box<double>& area, double finest_m, double most_cells) {
  const Vec3d size = area.size();
  constexpr double kMostCellsAcross = 1 << 14;
  cell_m = std::max({finest_m, std::sqrt(size.x * size.y / most_cells), std::max(size.x, size.y) / kMostCellsAcross});
  x0 = std::floor(area.min.x / cell_m) * cell_m;
  y0 = std::floor(area.min.y / cell_m) * cell_m;
  columns = static_cast<uint32_t>((area.max.x - x0) / cell_m) + 1;
  rows = static_cast<uint32_t>((area.max.y - y0) / cell_m) + 1;
}

// A chamfer transform: one sweep from the first cell, and one back from the last.
std::vector<float> PlanRaster::distances_to(const Mask& marked) const {
  const auto straight = static_cast<float>(0.96 * cell_m), diagonal = static_cast<float>(1.36 * cell_m);
  std::vector<float> distances(size());
  std::ranges::transform(marked, distances.begin(), [](uint8_t mark) { return mark != 0 ? 0 : INFINITY; });
  for (int sweep = 0; sweep < 2; ++sweep) {
    for (size_t row = 0; row < rows; ++row) {
      float* own = distances.data() + row * columns;
      const float* before = row > 0 ? own - columns : own;
      for (size_t i = 0; i < columns; ++i) {
        const size_t left = std::max<size_t>(i, 1) - 1, right = std::min<size_t>(i + 1, columns - 1);
        own[i] = std::min(
            {own[i], std::min(own[left], before[i]) + straight, std::min(before[left], before[right]) + diagonal});
      }
    }
    std::ranges::reverse(distances);
  }
  return distances;
}

PlanRaster::Mask PlanRaster::farther_than(double distance_m, const Mask& marked) const {
  Mask beyond(size());
  std::ranges::transform(distances_to(marked), beyond.begin(), [&](float own_m) { return own_m > distance_m ? 1 : 0; });
  return beyond;
}

}  // namespace rfsim
