#pragma once
// Finds the edges that a transmitter lights by way of walls or of other edges.

#include "sim/kernel/cone_sampling.hpp"
#include "sim/kernel/limits.hpp"
#include "sim/map/kernel/guide.hpp"
#include "sim/map/kernel/lit_edge.hpp"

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
/// A last party leaves the edges that are known to be lit, and finds those that they light.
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
  uint32_t from_edges = 0;  ///< The size of that last party, which has no others in it.

  [[nodiscard]] RF_HD uint32_t slots_per_ray() const { return (walls.max_depth - 1) * Proposal::kPerLanding; }
  [[nodiscard]] uint32_t scouts() const { return from_edges > 0 ? from_edges : even.padded_count() + strays; }

  template <class Tracer>
  RF_HD bool start(const Tracer& /*tracer*/, uint64_t item, State& ray, uint32_t& /*segments*/) const {
    if (Replay) {
      lit_edges[item] = {};
      ray.code = Proposal::unpacked(proposals[item]).ray;
    } else if (from_edges > 0) {
      ray.code = item;
    } else if (!choose_ray(static_cast<uint32_t>(item), ray.code)) {
      return false;
    }
    ray.item = item;
    if (from_edges > 0) return leave_edge(ray);
    const RayNumbers numbers = numbers_of(ray.code);
    if (!source->launch(numbers.point(static_cast<uint32_t>(scramble64(ray.code))), source->site.guided_aim, 1, ray))
      return false;
    ray.chain = 0;
    ray.lit = {};
    ray.lit.image = source->site.position;
    return true;
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return {ray.origin, ray.direction, kFar}; }

  RF_HD bool advance(State& ray, Hit hit) const {
    if (!hit.found()) return false;
    const Vec3f point = ray.origin + ray.direction * hit.distance;
    if (ray.depth > 0 && ray.side == Side::outside && !propose(ray, scene.edges.patch_of[hit.triangle], point))
      return false;
    if (ray.depth + 1 == walls.max_depth || ray.lit.between_count == LitEdge::kMostBetween) return false;

    const uint32_t wall = ray.depth;
    const Branch branch = meet_wall<false, true>(walls, source->site.slabs, hit, {true, from_edges == 0}, ray,
                                                 [&](Vec3f from, Vec3f to) { return walls.may_be_hit(from, to); });
    const bool through = branch == Branch::transmission;
    ray.chain = extend_chain(ray.chain, scene.surface_of[hit.triangle], through);
    if (through) {
      ray.lit.transmissions |= 1U << wall;
    } else if (from_edges > 0) {
      ray.lit.between[ray.lit.between_count++] = {hit.triangle, dot(walls.faces[hit.triangle].normal, point)};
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

  /// Half of them go along one of the edge's faces, which takes no ray.
  RF_HD bool leave_edge(State& ray) const {
    ray.key = subkey(~even.key, static_cast<uint32_t>(ray.code));
    const LitEdgePick pick(*source, (static_cast<double>(ray.code) + unit_float(ray.key)) / from_edges);
    ray.lit = source->lit_edges[pick.index];
    ray.lit.relay = ray.lit.edge;
    ray.depth = ray.lit.interactions();
    if (ray.depth >= walls.max_depth) return false;
    const Edge& edge = scene.edges.edges[ray.lit.relay];
    const Vec3f point = point_on(edge, pick.fraction);
    ray.origin = point + clear_of(edge, walls.tolerance);
    ray.chain = subkey64(ray.lit.chain_key, ~ray.lit.relay);
    ray.last_surface = kNone;
    if (const uint32_t way = subkey(ray.key, 0) % 4; way < 2 && !edge.is_sheet()) {
      propose(ray, edge.patch[way], point);
      return false;
    }
    ConeRay cone;
    if (!cone.draw(wedge_shape<float>(edge), normalized(point - ray.lit.image), unit_float(subkey(ray.key, 1))))
      return false;
    ray.direction = cone.direction;
    ray.field[0] = {edge_basis(wedge_shape<float>(edge), ray.direction).hard, {}};
    ray.roulette = ray.stamina = 0;
    ray.side = Side::outside;
    return true;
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
  RF_HD bool propose(State& ray, uint32_t patch, Vec3f landing) const {
    constexpr uint32_t kMostCompared = 8;
    const uint32_t first = scene.edges.patch_start[patch];
    const uint32_t count = scene.edges.patch_start[patch + 1] - first;
    for (uint32_t proposal = 0; proposal < min_of(count, Proposal::kPerLanding); ++proposal) {
      const uint32_t slot = (ray.depth - 1) * Proposal::kPerLanding + proposal;
      if (Replay && Proposal::unpacked(proposals[ray.item]).slot != slot) continue;
      uint32_t edge = kNone;
      float nearest = kFar, foot = 0;
      for (uint32_t i = 0; i < (proposal == 0 ? min_of(count, kMostCompared) : 1); ++i) {
        const uint32_t tried = scene.edges.patch_edges[first + (subkey(~ray.key, slot) % count + i) % count];
        float distance = 0;
        const float share = foot_on(tried, landing, distance);
        if (tried == ray.lit.relay || (edge != kNone && distance >= nearest)) continue;
        edge = tried;
        nearest = distance;
        foot = share;
      }
      if (edge == kNone) continue;
      const uint64_t key = subkey64(~ray.chain, edge) >> 1;
      if (Replay) {
        ray.lit.edge = key == keys[ray.item] ? edge : kNone;
        ray.lit.foot = static_cast<uint16_t>(foot * UINT16_MAX);
        if (from_edges == 0) {
          ray.lit.depth = static_cast<uint16_t>(ray.depth);
          ray.lit.chain_key = static_cast<uint32_t>(ray.chain);
        }
        lit_edges[ray.item] = ray.lit;
        return false;
      }
      // A wedge's coefficient already holds the reflections from its own faces.
      if (scene.edges.edges[edge].has_surface(ray.last_surface) ||
          !scene.faces(edge, from_edges > 0 ? ray.origin : ray.lit.image))
        continue;
      keys[known + ray.item * slots_per_ray() + slot] = key;
      proposals[known + ray.item * slots_per_ray() + slot] = Proposal{ray.code, slot}.packed();
    }
    return true;
  }
};

}  // namespace rfsim
