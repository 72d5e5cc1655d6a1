#pragma once

#include "geometry/bvh.hpp"
#include "geometry/edges.hpp"

namespace rfsim {

/// The tree of a RidgeView: the wedges with open air above them, and the crests of terrain, however gentle.
/// Those of a `rounded` terrain are left out.
Bvh build_ridges(const PreparedGeometry& geometry, const EdgeSet& edges, const Terrain* rounded = nullptr,
                 unsigned spare_depth = 0);

}  // namespace rfsim
