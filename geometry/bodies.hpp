#pragma once

#include <vector>

#include "geometry/bvh.hpp"
#include "geometry/kernel/body.hpp"
#include "geometry/prepared.hpp"

namespace rfsim {

/// See BodyView for the meaning of the members.
struct BodySet {
  std::vector<Body> bodies;
  std::vector<Facet> facets;
  std::vector<uint32_t> of_patch;  ///< Empty if there are no bodies.

  [[nodiscard]] const Body* on_patch(uint32_t patch) const {
    return of_patch.empty() || of_patch[patch] == kNone ? nullptr : &bodies[of_patch[patch]];
  }
  /// The creases of such a patch are neither wedges nor ridges.
  [[nodiscard]] bool is_round(uint32_t patch) const {
    const Body* body = on_patch(patch);
    return body != nullptr && body->round != kNone;
  }
};

/// Among the faces whose materials are marked in `of_things`. Buildings and the ground have none.
BodySet find_bodies(const PreparedGeometry& geometry, const Bvh& bvh, const std::vector<bool>& of_things);

/// All of the geometry as one body.
BodySet whole_target(const PreparedGeometry& geometry, CrossSection cross_section);

/// Adds the bodies of geometry that has been appended, after so many triangles and patches, to make `patches` in all.
void append_bodies(BodySet& set, const BodySet& more, uint32_t first_triangle, uint32_t first_patch, uint32_t patches);

}  // namespace rfsim
