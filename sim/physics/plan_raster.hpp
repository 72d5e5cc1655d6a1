#pragma once
// Square cells over a part of the plan, for drawing triangles and measuring distances.

#include <algorithm>
#include <vector>

#include "rfsim/geometry.hpp"

namespace rfsim {

struct PlanRaster {
  using Mask = std::vector<uint8_t>;  ///< 1 for the cells that are marked.

  double x0 = 0, y0 = 0, cell_m = 1;
  uint32_t columns = 0, rows = 0;

  /// With cells of at least `finest_m`, and about `most_cells` at most.
  PlanRaster(const Box<double>& area, double finest_m, double most_cells);

  [[nodiscard]] size_t size() const { return size_t{columns} * rows; }
  [[nodiscard]] Vec3d center(size_t cell) const {
    const size_t row = cell / columns;
    return {x0 + (static_cast<double>(cell % columns) + 0.5) * cell_m, y0 + (static_cast<double>(row) + 0.5) * cell_m,
            0};
  }

  /// Calls `visit(cell)` for the cells whose centres a triangle covers.
  template <class Visit>
  void draw(Vec3d a, Vec3d b, Vec3d c, const Visit& visit) const {
    const auto first_at = [&](double place, double start, uint32_t count) {
      return static_cast<uint32_t>(std::clamp<double>(std::ceil((place - start) / cell_m - 0.5), 0, count));
    };
    const uint32_t end_row = first_at(std::max({a.y, b.y, c.y}), y0, rows);
    for (uint32_t row = first_at(std::min({a.y, b.y, c.y}), y0, rows); row < end_row; ++row) {
      const double y = y0 + (row + 0.5) * cell_m;
      double west = INFINITY, east = -INFINITY;
      for (const auto& [from, to] : {std::pair(a, b), std::pair(b, c), std::pair(c, a)}) {
        if ((from.y <= y) == (to.y <= y)) continue;
        // From its lower end, so that two triangles agree on the side that they share.
        const Vec3d low = from.y < to.y ? from : to, high = from.y < to.y ? to : from;
        const double x = low.x + (y - low.y) / (high.y - low.y) * (high.x - low.x);
        west = std::min(west, x);
        east = std::max(east, x);
      }
      const uint32_t end = first_at(east, x0, columns);
      for (uint32_t column = first_at(west, x0, columns); column < end; ++column) visit(size_t{row} * columns + column);
    }
  }

  /// From each cell to the nearest one that is marked, in metres and to about 4%.
  [[nodiscard]] std::vector<float> distances_to(const Mask& marked) const;
  /// The cells that are so far from all marked ones.
  [[nodiscard]] Mask farther_than(double distance_m, const Mask& marked) const;
};

}  // namespace rfsim
