#include "io/geo/prism.hpp"

#include <algorithm>
#include <numeric>

#include "base/number.hpp"
#include "base/text.hpp"
#include "geometry/import/mesh_tools.hpp"

namespace rfsim {
namespace {

/// A plane that is 0 at the eaves and 1 at the top. A roof is the lowest of its slopes.
struct Slope {
  Vec3d eaves, uphill;

  [[nodiscard]] double at(Vec3d point) const { return dot(point - eaves, uphill); }
};

/// The least and the greatest reach of a ring along a unit vector.
std::pair<double, double> reach_of(const Polyline& ring, Vec3d along) {
  const auto [least, most] = std::ranges::minmax(ring, {}, [&](Vec3d corner) { return dot(corner, along); });
  return {dot(least, along), dot(most, along)};
}

/// Towards where the main face of a roof drains: degrees, or a point of the compass.
std::optional<Vec3d> roof_direction(const Feature& feature) {
  const std::string text = lower_case(feature.tag({"roof:direction", "roof_direction"}));
  const std::string_view points[] = {"n", "nne", "ne", "ene", "e", "ese", "se", "sse",
                                     "s", "ssw", "sw", "wsw", "w", "wnw", "nw", "nnw"};
  const auto* point = std::ranges::find(points, text);
  const auto degrees = point != std::end(points) ? 22.5 * static_cast<double>(point - points) : parse_real(text);
  if (!degrees) return std::nullopt;
  return Vec3d{std::sin(*degrees * kPi<double> / 180), std::cos(*degrees * kPi<double> / 180), 0};
}

/// From each side of a convex ring to its middle; none if it is not convex.
std::vector<Slope> pointed_slopes(const Polyline& ring) {
  constexpr size_t kMostSides = 64;
  Vec3d middle{};
  for (const Vec3d& corner : ring) middle = middle + corner / static_cast<double>(ring.size());
  std::vector<Slope> slopes;
  for (size_t i = 0; i < ring.size() && ring.size() <= kMostSides; ++i) {
    const Vec3d inwards = cross({0, 0, 1}, ring[(i + 1) % ring.size()] - ring[i]);
    const Slope slope{ring[i], inwards / dot(middle - ring[i], inwards)};
    if (!std::ranges::all_of(ring, [&](Vec3d corner) { return slope.at(corner) > -0.02; })) return {};
    // Sides in one line would cover their slope twice.
    const auto is_same = [&](const Slope& other) {
      return length(other.uphill - slope.uphill) < 1e-3 * length(slope.uphill);
    };
    if (std::ranges::none_of(slopes, is_same)) slopes.push_back(slope);
  }
  return slopes;
}

/// Curved roofs get the nearest straight shape. The ring runs anticlockwise.
std::vector<Slope> roof_slopes(const Feature& feature, const Polyline& ring) {
  const std::string shape = replace_all(feature.tag({"roof:shape", "roof_shape"}), "_", "-");
  const auto is_any = [&](std::initializer_list<const char*> names) { return std::ranges::count(names, shape) > 0; };
  if (is_any({"pyramidal", "cone", "dome", "onion"})) return pointed_slopes(ring);
  const std::optional<Vec3d> direction = roof_direction(feature);
  if (shape == "skillion" && direction) {
    const auto [high, low] = reach_of(ring, *direction);
    return {{*direction * low, *direction / (high - low)}};
  }
  const bool has_hips = is_any({"hipped", "mansard"});
  if (!has_hips && !is_any({"gabled", "half-hipped", "gambrel", "saltbox", "round"})) return {};
  Vec3d ridge{};
  for (size_t i = 0; i < ring.size(); ++i) {
    if (const Vec3d side = ring[(i + 1) % ring.size()] - ring[i]; length(side) > length(ridge)) ridge = side;
  }
  ridge = normalized(ridge);
  const auto width_along = [&](Vec3d axis) { return reach_of(ring, axis).second - reach_of(ring, axis).first; };
  Vec3d across = cross({0, 0, 1}, ridge);
  // A building with wings has several ridges.
  if (twice_plan_area(ring) < 1.5 * width_along(ridge) * width_along(across)) return {};
  const bool lies_across = feature.tag({"roof:orientation", "roof_orientation"}) == "across";
  if (direction ? std::abs(dot(*direction, ridge)) > std::abs(dot(*direction, across))
                : (width_along(across) > width_along(ridge)) != lies_across)
    std::swap(ridge, across);
  std::vector<Slope> slopes;
  for (const Vec3d axis : {across, ridge}) {
    const auto [least, most] = reach_of(ring, axis);
    const double run = std::min(width_along(across), most - least) / 2;
    slopes.insert(slopes.end(), {{axis * least, axis / run}, {axis * most, axis / -run}});
    if (!has_hips) break;
  }
  return slopes;
}

/// The part of a convex ring, or of a line, where one slope is the lowest.
Polyline under_slope(Polyline shape, const Slope& slope, const std::vector<Slope>& slopes) {
  for (const Slope& other : slopes) {
    Polyline kept;
    for (size_t i = 0; i < shape.size(); ++i) {
      const Vec3d from = shape[i], to = shape[(i + 1) % shape.size()];
      const double here = other.at(from) - slope.at(from), there = other.at(to) - slope.at(to);
      if (here >= 0) kept.push_back(from);
      if (here * there < 0) kept.push_back(from + (to - from) * (here / (here - there)));
    }
    shape = std::move(kept);
  }
  return shape;
}

void add_fan(Mesh& mesh, const Polyline& corners, uint32_t part) {
  for (size_t i = 2; i < corners.size(); ++i) {
    if (length(cross(corners[i - 1] - corners[0], corners[i] - corners[0])) < 1e-4) continue;
    add_triangle(mesh, {add_vertex(mesh, corners[0]), add_vertex(mesh, corners[i - 1]), add_vertex(mesh, corners[i])},
                 part);
  }
}

}  // namespace

double twice_plan_area(const Polyline& ring) {
  double sum = 0;
  for (size_t i = 2; i < ring.size(); ++i) sum += cross(ring[i - 1] - ring[0], ring[i] - ring[0]).z;
  return sum;
}

void add_upright_quad(Mesh& mesh, uint32_t from, uint32_t to, uint32_t part) {
  add_triangle(mesh, {from, to, to + 1}, part);
  add_triangle(mesh, {from, to + 1, from + 1}, part);
}

// Each corner becomes two vertices, the lower one first.
void add_prism(Mesh& mesh, Polygon polygon, double bottom, double top, PrismParts parts, const Location& where) {
  std::vector<std::vector<uint32_t>> roof, floor;
  for (Polyline& ring : polygon) {
    if ((twice_plan_area(ring) > 0) != roof.empty()) std::reverse(ring.begin(), ring.end());
    const auto first = static_cast<uint32_t>(mesh.vertices.size()), count = static_cast<uint32_t>(ring.size());
    roof.emplace_back();
    floor.emplace_back();
    for (uint32_t i = 0; i < count; ++i) {
      mesh.vertices.insert(mesh.vertices.end(), {{ring[i].x, ring[i].y, bottom}, {ring[i].x, ring[i].y, top}});
      add_upright_quad(mesh, first + 2 * i, first + 2 * ((i + 1) % count), parts.wall);
      roof.back().push_back(first + 2 * i + 1);
      floor.back().push_back(first + 2 * (count - 1 - i));
    }
  }
  add_polygon(mesh, roof, parts.roof, where);
  if (parts.floor) add_polygon(mesh, floor, parts.wall, where);
  check_triangle_count(mesh.triangles.size(), where);
}

bool add_roofed_prism(Mesh& mesh, const Feature& feature, const Polygon& polygon, double bottom, double eaves,
                      double top, PrismParts parts, const Location& where) {
  if (polygon.size() != 1 || !(top > eaves)) return false;
  Polyline ring = polygon[0];
  for (Vec3d& corner : ring) corner.z = 0;
  if (twice_plan_area(ring) < 0) std::ranges::reverse(ring);
  const std::vector<Slope> slopes = roof_slopes(feature, ring);
  if (slopes.empty()) return false;
  Mesh plan{ring, {}, {}};
  std::vector<uint32_t> corners(ring.size());
  std::iota(corners.begin(), corners.end(), 0);
  add_polygon(plan, {corners}, 0, where);
  const auto at_bottom = [&](Vec3d point) { return Vec3d{point.x, point.y, bottom}; };
  for (const Slope& slope : slopes) {
    const auto on_roof = [&](Vec3d point) {
      return Vec3d{point.x, point.y, std::lerp(eaves, top, std::max(slope.at(point), 0.0))};
    };
    for (const auto& [a, b, c] : plan.triangles) {
      Polyline piece = under_slope({ring[a], ring[b], ring[c]}, slope, slopes);
      std::ranges::transform(piece, piece.begin(), on_roof);
      add_fan(mesh, piece, parts.roof);
    }
    for (size_t i = 0; i < ring.size(); ++i) {
      const Vec3d side = ring[(i + 1) % ring.size()] - ring[i];
      const Polyline piece = under_slope({ring[i], ring[i] + side}, slope, slopes);
      if (piece.empty()) continue;
      const auto [from, to] = std::ranges::minmax(piece, {}, [&](Vec3d point) { return dot(point, side); });
      add_fan(mesh, {at_bottom(from), at_bottom(to), on_roof(to), on_roof(from)}, parts.wall);
    }
  }
  for (const auto& [a, b, c] : plan.triangles) {
    if (parts.floor) add_fan(mesh, {at_bottom(ring[c]), at_bottom(ring[b]), at_bottom(ring[a])}, parts.wall);
  }
  check_triangle_count(mesh.triangles.size(), where);
  return true;
}

}  // namespace rfsim
