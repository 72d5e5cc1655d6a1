#pragma once
// Pairs what a transmitter's rays discovered with receivers, or with what their rays discovered.

#include "sim/paths/kernel/chains.hpp"

namespace rfsim {

/// One item is one of the transmitter's chains; it lists the receivers in its frustum.
struct FrustumCandidatesPass {
  const Chain* chains;
  BoxRuns boxes;
  uint32_t targets;
  AppendList<Candidate> candidates;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Frustum frustum = chains[item].frustum;
    boxes.for_touched(frustum, targets, [&](uint32_t target) {
      candidates.push({target, static_cast<uint32_t>(item)});
    });
  }
};

/// A transmitter's sightings, sorted.
struct SightingIndex {
  const Sighting* sightings;
  const uint64_t* keys;
  uint32_t count;

  /// Calls `visit(sighting)` for those of the same feature as a receiver's that leave room for it within the depth.
  template <class Visitor>
  RF_HD void for_partners(const Sighting& other, uint32_t max_depth, Visitor&& visit) const {
    const uint64_t end = sighting_key::of(other.feature, max_depth - other.interactions, 0);
    for (uint32_t i = first_not_below(keys, count, sighting_key::of(other.feature, 0, 0)); i < count && keys[i] < end;
         ++i) {
      visit(sightings[i]);
    }
  }
};

/// How far along an edge's line the shortest way touches it, between a point `radius` off the line at `along` and
/// another point.
RF_HD double keller_point(const Edge& edge, double along, double radius, Vec3d other) {
  const Vec3d away = other - edge.start;
  const double other_radius = length(cross(away, edge.direction));
  return (along * other_radius + dot(away, edge.direction) * radius) / (radius + other_radius);
}

/// Whether the Keller point of two sights of one edge is in sight of both, and the path may reach `floor`. `strength`
/// is the share of its power that the path keeps at walls.
RF_HD bool worth_diffracting(const EdgeSight& a, const EdgeSight& b, float strength, float exterior, float wavenumber,
                             float floor) {
  const PointByEdge from = a.image, to = b.image;
  const float radii = from.radius_m + to.radius_m;
  const float shift = to.along_m - from.along_m;
  const float along = from.along_m + shift * (from.radius_m / radii);
  if (along < max_of(a.begin_m, b.begin_m) || along > min_of(a.end_m, b.end_m)) return false;

  // Each term of the coefficient is below 1 / (angle from its boundary), and none makes the path beat a direct one.
  const float turn = std::abs(from.angle_rad - to.angle_rad), sum = from.angle_rad + to.angle_rad;
  const auto term = [](float angle) { return 1 / (std::abs(kPi<float> - angle) + 1e-6F); };
  const float terms = term(turn) + term(sum) + term(2 * exterior * kPi<float> - sum);
  const float length_squared = square(radii) + square(shift);
  const float share =
      square(terms) * std::sqrt(length_squared) / (2 * kPi<float> * wavenumber * from.radius_m * to.radius_m);
  return strength * min_of(share, 1.F) >= floor * length_squared;
}

/// The same for a point that no ray has shown to see the edge, and whose own walls leave it `strength`.
RF_HD bool worth_diffracting_to(const PathScene& scene, const Sighting& lit, Vec3d point, float strength, float floor) {
  const Edge& edge = scene.edges.edges[lit.feature.index()];
  EdgeSight seen = lit.edge;
  return locate_by_edge(edge, point, seen.image) &&
         worth_diffracting(lit.edge, seen, lit.strength * strength, static_cast<float>(edge.exterior),
                           static_cast<float>(scene.wavenumber), floor);
}

/// Numbers each pair of a receiver and a feature that the transmitter lights without a reflection.
struct DirectPairs {
  const Sighting* sightings;
  const uint32_t* direct;
  uint64_t direct_count;
  const Target* targets;
  uint32_t target_count;

  [[nodiscard]] uint64_t count() const { return direct_count * target_count; }
  [[nodiscard]] RF_HD const Sighting& lit(uint64_t item) const { return sightings[direct[item / target_count]]; }
  [[nodiscard]] RF_HD uint32_t target(uint64_t item) const { return static_cast<uint32_t>(item % target_count); }
};

/// Lists the diffracted paths without reflections, which need no rays from receivers.
struct DirectEdgeCandidatesPass {
  PathScene scene;
  DirectPairs pairs;
  AppendList<Candidate> candidates;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint32_t target = pairs.target(item);
    const Sighting& lit = pairs.lit(item);
    if (lit.feature.is_edge() &&
        worth_diffracting_to(scene, lit, pairs.targets[target].position, 1, pairs.targets[target].floor)) {
      candidates.push({target, lit.chain, kNone, lit.feature.index()});
    }
  }
};

/// The sightings of the edges that a transmitter lights without a reflection, by the number of walls on the way.
struct DirectEdges {
  const Sighting* sightings;
  BoxRuns boxes;
  const uint32_t* behind_at_most;  ///< By a number of walls: how many edges lie behind no more than that.
};

/// One item is one of the receivers' chains. Lists the diffracted paths that have reflections only after the edge.
/// They carry most of the power in deep shadows, often through gaps that few rays would find, so each edge in the
/// chain's frustum is tried.
struct MirroredEdgeCandidatesPass {
  PathScene scene;
  DirectEdges lit;
  const Chain* chains;
  const Target* targets;
  AppendList<Candidate> candidates;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    constexpr float kSlackM = 1e-3F;  // For the rounding of the point to single precision.
    const Chain chain = chains[item];
    if (chain.reflections == 0 || chain.interactions >= scene.max_depth) return;
    const float floor = targets[chain.source].floor;
    const uint32_t spare_walls = scene.max_depth - 1 - chain.interactions;
    lit.boxes.for_touched(chain.frustum, lit.behind_at_most[spare_walls], [&](uint32_t i) {
      const Sighting& other = lit.sightings[i];
      const Edge& edge = scene.edges.edges[other.feature.index()];
      const double along = keller_point(edge, other.edge.image.along_m, other.edge.image.radius_m, chain.image);
      if (along < other.edge.begin_m || along > other.edge.end_m ||
          !chain.frustum.touches({(edge.start + edge.direction * along).as<float>(), {kSlackM, kSlackM, kSlackM}}))
        return;
      if (worth_diffracting_to(scene, other, chain.image, chain.strength, floor)) {
        candidates.push({chain.source, other.chain, static_cast<uint32_t>(item), other.feature.index(),
                         spare_walls - other.interactions});
      }
    });
  }
};

/// One item is one sighting of a receiver's. Lists the diffracted paths that have a reflection before the edge.
struct JoinEdgesPass {
  PathScene scene;
  SightingIndex lit;
  const Sighting* seen;
  const Target* targets;
  AppendList<Candidate> candidates;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Sighting own = seen[item];
    if (own.chain == kNone || !own.feature.is_edge()) return;
    const auto exterior = static_cast<float>(scene.edges.edges[own.feature.index()].exterior);
    const auto wavenumber = static_cast<float>(scene.wavenumber);
    const float floor = targets[own.source].floor;
    lit.for_partners(own, scene.max_depth, [&](const Sighting& other) {
      if (other.reflections > 0 &&
          worth_diffracting(other.edge, own.edge, other.strength * own.strength, exterior, wavenumber, floor)) {
        candidates.push({own.source, other.chain, own.chain, own.feature.index()});
      }
    });
  }
};

}  // namespace rfsim
