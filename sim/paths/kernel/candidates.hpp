#pragma once
// Pairs what a transmitter's rays discovered with receivers, or with what their rays discovered.

#include "sim/paths/kernel/chains.hpp"

namespace rfsim {

/// One item is one of the transmitter's chains; it lists the receivers in its frustum.
struct FrustumCandidatesPass {
  const Chain* chains;
  BoxRuns boxes;
  uint32_t target_count;
  uint32_t max_depth;
  /// Null for the chains within the depth. Else for those beyond it, which must be able to reach these targets' floors.
  const Target* targets;
  AppendList<Candidate> candidates;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Chain& chain = chains[item];
    if ((chain.reflections > max_depth) != (targets != nullptr) || chain.edge != kNone) return;
    const Frustum frustum = chain.frustum;
    boxes.for_touched(frustum, target_count, [&](uint32_t target) {
      if (targets == nullptr ||
          chain.strength >= targets[target].floor * square(length(chain.image - targets[target].position)))
        candidates.push({target, static_cast<uint32_t>(item), kNone, chain.surface});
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

/// The square of how far a Keller point lies beyond an edge's end, in Fresnel units, or a little less. The two images
/// are these radii from the edge, and `shift_m` apart along it.
RF_HD float squared_fresnel_units(float beyond_m, float radius_m, float other_radius_m, float shift_m,
                                  float wavenumber) {
  const float radii = radius_m + other_radius_m, sine_squared = square(radii) / (square(radii) + square(shift_m));
  return square(beyond_m * sine_squared) * wavenumber * radii / (radius_m * other_radius_m);
}

/// Whether the point at which a path touches an edge is in sight from both sides, and the path may reach `floor`.
/// `strength` is the share of its power that it keeps elsewhere.
RF_HD bool may_diffract(const EdgeSight& a, const EdgeSight& b, float strength, const Edge& edge, float wavenumber,
                        float floor) {
  const PointByEdge from = a.image, to = b.image;
  const float radii = from.radius_m + to.radius_m, shift = to.along_m - from.along_m;
  const float length_squared = square(radii) + square(shift);
  if (strength < floor * length_squared) return false;
  if (a.begin_m > -kFar) {
    const float keller = from.along_m + shift * (from.radius_m / radii);
    const float along = clamp_to(keller, 0.F, static_cast<float>(edge.length));
    if (along < max_of(a.begin_m, b.begin_m) || along > min_of(a.end_m, b.end_m)) return false;
    const float beyond = squared_fresnel_units(keller - along, from.radius_m, to.radius_m, shift, wavenumber);
    if (beyond > square(kCornerFadesTo)) return false;
    strength /= 1 + 4 * beyond;
  }
  return strength * most_diffracted_share(from, to, static_cast<float>(edge.exterior), wavenumber) >=
         floor * length_squared;
}

/// The same for a point that no ray has shown to see the edge, and whose own walls leave it `strength`.
RF_HD bool may_diffract_to(const PathScene& scene, const Sighting& lit, Vec3d point, float strength, float floor) {
  const Edge& edge = scene.edges.edges[lit.feature.index()];
  EdgeSight seen = lit.edge;
  return locate_by_edge(edge, point, seen.image) &&
         may_diffract(lit.edge, seen, lit.strength * strength, edge, static_cast<float>(scene.wavenumber), floor);
}

/// Numbers each pair of a receiver and one of the transmitter's direct sightings.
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
        may_diffract_to(scene, lit, pairs.targets[target].position, 1, pairs.targets[target].floor)) {
      candidates.push({target, lit.chain, kNone, lit.feature.index()});
    }
  }
};

/// What rules out most pairs of such an edge and a chain, in single precision.
struct alignas(16) LitStretch {
  Vec3f start, direction;
  float along_m, radius_m;  ///< Of the transmitter.
  float begin_m, end_m;

  /// Errs on the side of true.
  [[nodiscard]] RF_HD bool may_join(const Frustum& frustum, Vec3f image, float slack_m, float wavenumber) const {
    const Vec3f away = image - start;
    const float other_radius = length(cross(away, direction)), radii = radius_m + other_radius;
    const float shift = dot(away, direction) - along_m, along = along_m + shift * radius_m / radii;
    const float slack = slack_m * (1 + std::abs(shift) / radii);
    const float nearest = clamp_to(along, begin_m, end_m);
    const float beyond_m = max_of(std::abs(along - nearest) - slack, 0.F);
    return !(squared_fresnel_units(beyond_m, radius_m, other_radius, shift, wavenumber) > square(kCornerFadesTo)) &&
           frustum.touches({start + direction * nearest, {slack, slack, slack}});
  }
};

/// The sightings of the edges that a transmitter lights without a reflection, by the number of walls on the way.
struct DirectEdges {
  const Sighting* sightings;
  const LitStretch* stretches;
  BoxRuns boxes;
  const uint32_t* behind_at_most;  ///< By a number of walls: how many edges lie behind no more than that.
  uint32_t count;
};

/// One of the receivers' chains, and BoxRuns::kFanOut boxes of one level that its frustum may touch.
struct ChainAndRun {
  uint32_t chain, first_box;
};

/// Lists the diffracted paths that have reflections only after the edge. They carry most of the power in deep shadows,
/// often through gaps that few rays would find, so each edge in a chain's frustum is tried. A frustum may hold no edge
/// or thousands, so the boxes are searched a level at a time, with the same few tests in every item.
struct MirroredEdges {
  PathScene scene;
  DirectEdges lit;
  const Chain* chains;

