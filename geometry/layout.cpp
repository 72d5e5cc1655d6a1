#include "geometry/layout.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <span>

#include "geometry/joined_trees.hpp"
#include "geometry/kernel/traversal.hpp"

namespace rfsim {
namespace {

/// Beyond this, a face has no say in an edge's wedge.
constexpr double kWedgeReachM = 5 * kOneWallM;

Box<double> with_wedge_reach(const Box<double>& box) {
  const Vec3d reach{kWedgeReachM, kWedgeReachM, kWedgeReachM};
  return {box.min - reach, box.max + reach};
}

std::optional<Segment> part_within(Segment segment, const Box<double>& box) {
  double begin = 0, end = 1;
  const Vec3d along = segment.to - segment.from;
  for (int axis = 0; axis < 3; ++axis) {
    const double low = box.min[axis] - segment.from[axis], high = box.max[axis] - segment.from[axis];
    if (low > std::max(along[axis], 0.0) || high < std::min(along[axis], 0.0)) return std::nullopt;
    if (along[axis] == 0) continue;
    begin = std::max(begin, std::min(low / along[axis], high / along[axis]));
    end = std::min(end, std::max(low / along[axis], high / along[axis]));
  }
  if (begin >= end) return std::nullopt;
  return Segment{segment.from + along * begin, segment.from + along * end};
}

std::set<uint32_t> triangles_near(const Bvh& bvh, const Box<double>& box, uint32_t skip_from = 0,
                                  uint32_t skip_to = 0) {
  const Box<float> region{box.min.as<float>(), box.max.as<float>()};
  std::set<uint32_t> near;
  visit_region(
      bvh.view(), [&](Vec3f center, Vec3f half) { return boxes_meet(center, half, region); },
      [&](const BvhTriangle& triangle) {
        if (triangle.id < skip_from || triangle.id >= skip_to) near.insert(triangle.id);
      });
  return near;
}

/// The next triangle round a side that keeps a place, past those that do not.
uint32_t surviving_neighbour(const PreparedGeometry& geometry, const std::vector<uint32_t>& place, uint32_t triangle,
                             int side) {
  const uint32_t from = geometry.triangles[triangle][side], to = geometry.triangles[triangle][(side + 1) % 3];
  uint32_t next = geometry.neighbours[triangle][side];
  while (next != kNone && place[next] == kNone) {
    int apex = 0;
    while (geometry.triangles[next][apex] == from || geometry.triangles[next][apex] == to) ++apex;
    next = geometry.neighbours[next][(apex + 1) % 3];
  }
  return next == kNone || next == triangle ? kNone : place[next];
}

PreparedGeometry surviving_geometry(const PreparedGeometry& all, const std::vector<uint32_t>& place) {
  PreparedGeometry left = all;
  left.bounds = {};
  std::vector<bool> is_used(all.materials_in_use.back() + 1);
  size_t count = 0;
  for (uint32_t triangle = 0; triangle < place.size(); ++triangle) {
    if (place[triangle] == kNone) continue;
    for (int side = 0; side < 3; ++side) {
      left.neighbours[count][side] = surviving_neighbour(all, place, triangle, side);
      left.bounds.add(all.corner(triangle, side));
    }
    is_used[all.faces[triangle].material] = true;
    ++count;
  }
  left.neighbours.resize(count);
  const auto close_gaps = [&](auto& by_triangle) {
    for (size_t triangle = 0; triangle < place.size(); ++triangle) {
      if (place[triangle] != kNone) by_triangle[place[triangle]] = by_triangle[triangle];
    }
    by_triangle.resize(count);
  };
  close_gaps(left.triangles);
  close_gaps(left.faces);
  for (auto* numbers : {&left.object_of, &left.input_of, &left.surface_of, &left.patch_of}) close_gaps(*numbers);
  std::erase_if(left.materials_in_use, [&](uint32_t material) { return !is_used[material]; });
  return left;
}

/// A triangle may be in any number of leaves, so one that stays takes the records of those that go.
Bvh surviving_tree(const Bvh& all, const PreparedGeometry& left, const std::vector<uint32_t>& place) {
  if (left.triangles.empty()) return build_bvh(left);
  Bvh tree = join_trees({{&all}});
  const auto corner = [&](int which) { return left.corner(0, which).as<float>(); };
  for (BvhTriangle& record : std::span(tree.triangles.get(), tree.triangle_count)) {
    record.id = place[record.id];
    if (record.id == kNone) record = {corner(0), corner(1), corner(2), 0, record.ends_leaf, left.surface_of[0]};
  }
  return tree;
}

template <class Item>
void keep_first(std::vector<Item>& items, const std::vector<Item>& fixed, size_t known, size_t more) {
  items.resize(std::min(items.size(), known));
  if (items.capacity() < fixed.size() + more) items.reserve(fixed.size() + 2 * more);
  items.insert(items.end(), fixed.begin() + std::ssize(items), fixed.end());
}

void append_numbers(std::vector<uint32_t>& all, std::span<const uint32_t> more, size_t first) {
  for (const uint32_t number : more) all.push_back(number + static_cast<uint32_t>(first));
}

void reset_geometry(const PreparedGeometry& fixed, size_t more, PreparedGeometry& whole) {
  const auto reset = [&](auto... members) {
    (keep_first(whole.*members, fixed.*members, (fixed.*members).size(), more), ...);
  };
  using G = PreparedGeometry;
  reset(&G::vertices, &G::triangles, &G::faces, &G::object_of, &G::input_of, &G::surface_of, &G::patch_of,
        &G::neighbours, &G::surfaces);
  whole.origin = fixed.origin;
  whole.bounds = fixed.bounds;
  whole.materials_in_use = fixed.materials_in_use;
  whole.warnings = fixed.warnings;
  whole.patches = fixed.patches;
}

void append_part(const LayoutPart& part, Layout& whole) {
  const PreparedGeometry& own = part.layout->geometry;
  PreparedGeometry& all = whole.geometry;
  const auto vertices = static_cast<uint32_t>(all.vertices.size()),
             triangles = static_cast<uint32_t>(all.triangles.size());
  const auto surfaces = static_cast<uint32_t>(all.surfaces.size());
  const EdgeSet& edges = part.layout->edges;
  append_numbers(whole.edges.patch_start, std::span(edges.patch_start).subspan(1), whole.edges.patch_edges.size());
  append_numbers(whole.edges.patch_edges, edges.patch_edges, whole.edges.edges.size());
  append_numbers(whole.edges.face_of, edges.face_of, triangles);
  for (const Edge& edge : edges.edges) {
    Edge& added = whole.edges.edges.emplace_back(edge);
    for (uint32_t& surface : added.surface) surface += surfaces;
    for (uint32_t& patch : added.patch) patch += all.patches;
  }

  all.vertices.insert(all.vertices.end(), own.vertices.begin(), own.vertices.end());
  all.faces.insert(all.faces.end(), own.faces.begin(), own.faces.end());
  all.surfaces.insert(all.surfaces.end(), own.surfaces.begin(), own.surfaces.end());
  for (const auto& [a, b, c] : own.triangles) all.triangles.push_back({a + vertices, b + vertices, c + vertices});
  for (const uint32_t object : own.object_of) all.object_of.push_back(object == kNone ? part.object : object);
  for (const auto& neighbours : own.neighbours) {
    for (uint32_t& other : all.neighbours.emplace_back(neighbours)) other += other == kNone ? 0 : triangles;
  }
  append_numbers(all.input_of, own.input_of, part.first_input);
  append_numbers(all.surface_of, own.surface_of, surfaces);
  append_numbers(all.patch_of, own.patch_of, all.patches);
  append_bodies(whole.edges.bodies, edges.bodies, triangles, all.patches, all.patches + own.patches);
  all.patches += own.patches;
  // With the origin, since the tolerance follows the size of the bounds.
  for (const Vec3d corner : {own.bounds.min, own.bounds.max, Vec3d{}}) all.bounds.add(corner);
  all.warnings.merge(own.warnings);
  for (const uint32_t material : own.materials_in_use) {
    const auto at = std::ranges::lower_bound(all.materials_in_use, material);
    if (at == all.materials_in_use.end() || *at != material) all.materials_in_use.insert(at, material);
  }
}

bool lies_in_any(const Edge& edge, std::span<const Surface> planes) {
  const Segment ends = segment_of(edge);
  return std::ranges::any_of(planes, [&](const Surface& plane) {
    const auto is_near = [&](Vec3d end) { return std::abs(dot(plane.normal, end) - plane.offset) <= kOneWallM; };
    return is_near(ends.from) && is_near(ends.to);
  });
}

/// A part's edges that lie on other faces, such as a car's on the road, and the edges of others that lie on its own.
void list_touched_edges(const Layout& whole, const Layout& part, uint32_t first_triangle, uint32_t first_edge,
                        std::set<uint32_t>& touched) {
  const PreparedGeometry& all = whole.geometry;
  const Box<double> box = with_wedge_reach(part.geometry.bounds);
  std::map<uint32_t, uint32_t> surface_of_patch;
  const auto end = first_triangle + static_cast<uint32_t>(part.geometry.triangles.size());
  for (const uint32_t triangle : triangles_near(whole.bvh, box, first_triangle, end))
    surface_of_patch[all.patch_of[triangle]] = all.surface_of[triangle];
  std::vector<Surface> planes;
  for (const auto& [patch, surface] : surface_of_patch) {
    planes.push_back(all.surfaces[surface]);
    for (uint32_t i = whole.edges.patch_start[patch]; i < whole.edges.patch_start[patch + 1]; ++i) {
      const Edge& edge = whole.edges.edges[whole.edges.patch_edges[i]];
      if (part_within(segment_of(edge), box) && lies_in_any(edge, part.geometry.surfaces))
        touched.insert(whole.edges.patch_edges[i]);
    }
  }
  for (uint32_t edge = 0; edge < part.edges.edges.size(); ++edge) {
    if (lies_in_any(part.edges.edges[edge], planes)) touched.insert(first_edge + edge);
  }
}

}  // namespace

Layout without_objects(const PreparedGeometry& geometry, const Bvh& bvh, const EdgeSet& edges, const Terrain* rounded,
                       const std::vector<uint32_t>& objects) {
  std::vector<uint32_t> place(geometry.triangles.size(), kNone);
  std::map<uint32_t, Box<double>> gaps;
  for (uint32_t triangle = 0, next = 0; triangle < place.size(); ++triangle) {
    if (std::ranges::binary_search(objects, geometry.object_of[triangle])) {
      for (int corner = 0; corner < 3; ++corner)
        gaps[geometry.object_of[triangle]].add(geometry.corner(triangle, corner));
    } else {
      place[triangle] = next++;
    }
  }
  Layout left{gaps.empty() ? geometry : surviving_geometry(geometry, place), {}, edges, {}};
  left.bvh = surviving_tree(bvh, left.geometry, place);
  for (uint32_t& face : left.edges.face_of) face = place[face];
  for (Body& body : left.edges.bodies.bodies) body.face = place[body.face];

  std::set<uint32_t> dropped;
  std::vector<Segment> creases;
  for (const auto& gap : gaps) {
    const Box<double> box = with_wedge_reach(gap.second);
    std::set<uint32_t> patches;
    for (const uint32_t before : triangles_near(bvh, box)) {
      patches.insert(geometry.patch_of[before]);
      const uint32_t triangle = place[before];
      for (int side = 0; side < 3 && triangle != kNone; ++side) {
        const auto part =
            part_within({left.geometry.corner(triangle, side), left.geometry.corner(triangle, (side + 1) % 3)}, box);
        if (part && owns_crease(left.geometry, triangle, side)) creases.push_back(*part);
      }
    }
    for (const uint32_t patch : patches) {
      for (uint32_t i = edges.patch_start[patch]; i < edges.patch_start[patch + 1]; ++i) {
        if (part_within(segment_of(edges.edges[edges.patch_edges[i]]), box)) dropped.insert(edges.patch_edges[i]);
      }
    }
  }
  for (uint32_t edge = 0; edge < edges.edges.size(); ++edge) {
    if (left.edges.face_of[edge] == kNone) dropped.insert(edge);
  }
  find_edges_again(left.geometry, left.bvh, rounded, {dropped.begin(), dropped.end()}, std::move(creases), left.edges);
  return left;
}

Layout loose_layout(const Mesh& mesh, const std::vector<bool>& of_things, std::optional<CrossSection> cross_section) {
  Layout shape{prepare_geometry(mesh), {}, {}, {}};
  const PreparedGeometry& geometry = shape.geometry;
  shape.bvh = build_bvh(geometry.vertices, geometry.triangles, geometry.tolerance(), SpatialSplits::off,
                        geometry.surface_of.data(), kJoiningDepth);
  shape.edges =
      find_edges(geometry, shape.bvh, nullptr,
                 cross_section ? whole_target(geometry, *cross_section) : find_bodies(geometry, shape.bvh, of_things));
  return shape;
}

Layout posed(const Layout& shape, const Transform& pose, float least_padding) {
  Layout moved{shape.geometry, {}, shape.edges, {}};
  PreparedGeometry& geometry = moved.geometry;
  geometry.bounds = {};
  for (Vec3d& vertex : geometry.vertices) vertex = pose.point(vertex);
  for (Surface& plane : geometry.surfaces) {
    plane.normal = pose.direction(plane.normal);
    plane.offset += dot(plane.normal, pose.origin);
  }
  for (uint32_t triangle = 0; triangle < geometry.triangles.size(); ++triangle) {
    const Vec3f plane = geometry.surfaces[geometry.surface_of[triangle]].normal.as<float>();
    Vec3f& front = geometry.faces[triangle].normal;
    front = dot(plane.as<double>(), pose.direction(front.as<double>())) < 0 ? -plane : plane;
    for (int corner = 0; corner < 3; ++corner) geometry.bounds.add(geometry.corner(triangle, corner));
  }
  for (Edge& edge : moved.edges.edges) {
    edge.start = pose.point(edge.start);
    for (Vec3d* axis : {&edge.direction, &edge.tangent, &edge.normal}) *axis = pose.direction(*axis);
  }
  for (Body& body : moved.edges.bodies.bodies) {
    body.center = pose.point(body.center);
    for (Vec3d& axis : body.axes) axis = pose.direction(axis);
  }
  const auto farthest = static_cast<float>(std::max(length(geometry.bounds.min), length(geometry.bounds.max)));
  moved.bvh = refitted(shape.bvh, geometry.vertices, geometry.triangles, std::max(least_padding, farthest * 0x1p-20F));
  return moved;
}

Bvh assemble_layout(const PreparedGeometry& geometry, const Bvh& bvh, const EdgeSet& edges, const Terrain* rounded,
                    const std::vector<LayoutPart>& parts, Layout& whole, size_t& fixed_edges_kept) {
  size_t more = 0;
  for (const LayoutPart& part : parts) more += part.layout->geometry.triangles.size();
  reset_geometry(geometry, more, whole.geometry);
  keep_first(whole.edges.edges, edges.edges, fixed_edges_kept, more);
  keep_first(whole.edges.face_of, edges.face_of, fixed_edges_kept, more);
  whole.edges.patch_start = edges.patch_start;
  whole.edges.patch_edges = edges.patch_edges;
  whole.edges.bodies = edges.bodies;

  std::vector<TreeBranch> branches;
  std::vector<uint32_t> first_edges;
  for (const LayoutPart& part : parts) {
    branches.push_back({&part.layout->bvh, static_cast<uint32_t>(whole.geometry.triangles.size()),
                        static_cast<uint32_t>(whole.geometry.surfaces.size())});
    first_edges.push_back(static_cast<uint32_t>(whole.edges.edges.size()));
    append_part(part, whole);
  }
  Bvh loose = join_trees(branches);
  graft_tree(bvh, loose, whole.bvh);

  std::set<uint32_t> touched;
  for (size_t i = 0; i < parts.size(); ++i)
    list_touched_edges(whole, *parts[i].layout, branches[i].first_id, first_edges[i], touched);
  fixed_edges_kept = std::min<size_t>(edges.edges.size(), touched.empty() ? kNone : *touched.begin());
  find_edges_again(whole.geometry, whole.bvh, rounded, {touched.begin(), touched.end()}, {}, whole.edges);
  return loose;
}

}  // namespace rfsim
