#include "geometry/import/mesh_tools.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/limits.hpp"

namespace rfsim {

void check_triangle_count(uint64_t triangles, const Location& where) {
  if (triangles <= limits::kTriangles) return;
  throw InputError(where, fmt::format("{} triangles are more than the limit of {}", triangles, limits::kTriangles));
}

bool is_usable_point(Vec3d point) {
  return std::abs(point.x) <= limits::kCoordinateM && std::abs(point.y) <= limits::kCoordinateM &&
         std::abs(point.z) <= limits::kCoordinateM;
}

void transform_mesh(Mesh& mesh, const Transform& transform, const Location& where) {
  for (Vec3d& vertex : mesh.vertices) {
    vertex = transform.point(vertex);
    if (is_usable_point(vertex)) continue;
    throw InputError(where, fmt::format("a vertex ends up at ({:g}, {:g}, {:g}); the limit is {:g} m from the origin",
                                        vertex.x, vertex.y, vertex.z, limits::kCoordinateM));
  }
}

void subdivide_in_plan(Mesh& mesh, double longest_m, const Location& where) {
  const auto plan_length = [&](uint32_t a, uint32_t b) {
    return std::hypot(mesh.vertices[a].x - mesh.vertices[b].x, mesh.vertices[a].y - mesh.vertices[b].y);
  };
  double least_triangles = 0;
  for (const auto& t : mesh.triangles) {
    const Vec3d a = mesh.vertices[t[0]];
    least_triangles += std::abs(cross(mesh.vertices[t[1]] - a, mesh.vertices[t[2]] - a).z) / square(longest_m);
  }
  check_triangle_count(static_cast<uint64_t>(least_triangles), where);

  // Whether an edge is halved depends on it alone, so the triangles on its two sides agree.
  std::unordered_map<uint64_t, uint32_t> middles;
  for (size_t i = 0; i < mesh.triangles.size();) {
    auto t = mesh.triangles[i];
    while (plan_length(t[0], t[1]) < std::max(plan_length(t[1], t[2]), plan_length(t[2], t[0]))) {
      std::rotate(t.begin(), t.begin() + 1, t.end());
    }
    if (plan_length(t[0], t[1]) <= longest_m) {
      ++i;
      continue;
    }
    const uint64_t edge = uint64_t{std::min(t[0], t[1])} << 32 | std::max(t[0], t[1]);
    const auto [middle, is_new] = middles.try_emplace(edge, static_cast<uint32_t>(mesh.vertices.size()));
    if (is_new) mesh.vertices.push_back((mesh.vertices[t[0]] + mesh.vertices[t[1]]) / 2.0);
    mesh.triangles[i] = {t[0], middle->second, t[2]};
    add_triangle(mesh, {middle->second, t[1], t[2]}, mesh.materials[i]);
    check_triangle_count(mesh.triangles.size(), where);
  }
}

}  // namespace rfsim
