#pragma once
// Changes to prepared geometry that cost as much as what changes, and a copy at most.

#include "geometry/edges.hpp"
#include "geometry/transform.hpp"

namespace rfsim {

/// All that is prepared of some triangles.
struct Layout {
  PreparedGeometry geometry;
  Bvh bvh;
  EdgeSet edges;
  Bvh ridges;  ///< Left to the caller.
};

/// Without the triangles of some objects, given by rising indices. What those covered gets its edges.
Layout without_objects(const PreparedGeometry& geometry, const Bvh& bvh, const EdgeSet& edges, const Terrain* rounded,
                       const std::vector<uint32_t>& objects);

/// In its own local frame, with a tree that can be joined to others. With a cross-section, all of it is one target.
Layout loose_layout(const Mesh& mesh, const std::vector<bool>& of_things, std::optional<CrossSection> cross_section);

/// A loose layout, turned and shifted into another frame.
Layout posed(const Layout& shape, const Transform& pose, float least_padding);

/// A posed layout as a part of a greater one.
struct LayoutPart {
  const Layout* layout;
  uint32_t first_input;  ///< Is added to its triangles' places in their mesh.
  uint32_t object;       ///< For its triangles that are in none.
};

/// Makes `whole` the fixed geometry followed by the parts, and returns a tree of those alone. If it was made for this
/// fixed geometry before, it keeps what it can. Edges are found again where a part touches anything; `fixed_edges_kept`
/// is how many of the first edges are the fixed ones, before and after.
Bvh assemble_layout(const PreparedGeometry& geometry, const Bvh& bvh, const EdgeSet& edges, const Terrain* rounded,
                    const std::vector<LayoutPart>& parts, Layout& whole, size_t& fixed_edges_kept);

}  // namespace rfsim
