#pragma once

#include "sim/map/layout.hpp"

namespace rfsim {

/// A source's lit edges, ready to be sampled.
struct LitEdges {
  Buffer<LitEdge> list;
  Buffer<uint64_t> weight_sums;
};

/// Finds them and points the source at them; it is left without any if no edge faces it.
LitEdges find_lit_edges(World& world, const Walls& walls, const MapSurface& surface, uint64_t rays, Source& source);

}  // namespace rfsim
