#include "geometry/joined_trees.hpp"

#include <algorithm>
#include <span>

#include "base/limits.hpp"

namespace rfsim {
namespace {

static_assert(limits::kObjects <= size_t{1} << (kJoiningDepth - 1));

struct Subtree {
  int32_t root = ~0;
  Box<float> box{};
};

Box<float> box_of_tree(const Bvh& tree) {
  Box<float> box;
  const BvhNode& root = tree.nodes[0];
  for (int child = 0; child < 2; ++child) {
    if (root.half_size(child).x < 0) continue;
    box.add(root.center[child] - root.half_size(child));
    box.add(root.center[child] + root.half_size(child));
  }
  return box;
}

BvhNode node_over(const Subtree& first, const Subtree& second) {
  BvhNode node{};
  for (int child = 0; child < 2; ++child) {
    const Subtree& subtree = child == 0 ? first : second;
    // Above the rounding of the box's middle.
    store_box(subtree.box, subtree.box.empty() ? 0 : length(subtree.box.center()) * 0x1p-22F, child, node);
    node.child[child] = subtree.root;
  }
  return node;
}

/// Keeps the first `kept` items, and makes room for `more` after them.
template <class Item>
void keep_and_reserve(std::unique_ptr<Item[]>& items, size_t& count, size_t& spare, const Item* source, size_t kept,
                      size_t more) {
  size_t room = count + spare;
  if (room < kept + more) {
    room = kept + 2 * more;
    items = std::make_unique_for_overwrite<Item[]>(room);
    std::copy_n(source, kept, items.get());
  }
  count = kept;
  spare = room - kept;
}

int32_t append_node(const BvhNode& node, Bvh& tree) {
  --tree.spare_nodes;
  tree.nodes[tree.node_count] = node;
  return static_cast<int32_t>(tree.node_count++);
}

Subtree append_branch(const TreeBranch& branch, Bvh& tree) {
  const Box<float> box = box_of_tree(*branch.tree);
  if (box.empty()) return {};
  const auto first_node = static_cast<int32_t>(tree.node_count), first_leaf = static_cast<int32_t>(tree.triangle_count);
  for (BvhNode node : std::span(branch.tree->nodes.get(), branch.tree->node_count)) {
    for (int32_t& child : node.child) child += child >= 0 ? first_node : -first_leaf;
    append_node(node, tree);
  }
  for (BvhTriangle triangle : std::span(branch.tree->triangles.get(), branch.tree->triangle_count)) {
    triangle.id += branch.first_id;
    triangle.surface += branch.first_surface;
    tree.triangles[tree.triangle_count++] = triangle;
  }
  tree.spare_triangles -= branch.tree->triangle_count;
  return {first_node, box};
}

/// Halves them along the axis on which they are most spread out.
Subtree append_branches(std::span<TreeBranch> branches, Bvh& tree) {
  if (branches.size() == 1) return append_branch(branches.front(), tree);
  const auto middle = [](const TreeBranch& branch) { return box_of_tree(*branch.tree).center(); };
  Box<float> middles;
  for (const TreeBranch& branch : branches) middles.add(middle(branch));
  const int axis = middles.size().x > middles.size().y ? 0 : 1;
  std::ranges::stable_sort(branches, {}, [&](const TreeBranch& branch) { return middle(branch)[axis]; });
  const int32_t root = append_node({}, tree);
  Subtree first = append_branches(branches.first(branches.size() / 2), tree);
  const Subtree second = append_branches(branches.subspan(branches.size() / 2), tree);
  tree.nodes[root] = node_over(first, second);
  first.box.add(second.box.min);
  first.box.add(second.box.max);
  return {root, first.box};
}

}  // namespace

Bvh join_trees(std::vector<TreeBranch> branches) {
  std::erase_if(branches, [](const TreeBranch& branch) { return box_of_tree(*branch.tree).empty(); });
  if (branches.empty()) return build_bvh({}, {}, 0, SpatialSplits::off);
  Bvh tree;
  for (const TreeBranch& branch : branches) {
    tree.spare_nodes += branch.tree->node_count + 1;
    tree.spare_triangles += branch.tree->triangle_count;
  }
  tree.nodes = std::make_unique_for_overwrite<BvhNode[]>(tree.spare_nodes);
  tree.triangles = std::make_unique_for_overwrite<BvhTriangle[]>(tree.spare_triangles);
  append_branches(branches, tree);
  return tree;
}

void graft_tree(const Bvh& trunk, const Bvh& branch, Bvh& both) {
  keep_and_reserve(both.nodes, both.node_count, both.spare_nodes, trunk.nodes.get(), trunk.node_count,
                   branch.node_count + 1);
  keep_and_reserve(both.triangles, both.triangle_count, both.spare_triangles, trunk.triangles.get(),
                   trunk.triangle_count, branch.triangle_count);
  const Subtree old_root{append_node(trunk.nodes[0], both), box_of_tree(trunk)};
  both.nodes[0] = node_over(old_root, append_branch({&branch}, both));
}

}  // namespace rfsim
