#pragma once
// A ground is sized for the geometry, and grows where devices or the map lie beyond it. All boxes are in plan.

#include "rfsim/geometry.hpp"

namespace rfsim {

struct GroundRoom {
  Box<double> usual;  ///< Before it grows; empty for a ground that cannot.
  Box<double> most;

  /// What it must grow to for an area, in few and large steps so that a moving device seldom changes it. Empty if
  /// it need not.
  [[nodiscard]] Box<double> reach_for(const Box<double>& area) const;
};

Box<double> plan_bounds(const Terrain& grid);
/// Its size is negative along an axis where the two are apart.
Box<double> overlap_of(const Box<double>& a, const Box<double>& b);
/// How far `inner` sticks out of `outer`; 0 if it does not, or is empty.
double overhang_m(const Box<double>& inner, const Box<double>& outer);

}  // namespace rfsim
