#pragma once

#include "sim/map/kernel/lit_edge.hpp"
#include "sim/map/launcher.hpp"

namespace rfsim {

struct LitEdges {
  Buffer<LitEdge> list;
  Buffer<uint64_t> weight_sums;
  bool is_cut_short = false;  ///< The scouts found more than there is room for.
};

/// Lists the edges that a source lights, and points it to them. The search is as thorough as `rays` call for.
LitEdges find_lit_edges(World& world, Launcher& launcher, uint64_t rays, Source& source);

}  // namespace rfsim
