// Ear clipping, with each hole first joined to the outline by a cut (Eberly, "Triangulation by Ear Clipping").

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/limits.hpp"
#include "geometry/import/mesh_tools.hpp"

namespace rfsim {
namespace {

struct RingCorner {
  double x, y;
  uint32_t vertex;

  [[nodiscard]] bool coincides(const RingCorner& other) const { return x == other.x && y == other.y; }
};

using CornerRing = std::vector<RingCorner>;

/// Positive if a, b, c turn left.
double turn(const RingCorner& a, const RingCorner& b, const RingCorner& c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

double twice_area(const CornerRing& ring) {
  double sum = 0;
  for (size_t i = 2; i < ring.size(); ++i) sum += turn(ring[0], ring[i - 1], ring[i]);
  return sum;
}

/// The ring seen from the side that `normal` points to, without repeated corners.
CornerRing flattened(const Mesh& mesh, const std::vector<uint32_t>& ring, Vec3d normal) {
  const Vec3d size{std::abs(normal.x), std::abs(normal.y), std::abs(normal.z)};
  const int axis = size.z >= size.x && size.z >= size.y ? 2 : (size.x >= size.y ? 0 : 1);
  CornerRing corners;
  for (const uint32_t vertex : ring) {
    const Vec3d p = mesh.vertices[vertex];
    const RingCorner corner{p[(axis + 1) % 3], p[(axis + 2) % 3] * (normal[axis] < 0 ? -1 : 1), vertex};
    if (corners.empty() || !corner.coincides(corners.back())) corners.push_back(corner);
  }
  if (corners.size() > 1 && corners.back().coincides(corners[0])) corners.pop_back();
  return corners;
}

/// Whether `target` lies within the inner angle at corner `i`.
bool faces(const CornerRing& ring, size_t i, const RingCorner& target) {
  const RingCorner& before = ring[(i + ring.size() - 1) % ring.size()];
  const RingCorner& after = ring[(i + 1) % ring.size()];
  const bool left_of_in = turn(before, ring[i], target) > 0;
  const bool left_of_out = turn(ring[i], after, target) > 0;
  return turn(before, ring[i], after) > 0 ? left_of_in && left_of_out : left_of_in || left_of_out;
}

bool cut_crosses(const CornerRing& ring, const RingCorner& from, const RingCorner& to) {
  for (size_t i = 0; i < ring.size(); ++i) {
    const RingCorner& a = ring[i];
    const RingCorner& b = ring[(i + 1) % ring.size()];
    if (turn(from, to, a) * turn(from, to, b) <= 0 && turn(a, b, from) * turn(a, b, to) < 0) return true;
  }
  return false;
}

/// Joins a hole at a corner that it shares with the outline, if there is one.
bool join_where_touching(CornerRing& outline, CornerRing& hole) {
  for (size_t h = 0; h < hole.size(); ++h) {
    for (size_t i = 0; i < outline.size(); ++i) {
      if (!hole[h].coincides(outline[i]) || !faces(outline, i, hole[(h + 1) % hole.size()])) continue;
      std::rotate(hole.begin(), hole.begin() + h, hole.end());
      outline.insert(outline.begin() + i, hole.begin(), hole.end());
      return true;
    }
  }
  return false;
}

/// Joins a hole by a cut from its first corner, which is its rightmost, to the nearest corner in sight further right.
/// No hole that is still to be joined reaches there.
void join_by_cut(CornerRing& outline, CornerRing& hole) {
  constexpr size_t kMostTries = 200;
  const RingCorner from = hole[0];
  std::vector<std::pair<double, size_t>> candidates;
  for (size_t i = 0; i < outline.size(); ++i) {
    if (outline[i].x <= from.x || !faces(outline, i, from)) continue;
    candidates.emplace_back(square(outline[i].x - from.x) + square(outline[i].y - from.y), i);
  }
  std::sort(candidates.begin(), candidates.end());
  for (size_t k = 0; k < std::min(candidates.size(), kMostTries + limits::kPolygonCorners * 200 / outline.size());
       ++k) {
    const size_t i = candidates[k].second;
    if (cut_crosses(outline, from, outline[i])) continue;
    hole.insert(hole.begin(), outline[i]);
    hole.push_back(from);
    outline.insert(outline.begin() + i, hole.begin(), hole.end());
    return;
  }
}

class EarClipper {
 public:
  explicit EarClipper(const CornerRing& ring)
      : ring_(ring), before_(ring.size()), after_(ring.size()), clipped_(ring.size()) {
    for (size_t i = 0; i < ring.size(); ++i) {
      after_[i] = (i + 1) % ring.size();
      before_[after_[i]] = i;
    }
    by_x_.resize(ring.size());
    std::iota(by_x_.begin(), by_x_.end(), 0);
    std::sort(by_x_.begin(), by_x_.end(), [&](size_t a, size_t b) { return ring[a].x < ring[b].x; });
  }

  void fill(Mesh& mesh, uint32_t material) {
    // A ring that crosses itself runs out of ears. It is then clipped anyway, and at last without any more tests.
    constexpr size_t kMostDeadEnds = 64;
    size_t tip = 1, left = ring_.size(), misses = 0, dead_ends = 0;
    while (left >= 3) {
      const double bend = bend_at(tip);
      const bool forced = dead_ends > kMostDeadEnds || misses >= 2 * left || (misses >= left && bend == 0);
      if (!forced && left > 3 && !(bend > 0 && is_empty_ear(tip))) {
        tip = after_[tip];
        ++misses;
        continue;
      }
      if (misses >= 2 * left) ++dead_ends;
      if (bend != 0)
        add_triangle(mesh, {ring_[before_[tip]].vertex, ring_[tip].vertex, ring_[after_[tip]].vertex}, material);
      clipped_[tip] = true;
      after_[before_[tip]] = after_[tip];
      before_[after_[tip]] = before_[tip];
      tip = after_[after_[tip]];  // Skipping one gives fewer slivers than a fan.
      --left;
      misses = 0;
    }
  }

 private:
  [[nodiscard]] double bend_at(size_t i) const { return turn(ring_[before_[i]], ring_[i], ring_[after_[i]]); }

  [[nodiscard]] bool is_empty_ear(size_t tip) const {
    const RingCorner &a = ring_[before_[tip]], &b = ring_[tip], &c = ring_[after_[tip]];
    const double right = std::max({a.x, b.x, c.x});
    auto other = std::lower_bound(by_x_.begin(), by_x_.end(), std::min({a.x, b.x, c.x}),
                                  [&](size_t i, double x) { return ring_[i].x < x; });
    for (; other != by_x_.end() && ring_[*other].x <= right; ++other) {
      const RingCorner& p = ring_[*other];
      if (clipped_[*other] || p.coincides(a) || p.coincides(b) || p.coincides(c)) continue;
      if (turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0) return false;
    }
    return true;
  }

  const CornerRing& ring_;
  std::vector<size_t> before_, after_, by_x_;
  std::vector<bool> clipped_;
};

Vec3d area_normal(const Mesh& mesh, const std::vector<uint32_t>& ring) {
  const Vec3d first = mesh.vertices[ring[0]];
  Vec3d normal{};
  for (size_t i = 2; i < ring.size(); ++i) {
    normal = normal + cross(mesh.vertices[ring[i - 1]] - first, mesh.vertices[ring[i]] - first);
  }
  return normal;
}

}  // namespace

void add_polygon(Mesh& mesh, const std::vector<std::vector<uint32_t>>& rings, uint32_t material,
                 const Location& where) {
  if (rings.empty() || rings[0].size() < 3) return;
  size_t corners = 0;
  for (const auto& ring : rings) corners += ring.size();
  if (corners > limits::kPolygonCorners) {
    throw InputError(where, fmt::format("a polygon has {} corners; the limit is {}", corners, limits::kPolygonCorners));
  }
  const Vec3d normal = area_normal(mesh, rings[0]);
  CornerRing outline = flattened(mesh, rings[0], normal);
  if (outline.size() < 3) return;

  std::vector<CornerRing> holes;
  for (size_t i = 1; i < rings.size(); ++i) {
    CornerRing hole = flattened(mesh, rings[i], normal);
    if (twice_area(hole) == 0) continue;
    if (twice_area(hole) > 0) std::reverse(hole.begin(), hole.end());
    const auto rightmost = std::max_element(hole.begin(), hole.end(), [](auto& a, auto& b) { return a.x < b.x; });
    std::rotate(hole.begin(), rightmost, hole.end());
    holes.push_back(std::move(hole));
  }
  std::stable_sort(holes.begin(), holes.end(), [](const auto& a, const auto& b) { return a[0].x > b[0].x; });
  for (CornerRing& hole : holes) {
    if (!join_where_touching(outline, hole)) join_by_cut(outline, hole);
  }
  EarClipper(outline).fill(mesh, material);
}

}  // namespace rfsim
