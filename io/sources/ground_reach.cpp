#include "io/sources/ground_reach.hpp"

#include <algorithm>

namespace rfsim {

Box<double> GroundRoom::reach_for(const Box<double>& area) const {
  constexpr double kSlackM = 1, kMarginM = 250;
  const Box<double> wanted = overlap_of(area, most);
  if (usual.empty() || area.empty() || wanted.size().y < 0 || overhang_m(wanted, usual) < kSlackM) return {};
  const auto step = [&](double beyond) {
    return beyond < kSlackM ? 0 : kMarginM * std::exp2(std::ceil(std::log2(1.25 * beyond / kMarginM + 1)));
  };
  return overlap_of({usual.min - Vec3d{step(usual.min.x - wanted.min.x), step(usual.min.y - wanted.min.y), 0},
                     usual.max + Vec3d{step(wanted.max.x - usual.max.x), step(wanted.max.y - usual.max.y), 0}},
                    most);
}

Box<double> plan_bounds(const Terrain& grid) {
  return {{grid.x0, grid.y0, 0}, {grid.x0 + (grid.columns - 1) * grid.dx, grid.y0 + (grid.rows - 1) * grid.dy, 0}};
}

Box<double> overlap_of(const Box<double>& a, const Box<double>& b) {
  return {{std::max(a.min.x, b.min.x), std::max(a.min.y, b.min.y), 0},
          {std::min(a.max.x, b.max.x), std::min(a.max.y, b.max.y), 0}};
}

double overhang_m(const Box<double>& inner, const Box<double>& outer) {
  if (inner.empty()) return 0;
  return std::max({0.0, outer.min.x - inner.min.x, outer.min.y - inner.min.y, inner.max.x - outer.max.x,
                   inner.max.y - outer.max.y});
}

}  // namespace rfsim
