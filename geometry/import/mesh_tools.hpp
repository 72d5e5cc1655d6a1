#pragma once
// What readers do to a bare mesh, within the limits on its size.

#include "geometry/transform.hpp"
#include "rfsim/geometry.hpp"

namespace rfsim {

/// Returns its index.
inline uint32_t add_vertex(Mesh& mesh, Vec3d point) {
  mesh.vertices.push_back(point);
  return static_cast<uint32_t>(mesh.vertices.size() - 1);
}

inline void add_triangle(Mesh& mesh, std::array<uint32_t, 3> corners, uint32_t material) {
  mesh.triangles.push_back(corners);
  mesh.materials.push_back(material);
}

/// Throws InputError if there are more triangles than rfsim takes.
void check_triangle_count(uint64_t triangles, const Location& where);

/// Whether every coordinate is a number within the limit.
bool is_usable_point(Vec3d point);

/// From a 4 x 4 matrix, row by row.
inline Transform affine_of_rows(const std::array<double, 16>& m) {
  return {{m[0], m[4], m[8]}, {m[1], m[5], m[9]}, {m[2], m[6], m[10]}, {m[3], m[7], m[11]}};
}

/// Moves every vertex. Throws InputError if that takes one past the limit on coordinates.
void transform_mesh(Mesh& mesh, const Transform& transform, const Location& where);

/// Adds triangles that fill a flat polygon. Each ring lists indices of the mesh's vertices: first the outline, whose
/// winding the triangles get, then any holes, wound either way. Throws InputError past the limit on corners.
void add_polygon(Mesh& mesh, const std::vector<std::vector<uint32_t>>& rings, uint32_t material, const Location& where);

/// Winds the faces of each closed volume outwards, however they were wound. False if the mesh has a hole.
bool orient_outwards(Mesh& mesh);

/// Halves edges until none is longer in plan than `longest_m`. A closed mesh stays closed, and keeps its winding.
void subdivide_in_plan(Mesh& mesh, double longest_m, const Location& where);

}  // namespace rfsim
