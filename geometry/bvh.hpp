#pragma once

#include <memory>

#include "geometry/kernel/bvh_view.hpp"
#include "geometry/prepared.hpp"

namespace rfsim {

struct Bvh {
  std::unique_ptr<BvhNode[]> nodes;  ///< Depth first.
  std::unique_ptr<BvhTriangle[]> triangles;
  size_t node_count = 0, triangle_count = 0;
  size_t spare_nodes = 0, spare_triangles = 0;  ///< Room after those.

  [[nodiscard]] BvhView view() const { return {nodes.get(), triangles.get()}; }
  [[nodiscard]] size_t bytes() const { return node_count * sizeof(BvhNode) + triangle_count * sizeof(BvhTriangle); }
};

/// Spatial splits make tracing faster, but a query may then meet one triangle more than once.
enum class SpatialSplits { off, on };

/// Builds by the surface area heuristic. Triangle ids are positions in `triangles`; boxes grow by `padding`.
/// There may be one level of nodes above the tree, and `spare_depth` more.
Bvh build_bvh(const std::vector<Vec3d>& vertices, const std::vector<TriangleCorners>& triangles, float padding,
              SpatialSplits splits, const uint32_t* surface_of = nullptr, unsigned spare_depth = 0);

/// With the branching of `like`, a tree without spatial splits over as many triangles. Far quicker than building.
Bvh refitted(const Bvh& like, const std::vector<Vec3d>& vertices, const std::vector<TriangleCorners>& triangles,
             float padding);

/// Sets one child's box in a node that has none yet.
void store_box(const Box<float>& box, float padding, int which, BvhNode& node);

/// The tree that rays are traced in.
Bvh build_bvh(const PreparedGeometry& geometry);

/// A tree over a mesh as it stands, moved by minus `origin`, in which every triangle is in exactly one leaf.
Bvh build_bvh(const Mesh& mesh, Vec3d origin);

}  // namespace rfsim
