#pragma once
// Trees that are made of finished ones, which costs a copy rather than a build.

#include "geometry/bvh.hpp"

namespace rfsim {

/// The levels of nodes that joining puts above a branch, at most.
inline constexpr unsigned kJoiningDepth = 13;

/// A tree, and what to add to its triangles' ids and surfaces.
struct TreeBranch {
  const Bvh* tree;
  uint32_t first_id = 0, first_surface = 0;
};

Bvh join_trees(std::vector<TreeBranch> branches);

/// Makes `both` a tree of the two. If it was made for this trunk before, only its first node and what follows the
/// trunk's nodes and triangles are written.
void graft_tree(const Bvh& trunk, const Bvh& branch, Bvh& both);

/// Whether a node's box and another meet.
inline bool boxes_meet(Vec3f center, Vec3f half, const Box<float>& box) {
  const Vec3f apart = center - box.center(), most = half + box.size() / 2.F;
  return std::abs(apart.x) <= most.x && std::abs(apart.y) <= most.y && std::abs(apart.z) <= most.z;
}

}  // namespace rfsim
