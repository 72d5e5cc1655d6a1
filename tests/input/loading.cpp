#include "tests/input/loading.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "rfsim/scene_file.hpp"

namespace rfsim::test {

Scene SceneFolder::load(const std::string& text, const std::vector<std::string>& overrides) const {
  return load_scene(folder.write("scene.yaml", text), overrides);
}

Scene SceneFolder::load_geometry(const std::string& items) const {
  return load("geometry: [" + items + "]\n" + kMastAndMap);
}

std::string SceneFolder::scene_error(const std::string& text) const {
  return input_error([&] { static_cast<void>(load(text)); });
}

std::string SceneFolder::file_error(const std::string& name, const std::string& bytes) const {
  folder.write(name, bytes);
  return scene_error("geometry: [{file: " + name + "}]\n" + kMastAndMap);
}

std::string input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

std::string warnings_of(const Scene& scene) {
  std::string text;
  for (const std::string& warning : scene.warnings) text += warning + "\n";
  return text;
}

double area_of(const Mesh& mesh) {
  double area = 0;
  for (const auto& [a, b, c] : mesh.triangles)
    area += length(cross(mesh.vertices[b] - mesh.vertices[a], mesh.vertices[c] - mesh.vertices[a])) / 2;
  return area;
}

Mesh made_of(const Scene& scene, const std::string& material) {
  Mesh part;
  for (size_t i = 0; i < scene.mesh->triangles.size(); ++i) {
    if (scene.materials[scene.mesh->materials[i]].name != material) continue;
    const auto first = static_cast<uint32_t>(part.vertices.size());
    for (const uint32_t corner : scene.mesh->triangles[i]) part.vertices.push_back(scene.mesh->vertices[corner]);
    part.triangles.push_back({first, first + 1, first + 2});
  }
  return part;
}

std::vector<double> heights_at(const Mesh& mesh, double x, double y) {
  std::vector<double> heights;
  for (const auto& triangle : mesh.triangles) {
    const Vec3d a = mesh.vertices[triangle[0]], ab = mesh.vertices[triangle[1]] - a,
                ac = mesh.vertices[triangle[2]] - a;
    const Vec3d to_point{x - a.x, y - a.y, 0};
    const double whole = cross(ab, ac).z;
    if (std::abs(whole) < 1e-9) continue;
    const double u = cross(to_point, ac).z / whole, v = cross(ab, to_point).z / whole;
    if (u >= 0 && v >= 0 && u + v <= 1) heights.push_back(std::round((a.z + u * ab.z + v * ac.z) * 1e3) / 1e3);
  }
  std::sort(heights.begin(), heights.end());
  heights.erase(std::unique(heights.begin(), heights.end()), heights.end());
  return heights;
}

void expect_near(Vec3d found, Vec3d expected, double tolerance) {
  EXPECT_LE(length(found - expected), tolerance) << fmt::format("found ({}, {}, {}), expected ({}, {}, {})", found.x,
                                                                found.y, found.z, expected.x, expected.y, expected.z);
}

std::string obj_text(const Mesh& mesh) {
  std::string text;
  for (const Vec3d& v : mesh.vertices) text += fmt::format("v {} {} {}\n", v.x, v.y, v.z);
  for (const auto& t : mesh.triangles) text += fmt::format("f {} {} {}\n", t[0] + 1, t[1] + 1, t[2] + 1);
  return text;
}

std::string ply_bytes(const Mesh& mesh, const std::string& format) {
  std::string bytes = fmt::format(
      "ply\nformat {} 1.0\nelement vertex {}\nproperty double x\nproperty double y\nproperty double z\n"
      "property uchar red\nelement face {}\nproperty list uchar uint vertex_indices\nend_header\n",
      format, mesh.vertices.size(), mesh.triangles.size());
  const auto put = [&](auto value) {
    std::string stored(reinterpret_cast<const char*>(&value), sizeof value);
    if (format == "binary_big_endian") std::reverse(stored.begin(), stored.end());
    bytes += format == "ascii" ? fmt::format("{} ", value) : stored;
  };
  for (const Vec3d& vertex : mesh.vertices) {
    for (const double coordinate : {vertex.x, vertex.y, vertex.z}) put(coordinate);
    put(uint8_t{255});
  }
  for (const auto& triangle : mesh.triangles) {
    put(uint8_t{3});
    for (const uint32_t corner : triangle) put(corner);
  }
  return bytes;
}

}  // namespace rfsim::test
