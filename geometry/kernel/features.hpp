#pragma once
// The records that prepared geometry is made of, in the local frame.

#include "geometry/kernel/portable.hpp"

namespace rfsim {

/// What a launched ray needs of the triangle it hit, in one load. The normal is its surface's, on the side
/// that its winding faces.
struct alignas(16) Face {
  Vec3f normal;
  uint32_t material;
};
static_assert(sizeof(Face) == 16);

/// The plane dot(normal, p) = offset. All triangles in one plane are one surface, whatever their materials.
struct Surface {
  Vec3d normal;
  double offset;
};

/// A straight wedge that diffracts. Angles round it run from `tangent` (0, on face 0) through `normal` to
/// `exterior * pi` (on face 1), all in open air. direction = tangent x normal.
struct Edge {
  Vec3d start, direction, tangent, normal;
  double length;
  double exterior;  ///< The n of wedge theory: above 1, and 2 for a thin sheet.
  uint32_t material[2];
  uint32_t surface[2];
  uint32_t patch[2];
  bool shows_back[2];  ///< Whether a face turns the back of its wall to the open side.
  /// Of each face's body, which echoes in place of that face's term. UINT16_MAX for a face of none.
  uint16_t mirror_side_mm[2];
  bool is_of_target;

  [[nodiscard]] RF_HD Vec3d point_at(double along_m) const { return start + direction * along_m; }
  [[nodiscard]] RF_HD bool has_surface(uint32_t index) const { return surface[0] == index || surface[1] == index; }
  [[nodiscard]] RF_HD bool is_sheet() const { return exterior > 1.99; }
};

/// Prepared geometry in double precision.
struct ExactView {
  const Vec3d* vertices = nullptr;
  const TriangleCorners* triangles = nullptr;
  const uint32_t* surface_of = nullptr;  ///< By triangle.
  const Surface* surfaces = nullptr;
};

/// Edges, and which of them border each patch: a connected part of a surface.
struct EdgeView {
  const Edge* edges = nullptr;
  uint32_t count = 0;
  const uint32_t* patch_of = nullptr;  ///< By triangle.
  /// Patch p has patch_edges[patch_start[p]] up to patch_edges[patch_start[p + 1]].
  const uint32_t* patch_start = nullptr;
  const uint32_t* patch_edges = nullptr;
  const uint32_t* face_of = nullptr;  ///< By edge: one of the triangles that form it.
};

}  // namespace rfsim
