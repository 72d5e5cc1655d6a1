#include "geometry/edges.hpp"

#include <algorithm>
#include <numeric>

#include "geometry/kernel/traversal.hpp"
#include "geometry/parallel.hpp"

namespace rfsim {
namespace {

/// Under a wavelength up to 6 GHz, where an edge is no wedge; detailed meshes have very many such.
constexpr double kShortestEdgeM = 0.05;
/// A face counts where it is present this far from the segment, which makes walls thinner than that one sheet.
constexpr double kProbeM = 1.25 * kOneWallM;
/// Gentler creases are flat, and faces closer in angle are one.
constexpr double kFlatRad = 2 * kPi<double> / 180;
constexpr double kTurn = 2 * kPi<double>;

double turn_between(double from, double to) {
  return to >= from ? to - from : to - from + kTurn;
}

struct WedgePiece {
  Edge edge;
  uint32_t face;  ///< The triangle of face 0.
};

/// Works out where along a line segment the faces that touch it leave an opening of more than half a turn.
class WedgeFinder {
 public:
  WedgeFinder(const PreparedGeometry& geometry, BvhView bvh) : geometry_(geometry), bvh_(bvh) {}

  /// Appends the wedges along one segment.
  void find(Vec3d from, Vec3d to, std::vector<WedgePiece>& pieces) {
    // One sense for each line, so that collinear segments number their faces alike.
    if (dot(to - from, Vec3d{0.2113, 0.5477, 0.8095}) < 0) std::swap(from, to);
    start_ = from;
    length_ = length(to - from);
    direction_ = (to - from) / length_;
    if (length_ < 2 * kProbeM) return;

    collect_nearby_triangles();
    leaves_.clear();
    for (const uint32_t triangle : nearby_) add_leaves(triangle);
    std::stable_sort(leaves_.begin(), leaves_.end(), [](const Leaf& a, const Leaf& b) { return a.angle < b.angle; });

    cuts_.assign(1, length_);
    for (const Leaf& leaf : leaves_) cuts_.insert(cuts_.end(), {leaf.begin, leaf.end});
    std::sort(cuts_.begin(), cuts_.end());
    // The probe line leaves slanting faces a little before their corners; such short stretches join their neighbours.
    const double shortest = std::min(4 * kProbeM, length_ / 2);
    double begin = 0;
    for (size_t i = 0; i < cuts_.size() && begin < length_; ++i) {
      if (cuts_[i] - begin < shortest) continue;
      const double end = length_ - cuts_[i] < shortest ? length_ : cuts_[i];
      add_wedge(begin, end, pieces);
      begin = end;
    }
  }

 private:
  /// A face that extends from a stretch of the segment in one direction.
  struct Leaf {
    double begin, end;
    double angle;  ///< Round the segment.
    Vec3d outward;
    uint32_t triangle;
  };

  void collect_nearby_triangles() {
    const RayBoxTest segment({start_.as<float>(), direction_.as<float>(), 0});
    constexpr auto kMargin = static_cast<float>(2 * kProbeM);
    nearby_.clear();
    visit_region(
        bvh_,
        [&](Vec3f center, Vec3f half) {
          int32_t entry = 0;
          return segment.enters(center, half + Vec3f{kMargin, kMargin, kMargin}, static_cast<float>(length_), entry);
        },
        [&](const BvhTriangle& triangle) { nearby_.push_back(triangle.id); });
    std::sort(nearby_.begin(), nearby_.end());
    nearby_.erase(std::unique(nearby_.begin(), nearby_.end()), nearby_.end());
  }

  void add_leaves(uint32_t triangle) {
    const Surface& plane = geometry_.surfaces[geometry_.surface_of[triangle]];
    const double height = dot(plane.normal, start_) - plane.offset;
    const double climb = dot(plane.normal, direction_) * length_;
    if (std::abs(height) > kOneWallM || std::abs(height + climb) > kOneWallM) return;

    const Vec3d across = normalized(cross(plane.normal, direction_));
    const Vec3d zero_angle = perpendicular(direction_);
    for (const Vec3d outward : {across, -across}) {
      // Where the line kProbeM out from the segment crosses the triangle's sides.
      double begin = kFar, end = -kFar;
      for (int corner = 0; corner < 3; ++corner) {
        const Vec3d p = geometry_.corner(triangle, corner) - start_;
        const Vec3d q = geometry_.corner(triangle, (corner + 1) % 3) - start_;
        const double p_out = dot(p, outward) - kProbeM;
        const double q_out = dot(q, outward) - kProbeM;
        if ((p_out < 0) == (q_out < 0)) continue;
        const double along = dot(p + (q - p) * (p_out / (p_out - q_out)), direction_);
        begin = std::min(begin, along);
        end = std::max(end, along);
      }
      begin = std::max(begin, 0.0);
      end = std::min(end, length_);
      if (begin >= end) continue;
      const double angle = std::atan2(dot(outward, cross(direction_, zero_angle)), dot(outward, zero_angle));
      leaves_.push_back({begin, end, angle, outward, triangle});
    }
  }

