#include "sim/cpu/wave/packet_tree.hpp"

namespace rfsim {
namespace {

Box<float> leaf_box(const BvhTriangle* triangle, float padding) {
  const Vec3f margin{padding, padding, padding};
  Box<float> box;
  do {
    for (const Vec3f corner : {triangle->a, triangle->b, triangle->c}) {
      box.add(corner - margin);
      box.add(corner + margin);
    }
  } while (triangle++->ends_leaf == 0);
  return box;
}

}  // namespace

PacketTree::PacketTree(const PreparedGeometry& geometry)
    : surface_of(geometry.surface_of.data()), padding(geometry.tolerance()) {
  // Spatial splits take ten times as long to build, and do little for packets.
  Bvh bvh = build_bvh(geometry.vertices, geometry.triangles, padding, SpatialSplits::off);
  triangles = std::move(bvh.triangles);
  nodes.resize(bvh.node_count);
  // Children come after their parents.
  for (size_t index = nodes.size(); index-- > 0;) {
    Node& node = nodes[index];
    for (int which = 0; which < 2; ++which) {
      node.child[which] = bvh.nodes[index].child[which];
      // A missing child, in a tiny scene, names the first leaf; meeting that twice changes nothing.
      if (node.child[which] < 0) {
        node.box[which] = leaf_box(&triangles[~node.child[which]], padding);
        continue;
      }
      for (const Box<float>& inner : nodes[node.child[which]].box) {
        node.box[which].add(inner.min);
        node.box[which].add(inner.max);
      }
    }
    node.apart = node.box[1].center() - node.box[0].center();
  }
}

}  // namespace rfsim
