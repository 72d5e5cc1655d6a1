#pragma once
// The shapes of a scene.

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "error.hpp"
#include "kernel/vec.hpp"

namespace rfsim {

/// Triangles as they were read: double precision, the input's coordinates, any winding, not welded.
struct Mesh {
  std::vector<Vec3d> vertices;
  std::vector<std::array<uint32_t, 3>> triangles;
  /// One per triangle: an index into the owner's list of materials.
  std::vector<uint32_t> materials;
  /// By triangle: an index into `object_names`, or kNone. It may stop short; the triangles beyond are in no object.
  std::vector<uint32_t> objects{};
  /// Of buildings and of a file's named parts. Several objects may have one name.
  std::vector<std::string> object_names{};

  /// Adds a flat convex quadrilateral, split along a-c.
  void add_quad(Vec3d a, Vec3d b, Vec3d c, Vec3d d, uint32_t material);
  /// Adds a closed box, wound outwards.
  void add_box(Vec3d min, Vec3d max, uint32_t material);
  /// Adds another mesh, keeping its material indices and its objects.
  void append(const Mesh& other);
  /// Makes an object of the triangles from `first_triangle` to the last, if there are any.
  void name_object(size_t first_triangle, std::string name);

  [[nodiscard]] uint32_t object_of(size_t triangle) const {
    return triangle < objects.size() ? objects[triangle] : kNone;
  }
  [[nodiscard]] Box<double> bounds() const;
};

/// Ground heights on a regular grid of at least 2 x 2 posts. Each square is two triangles, joined from its
/// lowest x and y to its highest.
struct Terrain {
  double x0 = 0, y0 = 0;  ///< The first post.
  double dx = 1, dy = 1;
  uint32_t columns = 0, rows = 0;
  std::vector<double> heights;  ///< [row, column], row 0 at y0.

  /// The height of the triangulated surface; beyond the grid, that of its nearest border point.
  [[nodiscard]] double height_at(double x, double y) const;
  [[nodiscard]] Mesh to_mesh(uint32_t material) const;
};

/// A mesh as it is traced: recentred, welded, and without degenerate or repeated faces.
struct TracedGeometry {
  Vec3d origin{};  ///< Local coordinates are the input's minus this, which is in whole metres.
  Box<double> bounds;
  std::vector<Vec3d> vertices;
  std::vector<TriangleCorners> triangles;  ///< In the input's order; those of moved objects come last.
  std::vector<uint32_t> materials_in_use;
  Warnings warnings;

  /// A distance safely above the rounding error of single-precision tracing in this scene.
  [[nodiscard]] float tolerance() const;
  [[nodiscard]] Vec3d corner(uint32_t triangle, int which) const { return vertices[triangles[triangle][which]]; }
};

/// What a simulator knows of a triangle of its scene's mesh.
struct FaceFacts {
  uint32_t material = 0;    ///< An index into the scene's materials.
  uint32_t object = kNone;  ///< An index into the `object_names` of the scene's `whole_mesh`.
  /// The unit normal that points out of its object, however it was wound. Unset if neither side alone is inside, as
  /// for a wall that stands free.
  std::optional<Vec3d> outward;
};

}  // namespace rfsim
