#pragma once

#include "geometry/bvh.hpp"
#include "geometry/edges.hpp"

namespace rfsim {

/// The tree of a RidgeView: the wedges with open air above them, and the crests of terrain, however gentle.
/// Those of a `rounded` terrain are left out.
Bvh build_ridges(const PreparedGeometry& geometry, const EdgeSet& edges, const Terrain* rounded = nullptr);

/// Of a loose object, to be joined to others. `at_rest`, the same in another pose, saves time.
Bvh build_loose_ridges(const PreparedGeometry& geometry, const EdgeSet& edges, const Bvh* at_rest);

}  // namespace rfsim