  void add_wedge(double begin, double end, std::vector<WedgePiece>& pieces) {
    const double middle = (begin + end) / 2;
    fan_.clear();
    for (const Leaf& leaf : leaves_) {
      if (leaf.begin <= middle && middle <= leaf.end) fan_.push_back(&leaf);
    }
    for (size_t i = 0; i < fan_.size(); ++i) {
      const bool wraps = i + 1 == fan_.size();
      const Leaf* faces[2] = {fan_[i], fan_[wraps ? 0 : i + 1]};
      const double opening = faces[1]->angle - faces[0]->angle + (wraps ? kTurn : 0);
      if (opening < kPi<double> + kFlatRad) continue;

      WedgePiece piece{};
      piece.edge.start = start_ + direction_ * begin;
      piece.edge.direction = direction_;
      piece.edge.tangent = faces[0]->outward;
      piece.edge.normal = cross(direction_, faces[0]->outward);
      piece.edge.length = end - begin;
      piece.edge.exterior = opening / kPi<double>;
      for (int side = 0; side < 2; ++side) {
        // Of faces that coincide, the first triangle speaks for all, as it does for rays.
        uint32_t triangle = faces[side]->triangle;
        for (const Leaf* other : fan_) {
          const double apart = turn_between(other->angle, faces[side]->angle);
          if (std::min(apart, kTurn - apart) < kFlatRad) triangle = std::min(triangle, other->triangle);
        }
        if (side == 0) piece.face = triangle;
        piece.edge.material[side] = geometry_.faces[triangle].material;
        piece.edge.surface[side] = geometry_.surface_of[triangle];
        piece.edge.patch[side] = geometry_.patch_of[faces[side]->triangle];
        const double facing =
            dot(geometry_.faces[triangle].normal.as<double>(), cross(direction_, faces[side]->outward));
        piece.edge.shows_back[side] = (facing < 0) == (side == 0);
      }
      pieces.push_back(piece);
    }
  }

  const PreparedGeometry& geometry_;
  BvhView bvh_;
  Vec3d start_{}, direction_{};
  double length_ = 0;
  std::vector<uint32_t> nearby_;
  std::vector<Leaf> leaves_;
  std::vector<const Leaf*> fan_;
  std::vector<double> cuts_;
};

/// The rim of the ground is where the data ends, not a wedge.
bool is_ground_rim(const Edge& edge, const Box<double>& bounds) {
  // In a smaller scene, a lying sheet is more likely an object than the ground.
  constexpr double kSmallestGroundM = 50;
  if (!edge.is_sheet() || std::abs(edge.normal.z) < 0.5) return false;
  if (std::min(bounds.size().x, bounds.size().y) < kSmallestGroundM) return false;
  const Vec3d middle = edge.start + edge.direction * (edge.length / 2);
  const bool at_bottom = std::abs(edge.normal.z) > 0.9999 && middle.z - bounds.min.z < kOneWallM;
  return at_bottom || std::min({middle.x - bounds.min.x, bounds.max.x - middle.x, middle.y - bounds.min.y,
                                bounds.max.y - middle.y}) < kOneWallM;
}

std::vector<WedgePiece> find_pieces(const PreparedGeometry& geometry, const Bvh& bvh, const Terrain* rounded,
                                    const BodySet& bodies) {
  constexpr size_t kChunk = 1024;
  std::vector<std::vector<WedgePiece>> chunks((geometry.triangles.size() + kChunk - 1) / kChunk);
  const auto search_chunk = [&](size_t chunk) {
    WedgeFinder finder(geometry, bvh.view());
    const size_t end = std::min(geometry.triangles.size(), (chunk + 1) * kChunk);
    for (auto triangle = static_cast<uint32_t>(chunk * kChunk); triangle < end; ++triangle) {
      for (int side = 0; side < 3; ++side) {
        if (!owns_crease(geometry, triangle, side) || bodies.is_round(geometry.patch_of[triangle])) continue;
        const Vec3d from = geometry.corner(triangle, side), to = geometry.corner(triangle, (side + 1) % 3);
        if (!lies_on_terrain(rounded, geometry, from, to)) finder.find(from, to, chunks[chunk]);
      }
    }
  };
  parallel_each(chunks.size(), search_chunk, 1);
  std::vector<WedgePiece> pieces;
  for (auto& chunk : chunks) {
    pieces.insert(pieces.end(), chunk.begin(), chunk.end());
    chunk = {};
  }
  return pieces;
}

bool on_one_line(const Edge& a, const Edge& b) {
  const auto off_line = [&](Vec3d p) { return length(cross(p - a.start, a.direction)); };
  return dot(a.tangent, b.tangent) > 0.999 && dot(a.normal, b.normal) > 0.999 &&
         std::abs(a.exterior - b.exterior) < 0.02 && off_line(b.start) < 1.5 * kOneWallM &&
         off_line(b.start + b.direction * b.length) < 1.5 * kOneWallM;
}

/// Turns pieces into whole edges, and remembers which patches border them.
class EdgeJoiner {
 public:
  /// Takes pieces between the same two surfaces.
  void add_group(const std::vector<const WedgePiece*>& group) {
    std::vector<std::vector<const WedgePiece*>> lines;
    for (const WedgePiece* piece : group) {
      const auto line = std::find_if(lines.rbegin(), lines.rend(),
                                     [&](const auto& known) { return on_one_line(known[0]->edge, piece->edge); });
      (line == lines.rend() ? lines.emplace_back() : *line).push_back(piece);
    }
    for (auto& line : lines) add_line(line);
  }

