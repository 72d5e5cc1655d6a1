#pragma once
// The passes that list a transmitter's lit edges and weigh them for sampling.

#include "sim/kernel/limits.hpp"
#include "sim/map/kernel/guide.hpp"
#include "sim/map/kernel/lit_edge.hpp"
#include "sim/map/kernel/surface.hpp"

namespace rfsim {

/// One edge that a scouting ray proposed, with all that it takes to trace that ray again. Neighbours in the scene sort
/// side by side.
struct Proposal {
  static constexpr uint32_t kPerLanding = 2, kSlotBits = 6, kRouletteBits = 64 - Curve::kBits - kSlotBits;
  static_assert(kMaxDepth * kPerLanding <= 1U << kSlotBits);

  uint64_t ray;   ///< Its direction as a place on a curve, and then its roulette number.
  uint32_t slot;  ///< (depth - 1, proposal), flattened.

  [[nodiscard]] RF_HD uint64_t packed() const { return ray << kSlotBits | slot; }
  RF_HD static Proposal unpacked(uint64_t bits) {
    return {bits >> kSlotBits, static_cast<uint32_t>(bits % (1U << kSlotBits))};
  }
};

/// Launches scouting rays. Wherever one lands after one wall or more, it proposes edges of the patch it landed on. Some
/// scouts are spread evenly. The others stray a little from those that found something, each finding alike, so that
/// the narrow beams get as many as the wide ones. With `Replay`, the ray of each distinct finding writes it out.
template <bool Replay>
struct EdgeScoutPass {
  struct State : RayState<1> {
    uint64_t item, chain, code;
    LitEdge lit;
    uint32_t last_surface;  ///< Of the wall that it left last.
  };

  Walls walls;
  EdgeScene scene;
  const Source* source = nullptr;
  Curve curve;
  Lattice even{};
  uint32_t strays = 0;
  uint32_t known = 0;  ///< The first keys and proposals, which the new ones follow.
  uint64_t* keys = nullptr;
  uint64_t* proposals = nullptr;
  LitEdge* lit_edges = nullptr;

  [[nodiscard]] RF_HD uint32_t slots_per_ray() const { return (walls.max_depth - 1) * Proposal::kPerLanding; }
  [[nodiscard]] uint32_t scouts() const { return even.padded_count() + strays; }

  template <class Tracer>
  RF_HD bool start(const Tracer& /*tracer*/, uint64_t item, State& ray, uint32_t& /*segments*/) const {
    if (Replay) {
      lit_edges[item] = {};
      ray.code = Proposal::unpacked(proposals[item]).ray;
    } else if (!choose_ray(static_cast<uint32_t>(item), ray.code)) {
      return false;
    }
    const RayNumbers numbers = numbers_of(ray.code);
    if (!source->launch(numbers.point(static_cast<uint32_t>(scramble64(ray.code))), source->site.guided_aim, 1, ray))
      return false;
    ray.item = item;
    ray.chain = 0;
    ray.lit = {};
    ray.lit.image = source->site.position;
    return true;
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return {ray.origin, ray.direction, kFar}; }