  [[nodiscard]] RF_HD uint32_t spare_walls(const Chain& chain) const {
    return scene.max_depth - 1 - chain.interactions;
  }

  /// A bit for each box of a run that the chain's frustum touches. Each box holds `edges_each`.
  [[nodiscard]] RF_HD uint32_t touched(const CenteredBox* boxes, uint32_t edges_each, ChainAndRun run) const {
    const Chain& chain = chains[run.chain];
    if (chain.reflections == 0 || chain.interactions >= scene.max_depth) return 0;  // No mirror, or no room left.
    const uint32_t count = (lit.behind_at_most[spare_walls(chain)] + edges_each - 1) / edges_each;
    if (run.first_box >= count) return 0;
    const Frustum frustum = chain.frustum;
    uint32_t bits = 0;
    for (uint32_t i = 0; i < min_of(BoxRuns::kFanOut, count - run.first_box); ++i)
      bits |= frustum.touches(boxes[run.first_box + i]) ? 1U << i : 0;
    return bits;
  }
};

/// Goes from districts to runs of groups, or from those to runs of edges.
struct MirroredRunsPass : MirroredEdges {
  const ChainAndRun* of_groups;  ///< The items. If null, they are (run of districts, chain).
  uint32_t first_chain, chain_count;
  AppendList<ChainAndRun> runs;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    constexpr uint32_t kFanOut = BoxRuns::kFanOut;
    const ChainAndRun run = of_groups != nullptr ? of_groups[item]
                                                 : ChainAndRun{first_chain + static_cast<uint32_t>(item % chain_count),
                                                               static_cast<uint32_t>(item / chain_count) * kFanOut};
    uint32_t bits = of_groups != nullptr ? touched(lit.boxes.groups, kFanOut, run)
                                         : touched(lit.boxes.districts, kFanOut * kFanOut, run);
    for (uint64_t at = runs.reserve_few(set_bits(bits)); bits != 0; bits &= bits - 1)
      runs.put(at++, {run.chain, (run.first_box + lowest_bit(bits)) * kFanOut});
  }
};

/// Items are runs of edges.
struct MirroredEdgeCandidatesPass : MirroredEdges {
  static constexpr int kMaxRegisters = 80;

  const ChainAndRun* runs;
  const Target* targets;
  AppendList<Candidate> candidates;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const ChainAndRun run = runs[item];
    const Chain& chain = chains[run.chain];
    const Frustum frustum = chain.frustum;
    const Vec3f image = chain.image.as<float>();
    const float slack_m = 0.01F + 2e-6F * (static_cast<float>(scene.extent_m) + length(image));
    const uint32_t count = min_of(BoxRuns::kFanOut, lit.behind_at_most[spare_walls(chain)] - run.first_box);
    const auto wavenumber = static_cast<float>(scene.wavenumber);
    uint32_t near = 0, joined = 0;  // A bit for each edge of the run; x & -x is the lowest bit of x.
    for (uint32_t i = 0; i < count; ++i)
      near |=
          load_record(lit.stretches + run.first_box + i).may_join(frustum, image, slack_m, wavenumber) ? 1U << i : 0;
    for (; near != 0; near &= near - 1)
      joined |= joins(chain, lit.sightings[run.first_box + lowest_bit(near)]) ? near & (0 - near) : 0;
    for (uint64_t at = candidates.reserve_few(set_bits(joined)); joined != 0; joined &= joined - 1) {
      const Sighting& other = lit.sightings[run.first_box + lowest_bit(joined)];
      candidates.put(
          at++, {chain.source, other.chain, run.chain, other.feature.index(), spare_walls(chain) - other.interactions});
    }
  }

 private:
  [[nodiscard]] RF_HD bool joins(const Chain& chain, const Sighting& other) const {
    constexpr float kSlackM = 1e-3F;  // For the rounding of the point to single precision.
    const Edge& edge = scene.edges.edges[other.feature.index()];
    const PointByEdge source = other.edge.image;
    const double keller =
        keller_point<double>(edge.direction, source.along_m, source.radius_m, chain.image - edge.start);
    return chain.frustum.touches(
               {edge.point_at(clamp_to(keller, 0.0, edge.length)).as<float>(), {kSlackM, kSlackM, kSlackM}}) &&
           may_diffract_to(scene, other, chain.image, chain.strength, targets[chain.source].floor);
  }
};

/// One item is one sighting of a receiver's. Lists the diffracted paths that have a reflection or another edge before
/// their last edge.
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
    const Edge& edge = scene.edges.edges[own.feature.index()];
    const auto wavenumber = static_cast<float>(scene.wavenumber);
    const float floor = targets[own.source].floor;
    lit.for_partners(own, scene.max_depth, [&](const Sighting& other) {
      const bool is_listed = other.is_direct() && (other.relay == Relay::none || own.reflections == 0);
      if (!is_listed && may_diffract(other.edge, own.edge, other.strength * own.strength, edge, wavenumber, floor)) {
        candidates.push({own.source, other.chain, own.chain, own.feature.index()});
      }
    });
  }
};

}  // namespace rfsim