  EdgeSet finish(uint32_t patches) {
    std::sort(borders_.begin(), borders_.end());
    borders_.erase(std::unique(borders_.begin(), borders_.end()), borders_.end());
    set_.patch_start.assign(patches + 1, 0);
    for (const auto& border : borders_) {
      ++set_.patch_start[border.first + 1];
      set_.patch_edges.push_back(border.second);
    }
    std::partial_sum(set_.patch_start.begin(), set_.patch_start.end(), set_.patch_start.begin());
    return std::move(set_);
  }

 private:
  void add_line(std::vector<const WedgePiece*>& line) {
    const Edge reference = line[0]->edge;
    const auto begin_of = [&](const WedgePiece* piece) {
      return dot(piece->edge.start - reference.start, reference.direction);
    };
    std::stable_sort(line.begin(), line.end(), [&](auto* a, auto* b) { return begin_of(a) < begin_of(b); });
    for (size_t first = 0, last = 0; first < line.size(); first = last) {
      const double begin = begin_of(line[first]);
      double end = begin;
      for (; last < line.size() && begin_of(line[last]) < end + kShortestEdgeM; ++last) {
        end = std::max(end, begin_of(line[last]) + line[last]->edge.length);
      }
      if (end - begin < kShortestEdgeM) continue;
      for (size_t i = first; i < last; ++i) {
        for (const uint32_t patch : line[i]->edge.patch) borders_.emplace_back(patch, set_.edges.size());
      }
      set_.face_of.push_back(line[first]->face);
      Edge& edge = set_.edges.emplace_back(reference);
      edge.start = reference.start + reference.direction * begin;
      edge.length = end - begin;
    }
  }

