#pragma once

#include <optional>

#include "geometry/bvh.hpp"

namespace rfsim {

/// The unit normal of a triangle that points out of its object; nothing if both sides are inside, or neither.
/// A point is inside if an odd number of the object's faces lie straight above it. That needs no winding and no floor.
std::optional<Vec3d> outward_normal(const PreparedGeometry& geometry, const BvhView& bvh, uint32_t triangle);

}  // namespace rfsim
