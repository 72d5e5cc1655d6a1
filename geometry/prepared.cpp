#include "geometry/prepared.hpp"

#include <fmt/core.h>
#include <tbb/parallel_sort.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <set>

#include "geometry/large_array.hpp"
#include "geometry/parallel.hpp"

namespace rfsim {
namespace {

/// Vertices in one cube of this size are one vertex.
constexpr double kWeldM = 1e-4;

struct WeldKey {
  std::array<int32_t, 3> cube;
  uint32_t vertex;
  auto operator<=>(const WeldKey&) const = default;
};

/// Fills in the vertices, in order of first appearance, and returns the new index of each input vertex.
std::vector<uint32_t> weld_vertices(const Mesh& mesh, PreparedGeometry& geometry) {
  auto keys = large_array<WeldKey>(mesh.vertices.size());
  parallel_each(keys.size(), [&](size_t vertex) {
    const Vec3d p = (mesh.vertices[vertex] - geometry.origin) / kWeldM;
    // The odd offset keeps round coordinates away from the faces of the cubes.
    const auto cube = [](double value) { return static_cast<int32_t>(std::llround(value + 0.123)); };
    keys[vertex] = {{cube(p.x), cube(p.y), cube(p.z)}, static_cast<uint32_t>(vertex)};
  });
  tbb::parallel_sort(keys.begin(), keys.end());

  auto index = large_array<uint32_t>(keys.size());
  size_t distinct = 0;
  for (size_t i = 0, first = 0; i < keys.size(); ++i) {
    if (keys[i].cube != keys[first].cube) first = i;
    index[keys[i].vertex] = keys[first].vertex;
    distinct += first == i ? 1 : 0;
  }
  reserve_large(geometry.vertices, distinct);
  for (size_t vertex = 0; vertex < index.size(); ++vertex) {
    if (index[vertex] != vertex) {
      index[vertex] = index[index[vertex]];
      continue;
    }
    index[vertex] = static_cast<uint32_t>(geometry.vertices.size());
    geometry.vertices.push_back(mesh.vertices[vertex] - geometry.origin);
  }
  return index;
}

/// Groups items by a vertex, in linear time, and calls `use(begin, end)` on each group, sorted, in parallel.
template <class Item, class VertexOf, class ItemOf, class Use>
void for_each_vertex_group(size_t vertices, size_t items, VertexOf vertex_of, ItemOf item_of, Use use) {
  auto end = large_array<uint32_t>(vertices + 1);
  const auto take_place = [&](size_t vertex) {
    return std::atomic_ref(end[vertex]).fetch_add(1, std::memory_order_relaxed);
  };
  parallel_each(items, [&](size_t i) { take_place(vertex_of(i) + 1); });
  std::partial_sum(end.begin(), end.end(), end.begin());
  auto grouped = large_array<Item>(items);
  parallel_each(items, [&](size_t i) { grouped[take_place(vertex_of(i))] = item_of(i); });
  parallel_each(vertices, [&](size_t vertex) {
    Item* first = grouped.data() + (vertex == 0 ? 0 : end[vertex - 1]);
    Item* last = grouped.data() + end[vertex];
    std::sort(first, last);
    use(first, last);
  });
}

enum class Fate : uint8_t { kept, degenerate, duplicate };

bool is_degenerate(const PreparedGeometry& geometry, uint32_t triangle) {
  const Vec3d u = geometry.corner(triangle, 1) - geometry.corner(triangle, 0);
  const Vec3d v = geometry.corner(triangle, 2) - geometry.corner(triangle, 0);
  // Far below the welding grid, so only corners in a straight line count.
  constexpr double kThinnestM = 1e-7;
  return length(cross(u, v)) <= kThinnestM * std::max(length(u), length(v));
}

void drop_useless_faces(PreparedGeometry& geometry) {
  const size_t count = geometry.triangles.size();
  std::vector<Fate> fate(count);
  const auto lowest = [&](size_t i) {
    return std::min({geometry.triangles[i].a, geometry.triangles[i].b, geometry.triangles[i].c});
  };
  using Rest = std::array<uint32_t, 3>;  // The other two vertices, and the triangle.
  const auto rest = [&](size_t i) {
    const TriangleCorners t = geometry.triangles[i];
    const uint32_t highest = std::max({t.a, t.b, t.c});
    return Rest{t.a ^ t.b ^ t.c ^ lowest(i) ^ highest, highest, static_cast<uint32_t>(i)};
  };
  for_each_vertex_group<Rest>(geometry.vertices.size(), count, lowest, rest, [&](Rest* first, Rest* last) {
    for (const Rest* it = first; it != last; ++it) {
      const uint32_t triangle = (*it)[2];
      if (is_degenerate(geometry, triangle)) {
        fate[triangle] = Fate::degenerate;
      } else if (it != first && it[-1][0] == (*it)[0] && it[-1][1] == (*it)[1]) {
        fate[triangle] = Fate::duplicate;
      }
    }
  });

  size_t kept = 0;
  reserve_large(geometry.input_of, count);
  for (size_t i = 0; i < count; ++i) {
    if (fate[i] != Fate::kept) continue;
    geometry.input_of.push_back(static_cast<uint32_t>(i));
    geometry.triangles[kept] = geometry.triangles[i];
    geometry.faces[kept++] = geometry.faces[i];
  }
  geometry.triangles.resize(kept);
  geometry.faces.resize(kept);
  if (const auto dropped = std::count(fate.begin(), fate.end(), Fate::degenerate); dropped > 0) {
    geometry.warnings.add("degenerate_faces", {},
                          fmt::format("dropped {} degenerate face(s), which have no area", dropped));
  }
  if (const auto dropped = std::count(fate.begin(), fate.end(), Fate::duplicate); dropped > 0) {
    geometry.warnings.add("duplicate_faces", {},
                          fmt::format("dropped {} duplicate face(s), keeping the first of each", dropped));
  }
}

void connect_neighbours(PreparedGeometry& geometry) {
  geometry.neighbours = large_array<std::array<uint32_t, 3>>(geometry.triangles.size());
  const auto from = [&](size_t side) { return geometry.triangles[side / 3][static_cast<int>(side % 3)]; };
  const auto to = [&](size_t side) { return geometry.triangles[side / 3][static_cast<int>((side + 1) % 3)]; };
  using Side = std::pair<uint32_t, uint32_t>;  // The higher vertex, and 3 * triangle + corner.
  for_each_vertex_group<Side>(
      geometry.vertices.size(), 3 * geometry.triangles.size(),
      [&](size_t side) { return std::min(from(side), to(side)); },
      [&](size_t side) { return Side(std::max(from(side), to(side)), side); },
      [&](const Side* first, const Side* last) {
        for (const Side *it = first, *ring = first; it != last; ++it) {
          if (it->first != ring->first) ring = it;
          const Side* next = it + 1 != last && it[1].first == it->first ? it + 1 : ring;
          geometry.neighbours[it->second / 3][it->second % 3] = next == it ? kNone : next->second / 3;
        }
      });
}

std::vector<uint32_t> materials_of(const std::vector<Face>& faces) {
  std::set<uint32_t> materials;
  for (size_t i = 0; i < faces.size(); ++i) {
    if (i == 0 || faces[i].material != faces[i - 1].material) materials.insert(faces[i].material);
  }
  return {materials.begin(), materials.end()};
}

void check_mesh(const Mesh& mesh) {
  if (mesh.materials.size() != mesh.triangles.size()) throw InputError("a mesh needs one material per triangle");
  for (const auto& triangle : mesh.triangles) {
    if (std::max({triangle[0], triangle[1], triangle[2]}) >= mesh.vertices.size()) {
      throw InputError("a triangle of the geometry names a vertex that does not exist");
    }
  }
  const auto is_nameless = [&](uint32_t object) { return object != kNone && object >= mesh.object_names.size(); };
  if (std::ranges::any_of(mesh.objects, is_nameless))
    throw InputError("a triangle names an object that does not exist");
  for (const Vec3d& p : mesh.vertices) {
    if (!std::isfinite(p.x + p.y + p.z)) throw InputError("a vertex of the geometry is not a finite number");
  }
}

}  // namespace

float TracedGeometry::tolerance() const {
  const Vec3d size = bounds.empty() ? Vec3d{} : bounds.size();
  return static_cast<float>(std::max({size.x / 2, size.y / 2, size.z / 2, 4.0}) * 0x1p-20);
}

PreparedGeometry prepare_geometry(const Mesh& mesh, Vec3d origin_if_empty) {
  check_mesh(mesh);
  PreparedGeometry geometry;
  const Box<double> bounds = mesh.bounds();
  const Vec3d center = bounds.empty() ? origin_if_empty : bounds.center();
  geometry.origin = {std::round(center.x), std::round(center.y), std::round(center.z)};
  if (bounds.empty()) return geometry;
  if (const double span = std::max({bounds.size().x, bounds.size().y, bounds.size().z}); span > kLargestSceneM) {
    throw InputError(
        fmt::format("the geometry spans {:.0f} km, and the limit is {:.0f} km: are its parts in different "
                    "coordinate systems, or not in metres?",
                    span / 1e3, kLargestSceneM / 1e3));
  }
  geometry.bounds = {bounds.min - geometry.origin, bounds.max - geometry.origin};

  const std::vector<uint32_t> index = weld_vertices(mesh, geometry);
  geometry.triangles = large_array<TriangleCorners>(mesh.triangles.size());
  geometry.faces = large_array<Face>(mesh.triangles.size());
  parallel_each(mesh.triangles.size(), [&](size_t i) {
    const auto& corners = mesh.triangles[i];
    geometry.triangles[i] = {index[corners[0]], index[corners[1]], index[corners[2]]};
    geometry.faces[i].material = mesh.materials[i];
  });
  drop_useless_faces(geometry);
  geometry.object_of = large_array<uint32_t>(geometry.triangles.size());
  parallel_each(geometry.triangles.size(),
                [&](size_t i) { geometry.object_of[i] = mesh.object_of(geometry.input_of[i]); });
  geometry.materials_in_use = materials_of(geometry.faces);
  connect_neighbours(geometry);
  find_surfaces(geometry);
  return geometry;
}

}  // namespace rfsim
