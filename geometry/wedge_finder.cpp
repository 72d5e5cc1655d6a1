#include "geometry/wedge_finder.hpp"

#include <algorithm>

#include "geometry/kernel/traversal.hpp"

namespace rfsim {
namespace {

/// A face counts where it is present this far from the segment, which makes walls thinner than that one sheet.
constexpr double kProbeM = 1.25 * kOneWallM;
/// Gentler creases are flat, and faces closer in angle are one.
constexpr double kFlatRad = 2 * kPi<double> / 180;
constexpr double kTurn = 2 * kPi<double>;

double turn_between(double from, double to) {
  return to >= from ? to - from : to - from + kTurn;
}

}  // namespace

void WedgeFinder::find(Vec3d from, Vec3d to, std::vector<WedgePiece>& pieces) {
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

void WedgeFinder::collect_nearby_triangles() {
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

void WedgeFinder::add_leaves(uint32_t triangle) {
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

void WedgeFinder::add_wedge(double begin, double end, std::vector<WedgePiece>& pieces) {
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
      piece.patch[side] = geometry_.patch_of[faces[side]->triangle];
    }
    pieces.push_back(piece);
  }
}

}  // namespace rfsim
