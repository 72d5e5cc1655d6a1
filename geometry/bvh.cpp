#include "geometry/bvh.hpp"

#include <algorithm>
#include <new>

#include "geometry/embree.hpp"
#include "geometry/large_array.hpp"
#include "geometry/parallel.hpp"

namespace rfsim {
namespace {

/// Other sizes traced no faster on the GPU.
constexpr unsigned kMaxLeafSize = 4;

/// The tree as Embree's builder hands it over.
struct BuildNode {
  uint32_t inner_nodes = 0;  ///< In this subtree; 0 in a leaf.
  uint32_t triangles = 0;
};

struct BuildLeaf : BuildNode {
  uint32_t ids[kMaxLeafSize];
};

struct BuildInner : BuildNode {
  const BuildNode* children[2] = {};
  Box<float> boxes[2];
};

struct BuildInput {
  const std::vector<Vec3d>& vertices;
  const std::vector<TriangleCorners>& triangles;
  float padding;
  const uint32_t* surface_of;

  [[nodiscard]] Vec3f corner(uint32_t triangle, int which) const {
    return vertices[triangles[triangle][which]].as<float>();
  }
  [[nodiscard]] BvhTriangle record(uint32_t triangle, uint32_t ends_leaf, uint32_t surface) const {
    return {corner(triangle, 0), corner(triangle, 1), corner(triangle, 2), triangle, ends_leaf, surface};
  }
};

template <class Node>
Node* allocate_node(RTCThreadLocalAllocator allocator) {
  return new (rtcThreadLocalAlloc(allocator, sizeof(Node), alignof(void*))) Node();
}

/// The boxes of a triangle's parts on both sides of a plane, within the box of the part being split.
void split_triangle(const RTCBuildPrimitive* part, unsigned axis, float position, RTCBounds* left, RTCBounds* right,
                    void* user) {
  const auto& input = *static_cast<const BuildInput*>(user);
  Box<float> below, above;
  for (int corner = 0; corner < 3; ++corner) {
    const Vec3f p = input.corner(part->primID, corner);
    const Vec3f q = input.corner(part->primID, (corner + 1) % 3);
    const float from = p[static_cast<int>(axis)] - position;
    const float to = q[static_cast<int>(axis)] - position;
    if (from <= 0) below.add(p);
    if (from >= 0) above.add(p);
    if ((from < 0 && to > 0) || (from > 0 && to < 0)) {
      const Vec3f crossing = p + (q - p) * (from / (from - to));
      below.add(crossing);
      above.add(crossing);
    }
  }
  const auto store = [&](const Box<float>& box, RTCBounds* out) {
    const auto clip = [&](Vec3f p) {
      return Vec3f{std::clamp(p.x, part->lower_x, part->upper_x), std::clamp(p.y, part->lower_y, part->upper_y),
                   std::clamp(p.z, part->lower_z, part->upper_z)};
    };
    const Vec3f low = clip(box.min);
    const Vec3f high = box.empty() ? low : clip(box.max);
    *out = {low.x, low.y, low.z, 0, high.x, high.y, high.z, 0};
  };
  store(below, left);
  store(above, right);
}

RTCBuildArguments build_arguments(BuildInput& input, SpatialSplits splits) {
  RTCBuildArguments arguments = rtcDefaultBuildArguments();
  arguments.buildQuality = splits == SpatialSplits::on ? RTC_BUILD_QUALITY_HIGH : RTC_BUILD_QUALITY_MEDIUM;
  arguments.maxBranchingFactor = 2;
  arguments.maxDepth = kBvhMaxDepth - 2;
  arguments.maxLeafSize = kMaxLeafSize;
  arguments.traversalCost = 1;
  arguments.intersectionCost = 1;
  arguments.userPtr = &input;
  arguments.splitPrimitive = split_triangle;
  arguments.createNode = [](RTCThreadLocalAllocator allocator, unsigned, void*) -> void* {
    return allocate_node<BuildInner>(allocator);
  };
  arguments.setNodeChildren = [](void* node, void** children, unsigned count, void*) {
    auto& inner = *static_cast<BuildInner*>(node);
    inner.inner_nodes = 1;
    for (unsigned i = 0; i < count; ++i) {
      inner.children[i] = static_cast<const BuildNode*>(children[i]);
      inner.inner_nodes += inner.children[i]->inner_nodes;
      inner.triangles += inner.children[i]->triangles;
    }
  };
  arguments.setNodeBounds = [](void* node, const RTCBounds** bounds, unsigned count, void*) {
    for (unsigned i = 0; i < count; ++i) {
      const RTCBounds& b = *bounds[i];
      static_cast<BuildInner*>(node)->boxes[i] = {{b.lower_x, b.lower_y, b.lower_z}, {b.upper_x, b.upper_y, b.upper_z}};
    }
  };
  arguments.createLeaf = [](RTCThreadLocalAllocator allocator, const RTCBuildPrimitive* parts, size_t count,
                            void*) -> void* {
    auto* leaf = allocate_node<BuildLeaf>(allocator);
    for (size_t i = 0; i < count; ++i) leaf->ids[i] = parts[i].primID;
    std::stable_sort(leaf->ids, leaf->ids + count);
    leaf->triangles = static_cast<uint32_t>(std::unique(leaf->ids, leaf->ids + count) - leaf->ids);
    return leaf;
  };
  return arguments;
}

/// Writes a subtree from the given positions on, and returns the reference to it.
int32_t flatten(const BuildNode& subtree, const BuildInput& input, uint32_t node, uint32_t triangle, Bvh& bvh) {
  if (subtree.inner_nodes == 0) {
    for (uint32_t i = 0; i < subtree.triangles; ++i) {
      const uint32_t id = static_cast<const BuildLeaf&>(subtree).ids[i];
      const uint32_t surface = input.surface_of != nullptr ? input.surface_of[id] : id;
      bvh.triangles[triangle + i] = input.record(id, i + 1 == subtree.triangles ? 1U : 0U, surface);
    }
    return ~static_cast<int32_t>(triangle);
  }
  const auto& inner = static_cast<const BuildInner&>(subtree);
  BvhNode out{};
  const auto write_child = [&](size_t which) {
    const BuildNode before = which == 0 || inner.children[0] == nullptr ? BuildNode{} : *inner.children[0];
    out.child[which] =
        inner.children[which] == nullptr
            ? ~0
            : flatten(*inner.children[which], input, node + 1 + before.inner_nodes, triangle + before.triangles, bvh);
  };
  if (subtree.triangles > 20000) {
    parallel_each(2, write_child, 1);
  } else {
    write_child(0);
    write_child(1);
  }
  store_box(inner.boxes[0], input.padding, 0, out);
  store_box(inner.boxes[1], input.padding, 1, out);
  bvh.nodes[node] = out;
  return static_cast<int32_t>(node);
}

Bvh flatten_tree(const BuildNode& root, const BuildInput& input) {
  Bvh bvh;
  bvh.node_count = root.inner_nodes;
  bvh.triangle_count = std::max(root.triangles, 1U);
  bvh.nodes = std::make_unique_for_overwrite<BvhNode[]>(bvh.node_count);
  bvh.triangles = std::make_unique_for_overwrite<BvhTriangle[]>(bvh.triangle_count);
  prefer_huge_pages(bvh.nodes.get(), bvh.node_count * sizeof(BvhNode));
  prefer_huge_pages(bvh.triangles.get(), bvh.triangle_count * sizeof(BvhTriangle));
  bvh.triangles[0] = {{}, {}, {}, 0, 1, 0};  // What empty children point at in an empty scene.
  flatten(root, input, 0, 0, bvh);
  return bvh;
}

/// Traversal starts at an inner node, so a scene of one leaf or none gets one on top.
Bvh flatten_small_tree(const BuildNode* leaf, const BuildInput& input) {
  BuildInner root;
  root.inner_nodes = 1;
  root.children[0] = leaf;
  root.triangles = leaf == nullptr ? 0 : leaf->triangles;
  for (uint32_t triangle = 0; triangle < input.triangles.size(); ++triangle) {
    for (int corner = 0; corner < 3; ++corner) root.boxes[0].add(input.corner(triangle, corner));
  }
  return flatten_tree(root, input);
}

Box<float> refit_subtree(int32_t subtree, const Bvh& like, const BuildInput& input, Bvh& tree) {
  Box<float> box;
  if (subtree < 0) {
    for (int32_t i = ~subtree;; ++i) {
      const BvhTriangle& record = like.triangles[i];
      tree.triangles[i] = input.record(record.id, record.ends_leaf, record.surface);
      for (int corner = 0; corner < 3; ++corner) box.add(input.corner(record.id, corner));
      if (record.ends_leaf != 0) return box;
    }
  }
  BvhNode node{};
  for (int which = 0; which < 2; ++which) {
    node.child[which] = like.nodes[subtree].child[which];
    const bool is_empty = like.nodes[subtree].half_size(which).x < 0;
    const Box<float> part = is_empty ? Box<float>{} : refit_subtree(node.child[which], like, input, tree);
    store_box(part, input.padding, which, node);
    if (is_empty) continue;
    box.add(part.min);
    box.add(part.max);
  }
  tree.nodes[subtree] = node;
  return box;
}

}  // namespace

Bvh refitted(const Bvh& like, const std::vector<Vec3d>& vertices, const std::vector<TriangleCorners>& triangles,
             float padding) {
  const BuildInput input{vertices, triangles, padding, nullptr};
  if (triangles.empty()) return flatten_small_tree(nullptr, input);
  Bvh tree{std::make_unique_for_overwrite<BvhNode[]>(like.node_count),
           std::make_unique_for_overwrite<BvhTriangle[]>(like.triangle_count), like.node_count, like.triangle_count};
  refit_subtree(0, like, input, tree);
  return tree;
}

void store_box(const Box<float>& box, float padding, int which, BvhNode& node) {
  node.center[which] = box.empty() ? Vec3f{} : box.center();
  for (int axis = 0; axis < 3; ++axis) {
    const float half = box.empty() ? -1 : box.size()[axis] / 2 + padding;
    const uint32_t rounded_up = (bits_as<uint32_t>(half) + 0xFFFFU) >> 16;
    node.half_sizes[axis] |= which == 0 ? rounded_up << 16 : rounded_up;
  }
}

Bvh build_bvh(const std::vector<Vec3d>& vertices, const std::vector<TriangleCorners>& triangles, float padding,
              SpatialSplits splits, const uint32_t* surface_of, unsigned spare_depth) {
  BuildInput input{vertices, triangles, padding, surface_of};
  if (triangles.empty()) return flatten_small_tree(nullptr, input);

  const size_t capacity = triangles.size() * (splits == SpatialSplits::on ? 2 : 1);
  auto parts = std::make_unique_for_overwrite<RTCBuildPrimitive[]>(capacity);
  prefer_huge_pages(parts.get(), capacity * sizeof(RTCBuildPrimitive));
  parallel_each(triangles.size(), [&](size_t i) {
    Box<float> box;
    for (int corner = 0; corner < 3; ++corner) box.add(input.corner(i, corner));
    parts[i] = {.lower_x = box.min.x,
                .lower_y = box.min.y,
                .lower_z = box.min.z,
                .geomID = 0,
                .upper_x = box.max.x,
                .upper_y = box.max.y,
                .upper_z = box.max.z,
                .primID = static_cast<unsigned>(i)};
  });

  const EmbreeDevice device = open_embree_device();
  const std::shared_ptr<RTCBVHTy> arena(rtcNewBVH(device.get()), rtcReleaseBVH);
  RTCBuildArguments arguments = build_arguments(input, splits);
  arguments.maxDepth -= spare_depth;
  arguments.bvh = arena.get();
  arguments.primitives = parts.get();
  arguments.primitiveCount = triangles.size();
  arguments.primitiveArrayCapacity = capacity;
  const auto* root = static_cast<const BuildNode*>(rtcBuildBVH(&arguments));
  check_embree(device, "building the BVH");
  parts.reset();
  return root->inner_nodes == 0 ? flatten_small_tree(root, input) : flatten_tree(*root, input);
}

Bvh build_bvh(const PreparedGeometry& geometry) {
  // Beyond this size the splits take longer to find than they save.
  constexpr size_t kMostTrianglesToSplit = 300'000;
  return build_bvh(geometry.vertices, geometry.triangles, geometry.tolerance(),
                   geometry.triangles.size() <= kMostTrianglesToSplit ? SpatialSplits::on : SpatialSplits::off,
                   geometry.surface_of.data());
}

Bvh build_bvh(const Mesh& mesh, Vec3d origin) {
  std::vector<Vec3d> vertices;
  vertices.reserve(mesh.vertices.size());
  double farthest = 4;
  for (const Vec3d& vertex : mesh.vertices) {
    vertices.push_back(vertex - origin);
    farthest = std::max(farthest, length(vertices.back()));
  }
  std::vector<TriangleCorners> triangles;
  triangles.reserve(mesh.triangles.size());
  for (const auto& t : mesh.triangles) triangles.push_back({t[0], t[1], t[2]});
  return build_bvh(vertices, triangles, static_cast<float>(farthest * 0x1p-20), SpatialSplits::off);
}

}  // namespace rfsim
