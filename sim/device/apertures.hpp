#pragma once

#include <vector>

#include "geometry/kernel/plane_frame.hpp"
#include "geometry/prepared.hpp"

namespace rfsim {

/// Groups of coplanar triangles.
enum class FaceGroups : uint8_t { surfaces, patches };

size_t group_count(const PreparedGeometry& geometry, FaceGroups groups);

/// Makes `apertures` the bounds of each group in its plane, through which its images are seen. Unless it is empty, it
/// begins with those of `fixed`, the first part of the geometry.
void update_apertures(const PreparedGeometry& geometry, const PreparedGeometry& fixed, FaceGroups groups,
                      std::vector<PlaneRect>& apertures);

}  // namespace rfsim
