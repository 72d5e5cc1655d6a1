#include "rfsim/geometry.hpp"

namespace rfsim {

void Mesh::add_quad(Vec3d a, Vec3d b, Vec3d c, Vec3d d, uint32_t material) {
  const auto first = static_cast<uint32_t>(vertices.size());
  vertices.insert(vertices.end(), {a, b, c, d});
  triangles.push_back({first, first + 1, first + 2});
  triangles.push_back({first, first + 2, first + 3});
  materials.insert(materials.end(), 2, material);
}

void Mesh::add_box(Vec3d min, Vec3d max, uint32_t material) {
  const auto corner = [&](int bits) {
    return Vec3d{(bits & 1) != 0 ? max.x : min.x, (bits & 2) != 0 ? max.y : min.y, (bits & 4) != 0 ? max.z : min.z};
  };
  constexpr int kFaces[6][4] = {{0, 2, 3, 1}, {4, 5, 7, 6}, {0, 1, 5, 4}, {2, 6, 7, 3}, {0, 4, 6, 2}, {1, 3, 7, 5}};
  for (const auto& face : kFaces) {
    add_quad(corner(face[0]), corner(face[1]), corner(face[2]), corner(face[3]), material);
  }
}

void Mesh::name_object(size_t first_triangle, std::string name) {
  if (first_triangle >= triangles.size()) return;
  objects.resize(first_triangle, kNone);
  objects.resize(triangles.size(), static_cast<uint32_t>(object_names.size()));
  object_names.push_back(std::move(name));
}

void Mesh::append(const Mesh& other) {
  if (!other.objects.empty()) objects.resize(triangles.size(), kNone);
  const auto first_object = static_cast<uint32_t>(object_names.size());
  for (const uint32_t object : other.objects) objects.push_back(object == kNone ? kNone : first_object + object);
  object_names.insert(object_names.end(), other.object_names.begin(), other.object_names.end());
  const auto first = static_cast<uint32_t>(vertices.size());
  vertices.insert(vertices.end(), other.vertices.begin(), other.vertices.end());
  for (const auto& t : other.triangles) triangles.push_back({t[0] + first, t[1] + first, t[2] + first});
  materials.insert(materials.end(), other.materials.begin(), other.materials.end());
}

Box<double> Mesh::bounds() const {
  Box<double> box;
  for (const auto& triangle : triangles) {
    for (const uint32_t vertex : triangle) box.add(vertices[vertex]);
  }
  return box;
}

}  // namespace rfsim
