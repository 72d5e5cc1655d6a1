#include "sim/device/apertures.hpp"

namespace rfsim {

size_t group_count(const PreparedGeometry& geometry, FaceGroups groups) {
  return groups == FaceGroups::surfaces ? geometry.surfaces.size() : geometry.patches;
}

void update_apertures(const PreparedGeometry& geometry, const PreparedGeometry& fixed, FaceGroups groups,
                      std::vector<PlaneRect>& apertures) {
  const std::vector<uint32_t>& group_of = groups == FaceGroups::surfaces ? geometry.surface_of : geometry.patch_of;
  const auto first = static_cast<uint32_t>(apertures.empty() ? 0 : fixed.triangles.size());
  apertures.resize(group_count(fixed, groups));
  apertures.resize(group_count(geometry, groups));
  for (uint32_t triangle = first; triangle < geometry.triangles.size(); ++triangle) {
    const PlaneFrame frame(geometry.surfaces[geometry.surface_of[triangle]]);
    for (int corner = 0; corner < 3; ++corner) {
      const Vec3d point = frame.coordinates(geometry.corner(triangle, corner));
      apertures[group_of[triangle]].add(point.x, point.y);
    }
  }
}

}  // namespace rfsim
