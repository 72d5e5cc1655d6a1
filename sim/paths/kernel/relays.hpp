#pragma once
// Chains with an edge in them, which light a second edge.

#include "sim/paths/kernel/records.hpp"

namespace rfsim {

/// Such a chain and its second edge, unfolded: the mirrors between the edges are taken out, and all that lies beyond
/// them is mirrored instead.
class UnfoldedRelay {
 public:
  RF_HD UnfoldedRelay(const PathScene& scene, const Chain* chains, uint32_t last, uint32_t second_edge)
      : first(scene.edges.edges[chains[last].edge]),
        second(scene.edges.edges[second_edge]),
        mirror_count(chains[last].mirrors_after_edge),
        planes_(scene.exact.surfaces) {
    for (uint32_t i = mirror_count; i-- > 0; last = chains[last].parent) mirrors[i] = chains[last].surface;
    before = chains[last].parent;
    source = chains[before].image;
  }

  const Edge &first, &second;
  uint32_t mirror_count, mirrors[kMostMirrorsBetween];
  uint32_t before;  ///< The chain that lights the first edge,
  Vec3d source;     ///< and its image.

  [[nodiscard]] RF_HD Vec3d behind_mirror(uint32_t mirror, Vec3d point) const {
    const Surface& plane = planes_[mirrors[mirror]];
    return point - plane.normal * (2 * (dot(plane.normal, point) - plane.offset));
  }
  [[nodiscard]] RF_HD Vec3d unfolded(Vec3d point) const {
    for (uint32_t i = mirror_count; i-- > 0;) point = behind_mirror(i, point);
    return point;
  }
  [[nodiscard]] RF_HD Vec3d folded(Vec3d point) const {
    for (uint32_t i = 0; i < mirror_count; ++i) point = behind_mirror(i, point);
    return point;
  }
  [[nodiscard]] RF_HD Line<double> second_line() const {
    const Vec3d start = unfolded(second.start);
    return {start, unfolded(second.point_at(1)) - start};
  }

  /// Makes a sighting of the second edge from a source that is turned about the first into line with it. That is exact
  /// for edges in one plane. For others it takes the strongest of a few points, and leaves open where the path touches.
  RF_HD_OUTLINED bool place(float wavenumber, Sighting& sighting) const {
    constexpr int kSkewTrials = 5;
    constexpr float kGrazingRad = 0.01F;
    const Line<double> line = second_line();
    const Vec3d to_start = line.start - first.start, to_end = line.at(second.length) - first.start;
    const Vec3d aside[2] = {cross(to_start, first.direction), cross(to_end, first.direction)};
    const double farthest = max_of(length(aside[0]), length(aside[1]));
    const bool is_flat =
        length(cross(aside[0], aside[1])) < 1e-3 * square(farthest) && dot(aside[0], aside[1]) > -0.01 * farthest;
    PointByEdge from;
    if (farthest < kTwoEdgesApartM || !locate_by_edge(first, source, from)) return false;
    const bool shares_surface =
        mirror_count == 0 && (second.has_surface(first.surface[0]) || second.has_surface(first.surface[1]));
    float best = 0;
    for (int trial = 0; trial < (is_flat ? 1 : kSkewTrials); ++trial) {
      const Vec3d landing = line.at(second.length * (is_flat ? 0.5 : trial / (kSkewTrials - 1.0)));
      const Vec3d leaving = first.point_at(Line<double>::of(first).touched_between(source, landing));
      const Vec3d image = folded(leaving - normalized(landing - leaving) * length(leaving - source));
      PointByEdge to, seen;
      const bool leaves = locate_by_edge(first, landing, to), lands = locate_by_edge(second, image, seen);
      const int out = face_beside(first, to, kGrazingRad), in = face_beside(second, seen, kGrazingRad);
      const bool along_face = shares_surface && out >= 0 && in >= 0;
      if (!along_face && !(leaves && lands)) continue;
      const float share = most_diffracted_share(from, to, static_cast<float>(first.exterior), wavenumber);
      if (!(share > best)) continue;
      best = share;
      sighting.relay = along_face ? Relay::along_face : Relay::through_air;
      sighting.edge = {seen, is_flat ? 0 : -kFar, is_flat ? static_cast<float>(second.length) : kFar};
    }
    sighting.strength *= best * kRelayDiscount;
    return best > 0 && !(sighting.relay == Relay::along_face && (first.is_sheet() || second.is_sheet()));
  }

  /// Two edges' paths are many, and the bound on each is loose twice over, so they are tried only if it is this much
  /// higher.
  static constexpr float kRelayDiscount = 0.01F;

 private:
  RF_HD static int face_beside(const Edge& edge, PointByEdge point, float within_rad) {
    if (std::abs(point.angle_rad) < within_rad) return 0;
    return std::abs(point.angle_rad - static_cast<float>(edge.exterior) * kPi<float>) < within_rad ? 1 : -1;
  }

  const Surface* planes_;
};

}  // namespace rfsim