  RF_HD bool advance(State& ray, Hit hit) const {
    if (!hit.found()) return false;
    if (ray.depth > 0 && ray.side == Side::outside && !propose(ray, hit)) return false;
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
  [[nodiscard]] RF_HD RayNumbers numbers_of(uint64_t code) const {
    RayNumbers numbers = curve.numbers_at(code >> Proposal::kRouletteBits, 0);
    numbers.axis[kRouletteAxis] = static_cast<uint32_t>(code) << (32 - Proposal::kRouletteBits);
    return numbers;
  }

  RF_HD bool choose_ray(uint32_t index, uint64_t& code) const {
    RayNumbers numbers{};
    if (index < even.padded_count()) {
      LatticePoint point;
      if (!even.point(index, point)) return false;
      const auto digits = [](float fraction) { return static_cast<uint32_t>(fraction * 0x1p32F); };
      numbers = {{digits(point.roulette), digits(point.u), digits(point.v)}};
    } else {
      const uint32_t key = subkey(~even.key, index);
      const auto parent =
          static_cast<uint32_t>((uint64_t{index - even.padded_count()} * known + high_product(key, known)) / strays);
      numbers = numbers_of(Proposal::unpacked(proposals[parent]).ray);
      // From some degrees to under a metre at a kilometre, and half of them by other branches.
      constexpr uint32_t kFewestHalvings = 5, kScales = 8;
      const uint32_t halvings = kFewestHalvings + subkey(key, 3) % kScales;
      for (const RayAxis axis : {kAlongAxis, kAroundAxis})
        numbers.axis[axis] += static_cast<uint32_t>(static_cast<int32_t>(subkey(key, axis)) >> halvings);
      if (subkey(key, 4) % 2 == 0) numbers.axis[kRouletteAxis] = subkey(key, kRouletteAxis);
    }
    code = curve.place_of(numbers) << Proposal::kRouletteBits |
           numbers.axis[kRouletteAxis] >> (32 - Proposal::kRouletteBits);
    return true;
  }

  /// The share of an edge's length at which it passes a point.
  [[nodiscard]] RF_HD float foot_on(uint32_t index, Vec3f point, float& distance) const {
    const Edge& edge = scene.edges.edges[index];
    const Vec3f away = point - edge.start.as<float>(),
                whole = edge.direction.as<float>() * static_cast<float>(edge.length);
    const float share = clamp_to(dot(away, whole) / dot(whole, whole), 0.F, 1.F);
    distance = length(away - whole * share);
    return share;
  }

  /// A near edge is the most likely to be lit, and any other may be. False once a replayed ray has done its job.
  RF_HD bool propose(State& ray, Hit hit) const {
    constexpr uint32_t kMostCompared = 8;
    const uint32_t patch = scene.edges.patch_of[hit.triangle];
    const uint32_t first = scene.edges.patch_start[patch];
    const uint32_t count = scene.edges.patch_start[patch + 1] - first;
    const Vec3f landing = ray.origin + ray.direction * hit.distance;
    for (uint32_t proposal = 0; proposal < min_of(count, Proposal::kPerLanding); ++proposal) {
      const uint32_t slot = (ray.depth - 1) * Proposal::kPerLanding + proposal;
      if (Replay && Proposal::unpacked(proposals[ray.item]).slot != slot) continue;
      uint32_t edge = kNone;
      float nearest = kFar, foot = 0;
      for (uint32_t i = 0; i < (proposal == 0 ? min_of(count, kMostCompared) : 1); ++i) {
        const uint32_t tried = scene.edges.patch_edges[first + (subkey(~ray.key, slot) % count + i) % count];
        float distance = 0;
        const float share = foot_on(tried, landing, distance);
        if (edge != kNone && distance >= nearest) continue;
        edge = tried;
        nearest = distance;
        foot = share;
      }
      const uint64_t key = subkey64(~ray.chain, edge) >> 1;
      if (Replay) {
        ray.lit.edge = key == keys[ray.item] ? edge : kNone;
        ray.lit.depth = static_cast<uint16_t>(ray.depth);
        ray.lit.foot = static_cast<uint16_t>(foot * UINT16_MAX);
        ray.lit.chain_key = static_cast<uint32_t>(ray.chain);
        lit_edges[ray.item] = ray.lit;
        return false;
      }
      // A wedge's coefficient already holds the reflections from its own faces.
      const uint32_t* own = scene.edges.edges[edge].surface;
      if (own[0] == ray.last_surface || own[1] == ray.last_surface || !scene.faces(edge, ray.lit.image)) continue;
      keys[known + ray.item * slots_per_ray() + slot] = key;
      proposals[known + ray.item * slots_per_ray() + slot] = Proposal{ray.code, slot}.packed();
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
      lit_edges[item] = {static_cast<uint32_t>(item), 0, 0, 0, 0, source->site.position};
      if (is_out_of_reach(scene.edges.edges[item]) || !scene.faces(static_cast<uint32_t>(item), source->site.position))
        return 0;
    }
    const LitEdge lit = lit_edges[item];
    if (lit.edge == kNone) return 0;

    const uint32_t trials = lit.depth == 0 ? 8 : 3;
    const uint32_t key = subkey(source->site.key, static_cast<uint32_t>(item));
    uint32_t segments = 0;
    float amplitude = kUnseenAmplitude / static_cast<float>(1U << min_of<uint32_t>(lit.depth, 8));
    EdgeArrival arrival;
    // The last trial, beside the scout's landing, finds a narrow beam.
    for (uint32_t trial = 0; trial < trials; ++trial) {
      const bool at_foot = lit.depth > 0 && trial + 1 == trials;
      const float fraction = at_foot ? (static_cast<float>(lit.foot) + 16) / (UINT16_MAX + 32)
                                     : (static_cast<float>(trial) + unit_float(key)) /
                                           static_cast<float>(lit.depth > 0 ? trials - 1 : trials);
      if (!scene.illuminate(tracer, walls, *source, lit, fraction, key, arrival, segments)) continue;
      amplitude += std::sqrt(arrival.field.power()) / static_cast<float>(trials);
    }
    // Shadows need the same accuracy in decibels as lit streets, so weights follow power only loosely.
    const float importance = static_cast<float>(scene.edges.edges[lit.edge].length) * amplitude *
                             std::sqrt(inverse_sqrt(max_of(arrival.distance_m, 1.F))) * nearness_to_map(arrival.point) *
                             source->site.attention(arrival.point);
    weights[item] = 1 + static_cast<uint64_t>(importance * 0x1p24F);
    return segments;
  }

 private:
  /// What an edge that no trial point reaches counts as, beside 1 for one in full light; halved for each wall before
  /// it.
  static constexpr float kUnseenAmplitude = 0.004F;

  /// A site with a focus has a window of a larger map, and must not pay for every edge of a city.
  [[nodiscard]] RF_HD bool is_out_of_reach(const Edge& edge) const {
    const float margin = static_cast<float>(edge.length) + source->site.focus_m;
    return source->site.focus_m > 0 && squared_distance_to_map(edge.start.as<float>()) > square(margin);
  }

  [[nodiscard]] RF_HD float squared_distance_to_map(Vec3f point) const {
    const float width = static_cast<float>(surface.columns) * surface.cell_m;
    const float depth = static_cast<float>(surface.rows) * surface.cell_m;
    const float x = max_of(std::abs(point.x - surface.corner_x - width / 2) - width / 2, 0.F);
    const float y = max_of(std::abs(point.y - surface.corner_y - depth / 2) - depth / 2, 0.F);
    return square(x) + square(y);
  }

  [[nodiscard]] RF_HD float nearness_to_map(Vec3f point) const {
    constexpr float kHalvedAtM = 50;  // About a block: edges farther from the map are mostly hidden from it.
    return 1 / (1 + squared_distance_to_map(point) / square(kHalvedAtM));
  }
};

}  // namespace rfsim
