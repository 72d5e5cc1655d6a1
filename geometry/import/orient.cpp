#include <algorithm>
#include <map>
#include <tuple>

#include "geometry/import/mesh_tools.hpp"

namespace rfsim {
namespace {

using VertexPair = std::pair<uint32_t, uint32_t>;

/// Makes triangles use one index for all the vertices in one place.
void share_equal_vertices(Mesh& mesh) {
  std::map<std::tuple<double, double, double>, uint32_t> first_at;
  for (auto& triangle : mesh.triangles) {
    for (uint32_t& vertex : triangle) {
      const Vec3d p = mesh.vertices[vertex];
      vertex = first_at.try_emplace({p.x, p.y, p.z}, vertex).first->second;
    }
  }
}

VertexPair undirected_edge(const std::array<uint32_t, 3>& triangle, int side) {
  return std::minmax(triangle[side], triangle[(side + 1) % 3]);
}

bool runs_along(const std::array<uint32_t, 3>& triangle, uint32_t from, uint32_t to) {
  return (triangle[0] == from && triangle[1] == to) || (triangle[1] == from && triangle[2] == to) ||
         (triangle[2] == from && triangle[0] == to);
}

void flip_if_inside_out(Mesh& mesh, const std::vector<uint32_t>& shell) {
  const Vec3d apex = mesh.vertices[mesh.triangles[shell[0]][0]];
  double volume = 0;
  for (const uint32_t index : shell) {
    const auto& t = mesh.triangles[index];
    volume += dot(mesh.vertices[t[0]] - apex, cross(mesh.vertices[t[1]] - apex, mesh.vertices[t[2]] - apex));
  }
  if (volume >= 0) return;
  for (const uint32_t index : shell) std::swap(mesh.triangles[index][1], mesh.triangles[index][2]);
}

}  // namespace

bool orient_outwards(Mesh& mesh) {
  share_equal_vertices(mesh);
  std::map<VertexPair, std::vector<uint32_t>> triangles_at;
  for (uint32_t index = 0; index < mesh.triangles.size(); ++index) {
    for (int side = 0; side < 3; ++side) triangles_at[undirected_edge(mesh.triangles[index], side)].push_back(index);
  }
  std::vector<bool> reached(mesh.triangles.size());
  for (uint32_t seed = 0; seed < mesh.triangles.size(); ++seed) {
    if (reached[seed]) continue;
    reached[seed] = true;
    std::vector<uint32_t> shell{seed};
    for (size_t next = 0; next < shell.size(); ++next) {
      const auto triangle = mesh.triangles[shell[next]];
      for (int side = 0; side < 3; ++side) {
        const std::vector<uint32_t>& sharing = triangles_at[undirected_edge(triangle, side)];
        const uint32_t other = sharing[0] == shell[next] ? sharing.back() : sharing[0];
        if (sharing.size() != 2 || reached[other]) continue;
        auto& neighbour = mesh.triangles[other];
        if (runs_along(neighbour, triangle[side], triangle[(side + 1) % 3])) std::swap(neighbour[1], neighbour[2]);
        reached[other] = true;
        shell.push_back(other);
      }
    }
    flip_if_inside_out(mesh, shell);
  }
  return std::all_of(triangles_at.begin(), triangles_at.end(), [](const auto& edge) {
    return edge.second.size() % 2 == 0 || edge.first.first == edge.first.second;
  });
}

}  // namespace rfsim
