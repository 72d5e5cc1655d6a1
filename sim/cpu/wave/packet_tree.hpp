#pragma once

#include <vector>

#include "geometry/bvh.hpp"

namespace rfsim {

/// A BVH laid out for tracing many rays at once: boxes as corners, each exactly inside its parent's.
struct PacketTree {
  struct alignas(64) Node {
    Box<float> box[2];
    int32_t child[2];  ///< As in BvhNode.
    Vec3f apart;       ///< From the first box's centre to the second's.
  };

  /// The geometry must outlive this.
  explicit PacketTree(const PreparedGeometry& geometry);

  std::vector<Node> nodes;
  std::unique_ptr<BvhTriangle[]> triangles;
  const uint32_t* surface_of;
  float padding;
};

}  // namespace rfsim
