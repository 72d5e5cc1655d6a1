#include "io/sources/mesh_slips.hpp"

#include <algorithm>
#include <cmath>

namespace rfsim {

bool is_town_sized(const Box<double>& box) {
  constexpr double kNarrowestTownM = 200;
  return !box.empty() && std::min(box.size().x, box.size().y) >= kNarrowestTownM;
}

bool lacks_ground(const Mesh& mesh) {
  const Box<double> bounds = mesh.bounds();
  if (!is_town_sized(bounds)) return false;
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    area += std::abs(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a]).z) / 2;
  return area < 0.7 * bounds.size().x * bounds.size().y;
}

bool looks_y_up(const Mesh& mesh) {
  const Box<double> bounds = mesh.bounds();
  const Vec3d size = bounds.size();
  if (!(size.y > 0) || size.y > 0.5 * std::min(size.x, size.z)) return false;
  // Twice the areas seen along y and z, and of what closes the mesh off at its greatest y, as a wall's far face would.
  double along_y = 0, along_z = 0, lid = 0;
  for (const auto& triangle : mesh.triangles) {
    const Vec3d a = mesh.vertices[triangle[0]], b = mesh.vertices[triangle[1]], c = mesh.vertices[triangle[2]];
    const Vec3d normal = cross(b - a, c - a);
    along_y += std::abs(normal.y);
    along_z += std::abs(normal.z);
    if (std::min({a.y, b.y, c.y}) > bounds.max.y - 0.01 * size.y) lid += std::abs(normal.y);
  }
  return along_y > 0.5 * along_z && lid < size.x * size.z;
}

}  // namespace rfsim
