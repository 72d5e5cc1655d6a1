#pragma once

#include <array>
#include <vector>

#include "geometry/kernel/features.hpp"
#include "rfsim/geometry.hpp"

namespace rfsim {

/// Single-precision rays are good to about 1e-6 of this.
inline constexpr double kLargestSceneM = 4e5;

/// The traced geometry, grouped into planes.
struct PreparedGeometry : TracedGeometry {
  // By triangle.
  std::vector<Face> faces;
  std::vector<uint32_t> object_of;  ///< See Mesh::objects.
  std::vector<uint32_t> input_of;   ///< Its place in the mesh; rising, but for moved objects.
  std::vector<uint32_t> surface_of;
  std::vector<uint32_t> patch_of;
  /// Across the side from corner i to the next: the next of the triangles that share it, in a ring; or kNone.
  std::vector<std::array<uint32_t, 3>> neighbours;

  std::vector<Surface> surfaces;
  uint32_t patches = 0;
};

/// `origin_if_empty` centres the local frame of a scene without triangles.
PreparedGeometry prepare_geometry(const Mesh& mesh, Vec3d origin_if_empty = {});

/// Its last step: fills in patches, surfaces and face normals from the welded triangles and their neighbours.
void find_surfaces(PreparedGeometry& geometry);

}  // namespace rfsim