  EdgeSet set_;
  std::vector<std::pair<uint32_t, uint32_t>> borders_;  ///< Patch and edge.
};

EdgeSet join_pieces(std::vector<WedgePiece> pieces, const PreparedGeometry& geometry, const BodySet& bodies) {
  std::erase_if(pieces, [&](const WedgePiece& piece) {
    return is_ground_rim(piece.edge, geometry.bounds) ||
           (bodies.is_round(piece.edge.patch[0]) && bodies.is_round(piece.edge.patch[1]));
  });
  for (WedgePiece& piece : pieces) {
    for (int side = 0; side < 2; ++side) {
      const Body* body = bodies.on_patch(piece.edge.patch[side]);
      piece.edge.mirror_side_mm[side] = body != nullptr ? body->mirror_side_mm : UINT16_MAX;
      piece.edge.is_of_target = body != nullptr && body->kind == BodyKind::target;
    }
  }
  using Kind = std::array<uint32_t, 4>;
  std::vector<std::pair<Kind, const WedgePiece*>> sorted;
  sorted.reserve(pieces.size());
  for (const WedgePiece& piece : pieces) {
    const Edge& edge = piece.edge;
    sorted.emplace_back(Kind{edge.surface[0], edge.surface[1], edge.material[0], edge.material[1]}, &piece);
  }
  std::sort(sorted.begin(), sorted.end());

  EdgeJoiner joiner;
  std::vector<const WedgePiece*> group;
  for (size_t i = 0; i < sorted.size(); ++i) {
    group.push_back(sorted[i].second);
    if (i + 1 < sorted.size() && sorted[i + 1].first == sorted[i].first) continue;
    joiner.add_group(group);
    group.clear();
  }
  return joiner.finish(geometry.patches);
}

}  // namespace

bool owns_crease(const PreparedGeometry& geometry, uint32_t triangle, int side) {
  const uint32_t next = geometry.neighbours[triangle][side];
  if (next == kNone) return true;
  if (next > triangle) return false;
  const auto& back = geometry.neighbours[next];
  const bool pair = std::find(back.begin(), back.end(), triangle) != back.end();
  if (!pair || geometry.surface_of[next] != geometry.surface_of[triangle]) return true;
  // Two triangles of one plane make a flat seam, unless they lie on top of each other.
  const Vec3d from = geometry.corner(triangle, side);
  const Vec3d along = geometry.corner(triangle, (side + 1) % 3) - from;
  const auto bulk = [&](uint32_t t) {
    return cross(along, geometry.corner(t, 0) + geometry.corner(t, 1) + geometry.corner(t, 2) - from * 3.0);
  };
  return dot(bulk(triangle), bulk(next)) > 0;
}

bool lies_on_terrain(const Terrain* terrain, const PreparedGeometry& geometry, Vec3d from, Vec3d to) {
  const auto touches = [&](Vec3d local) {
    const Vec3d point = local + geometry.origin;
    return std::abs(terrain->height_at(point.x, point.y) - point.z) < 2 * kOneWallM;
  };
  return terrain != nullptr && touches(from) && touches(to) && touches((from + to) / 2.0);
}

EdgeSet find_edges(const PreparedGeometry& geometry, const Bvh& bvh, const Terrain* rounded, BodySet bodies) {
  EdgeSet set = join_pieces(find_pieces(geometry, bvh, rounded, bodies), geometry, bodies);
  set.bodies = std::move(bodies);
  return set;
}

void find_edges_again(const PreparedGeometry& geometry, const Bvh& bvh, const Terrain* rounded,
                      const std::vector<uint32_t>& dropped, std::vector<Segment> more, EdgeSet& set) {
  for (const uint32_t edge : dropped) more.push_back(segment_of(set.edges[edge]));
  if (more.empty()) return;
  std::vector<WedgePiece> pieces;
  WedgeFinder finder(geometry, bvh.view());
  for (const auto& [from, to] : more) {
    if (!lies_on_terrain(rounded, geometry, from, to)) finder.find(from, to, pieces);
  }
  const EdgeSet found = join_pieces(std::move(pieces), geometry, set.bodies);

  std::vector<uint32_t> place(set.edges.size());
  for (const uint32_t edge : dropped) place[edge] = kNone;
  uint32_t kept = 0;
  for (uint32_t edge = 0; edge < place.size(); ++edge) {
    if (place[edge] == kNone) continue;
    if (kept != edge) {
      set.edges[kept] = set.edges[edge];
      set.face_of[kept] = set.face_of[edge];
    }
    place[edge] = kept++;
  }
  set.edges.resize(kept);
  set.face_of.resize(kept);
  set.edges.insert(set.edges.end(), found.edges.begin(), found.edges.end());
  set.face_of.insert(set.face_of.end(), found.face_of.begin(), found.face_of.end());

  std::vector<uint32_t> borders;
  borders.reserve(set.patch_edges.size() + found.patch_edges.size());
  for (uint32_t patch = 0, next = 0; patch < geometry.patches; ++patch) {
    for (; next < set.patch_start[patch + 1]; ++next) {
      if (place[set.patch_edges[next]] != kNone) borders.push_back(place[set.patch_edges[next]]);
    }
    for (uint32_t i = found.patch_start[patch]; i < found.patch_start[patch + 1]; ++i)
      borders.push_back(kept + found.patch_edges[i]);
    set.patch_start[patch + 1] = static_cast<uint32_t>(borders.size());
  }
  set.patch_edges = std::move(borders);
}

}  // namespace rfsim
