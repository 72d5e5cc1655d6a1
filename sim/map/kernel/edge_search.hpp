#pragma once
// The passes that list a transmitter's lit edges and weigh them for sampling.

#include "sim/map/kernel/lit_edge.hpp"
#include "sim/map/kernel/surface.hpp"

namespace rfsim {

/// Launches scouting rays. Wherever one lands after one wall or more, it proposes edges of the patch it landed on,
/// however far from the point they are. Repeats are then removed, and with `Replay` the first ray to have proposed
/// each pair of chain and edge is traced again to write it out.
template <bool Replay>
struct EdgeScoutPass {
  static constexpr uint32_t kProposals = 2;  ///< Per landing.

  struct State : RayState<1> {
    uint64_t item, chain;
    LitEdge lit;
    uint32_t last_surface;  ///< Of the wall that it left last.
  };

  Walls walls;
  EdgeScene scene;
  const Source* source = nullptr;
  Lattice lattice{};
  uint64_t* keys = nullptr;
  uint64_t* slots = nullptr;  ///< Which proposal each key came from: (ray, depth - 1, proposal), flattened.
  LitEdge* lit_edges = nullptr;

  [[nodiscard]] RF_HD uint32_t slots_per_ray() const { return (walls.max_depth - 1) * kProposals; }

  template <class Tracer>
  RF_HD bool start(const Tracer& /*tracer*/, uint64_t item, State& ray, uint32_t& /*segments*/) const {
    LatticePoint point;
    if (Replay) lit_edges[item] = {};
    if (!lattice.point(static_cast<uint32_t>(Replay ? slots[item] / slots_per_ray() : item), point)) return false;
    if (!source->launch(point, ray)) return false;
    ray.item = item;
    ray.chain = 0;
    ray.lit = {};
    ray.lit.image = source->site.position;
    return true;
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return {ray.origin, ray.direction, kFar}; }

  RF_HD bool advance(State& ray, Hit hit) const {
    if (!hit.found()) return false;
    if (ray.depth > 0 && ray.side == Side::outside && !propose(ray, hit.triangle)) return false;
    if (ray.depth + 1 == walls.max_depth) return false;

    const Vec3f point = ray.origin + ray.direction * hit.distance;
    const uint32_t wall = ray.depth;
    const Branch branch = meet_wall<false, true>(walls, source->site.slabs, hit, {}, ray,
                                                 [&](Vec3f from, Vec3f to) { return walls.may_be_hit(from, to); });
    const bool through = branch == Branch::transmission;
    ray.chain = extend_chain(ray.chain, scene.surface_of[hit.triangle], through);
    if (through) {
      ray.lit.transmissions |= 1U << wall;
    } else {
      const Vec3f normal = walls.faces[hit.triangle].normal;
      ray.lit.image = point + mirrored(ray.lit.image - point, normal);
      for (Vec3f& axis : ray.lit.axes) axis = mirrored(axis, normal);
    }
    ray.last_surface = scene.surface_of[hit.triangle];
    return branch != Branch::none && ray.side != Side::entered;
  }

 private:
  /// False once a replayed ray has done its job.
  RF_HD bool propose(State& ray, uint32_t triangle) const {
    const uint32_t patch = scene.edges.patch_of[triangle];
    const uint32_t first = scene.edges.patch_start[patch];
    const uint32_t count = scene.edges.patch_start[patch + 1] - first;
    for (uint32_t proposal = 0; proposal < min_of(count, kProposals); ++proposal) {
      const uint32_t edge = scene.edges.patch_edges[first + (subkey(~ray.key, ray.depth) % count + proposal) % count];
      const uint64_t key = subkey64(~ray.chain, edge) >> 1;
      const uint32_t place = (ray.depth - 1) * kProposals + proposal;
      if (Replay) {
        if (slots[ray.item] % slots_per_ray() != place) continue;
        ray.lit.edge = key == keys[ray.item] ? edge : kNone;
        ray.lit.depth = ray.depth;
        ray.lit.chain_key = static_cast<uint32_t>(ray.chain);
        lit_edges[ray.item] = ray.lit;
        return false;
      }
      // A wedge's coefficient already holds the reflections from its own faces.
      const uint32_t* own = scene.edges.edges[edge].surface;
      if (own[0] == ray.last_surface || own[1] == ray.last_surface || !scene.faces(edge, ray.lit.image)) continue;
      const uint64_t slot = ray.item * slots_per_ray() + place;
      keys[slot] = key;
      slots[slot] = slot;
    }
    return true;
  }
};

/// Lists every edge as lit directly, in the first places, and gives each lit edge a sampling weight from a few trial
/// points. One that no trial reaches keeps a small weight, so that a sliver of light is not lost.
struct EdgeWeightPass {
  Walls walls;
  EdgeScene scene;
  MapSurface surface;
  const Source* source = nullptr;
  LitEdge* lit_edges = nullptr;
  uint64_t* weights = nullptr;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    weights[item] = 0;
    if (item < scene.edges.count) {
      lit_edges[item] = {static_cast<uint32_t>(item), 0, 0, 0, source->site.position};
      if (!scene.faces(static_cast<uint32_t>(item), source->site.position)) return 0;
    }
    const LitEdge lit = lit_edges[item];
    if (lit.edge == kNone) return 0;

    const uint32_t trials = lit.depth == 0 ? 8 : 4;
    const uint32_t key = subkey(source->site.key, static_cast<uint32_t>(item));
    uint32_t segments = 0;
    float amplitude = kUnseenAmplitude / static_cast<float>(1U << min_of(lit.depth, 8U));
    EdgeArrival arrival;
    for (uint32_t trial = 0; trial < trials; ++trial) {
      const float fraction = (static_cast<float>(trial) + unit_float(key)) / static_cast<float>(trials);
      if (!scene.illuminate(tracer, walls, *source, lit, fraction, key, arrival, segments)) continue;
      amplitude += std::sqrt(arrival.field.power()) / static_cast<float>(trials);
    }
    // Shadows need the same accuracy in decibels as lit streets, so weights follow power only loosely.
    const float worth = static_cast<float>(scene.edges.edges[lit.edge].length) * amplitude *
                        inverse_sqrt(max_of(arrival.distance_m, 1.F)) * nearness_to_map(arrival.point);
    weights[item] = 1 + static_cast<uint64_t>(worth * 0x1p24F);
    return segments;
  }

 private:
  /// What an edge that no trial point reaches counts as, beside 1 for one in full light; halved for each wall before
  /// it.
  static constexpr float kUnseenAmplitude = 0.02F;

  [[nodiscard]] RF_HD float nearness_to_map(Vec3f point) const {
    const float width = static_cast<float>(surface.columns) * surface.cell_m;
    const float depth = static_cast<float>(surface.rows) * surface.cell_m;
    const float x = max_of(std::abs(point.x - surface.corner_x - width / 2) - width / 2, 0.F);
    const float y = max_of(std::abs(point.y - surface.corner_y - depth / 2) - depth / 2, 0.F);
    constexpr float kHalvedAtM = 50;  // About a block: edges farther from the map are mostly hidden from it.
    return 1 / (1 + (square(x) + square(y)) / square(kHalvedAtM));
  }
};

}  // namespace rfsim
