#pragma once

#include <vector>

#include "geometry/bvh.hpp"
#include "geometry/prepared.hpp"

namespace rfsim {

/// See EdgeView for the meaning of the members.
struct EdgeSet {
  std::vector<Edge> edges;
  std::vector<uint32_t> face_of;
  std::vector<uint32_t> patch_start;
  std::vector<uint32_t> patch_edges;
};

/// Finds the wedges that stand in open air, from every face that touches them whether or not it shares their
/// vertices. Collinear pieces become one edge, so that tessellation changes nothing.
EdgeSet find_edges(const PreparedGeometry& geometry, const Bvh& bvh);

}  // namespace rfsim
