#pragma once
// Launched rays only discover which sequences of mirrors, and which edges and rough patches, to solve.

#include "sim/kernel/bounce.hpp"
#include "sim/kernel/direction_sample.hpp"
#include "sim/kernel/lattice.hpp"
#include "sim/paths/kernel/records.hpp"

namespace rfsim {

/// A discovery's key is its kind and a 62-bit hash of the source, the mirrors and the feature. The last step of the
/// hash can be undone, which leads to the key of the chain before it. A chain's kind is 0, so chains sort first.
namespace discovery_key {

inline constexpr int kKindShift = 62;
inline constexpr uint64_t kHashMask = (uint64_t{1} << kKindShift) - 1;
inline constexpr uint64_t kMultiplier = 0xBF58476D1CE4E5B9ULL, kInverse = 0x96DE1B173F119089ULL;
static_assert(kMultiplier * kInverse == 1);

RF_HD uint64_t salt(FeatureKind kind, uint32_t index) {
  return subkey64(static_cast<uint64_t>(kind) + 1, index);
}
RF_HD uint64_t of_source(uint32_t source) {
  return subkey64(0, source) & kHashMask;
}
RF_HD uint64_t extended(uint64_t chain, FeatureKind kind, uint32_t index) {
  return static_cast<uint64_t>(kind) << kKindShift | ((chain * kMultiplier + salt(kind, index)) & kHashMask);
}
RF_HD FeatureKind kind_of(uint64_t key) {
  return static_cast<FeatureKind>(key >> kKindShift);
}
RF_HD uint64_t chain_before(uint64_t key, uint32_t index) {
  return (key - salt(kind_of(key), index)) * kInverse & kHashMask;
}

}  // namespace discovery_key

/// The value that goes with a key, as 64 bits whose most significant field is the last. Of equal keys the smallest
/// value is kept, which is thus the way there with the fewest interactions, and then with the most power.
struct Discovery {
  static constexpr uint32_t kMaxSources = 1U << 12;
  uint32_t index : 31;   ///< Of the surface, edge or patch.
  uint32_t is_late : 1;  ///< A quarter of the rays would not have found this chain.
  uint32_t source : 12;
  uint32_t reflections : 6;   ///< Before the feature.
  uint32_t halvings : 8;      ///< Of the power, rounded down.
  uint32_t interactions : 6;  ///< Before the feature.

  /// Lower is better.
  [[nodiscard]] RF_HD uint32_t rank() const { return interactions << 8 | halvings; }
  [[nodiscard]] RF_HD float strength() const { return power_of_two(-halvings); }
};

/// Remembers recent discoveries, so that few repeats reach the sort. It may forget, so races change no result.
struct RepeatFilter {
  static constexpr int kRankBits = 16;
  uint64_t* slots;  ///< Each holds a key, with the best rank that it has had in place of its lowest bits.
  uint64_t mask;

  [[nodiscard]] RF_HD bool is_new(uint64_t key, uint32_t rank) const {
    uint64_t* slot = slots + (key & mask);
    const uint64_t entry = key >> kRankBits << kRankBits | rank;
#ifdef __CUDA_ARCH__
    const uint64_t known = *static_cast<volatile uint64_t*>(slot);
#else
    const uint64_t known = __atomic_load_n(slot, __ATOMIC_RELAXED);
#endif
    if ((known ^ entry) >> kRankBits == 0 && known <= entry) return false;
#ifdef __CUDA_ARCH__
    *static_cast<volatile uint64_t*>(slot) = entry;
#else
    __atomic_store_n(slot, entry, __ATOMIC_RELAXED);
#endif
    return true;
  }
};

/// One item is one ray; every source sends the same lattices. The rounds go side by side, so that a warp's rays are
/// closer than those of one round.
struct DiscoverPass {
  Walls walls;
  const Slab<float>* slabs;
  const uint32_t* surface_of;
  EdgeView edges;
  /// For rays from receivers: by edge, the fewest interactions of the transmitter's reflected rays to it, or 255.
  const uint8_t* edge_depths;
  const uint32_t* rough_patch_of;  ///< Null without scattering.
  const Vec3d* sources;
  const uint8_t* in_building;         ///< By source.
  const Lattice* lattices = nullptr;  ///< By round, all of one size.
  uint32_t rounds = 1;
  bool from_receivers;
  bool is_retry = false;  ///< Its segments have been counted.
  RepeatFilter filter;
  AppendList<uint64_t> keys{};
  uint64_t* values = nullptr;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    LatticePoint sample;
    const Lattice lattice = lattices[item % rounds];
    const uint64_t place = item / rounds;
    if (!lattice.point(static_cast<uint32_t>(place % lattice.padded_count()), sample)) return 0;
    Discovery way{};
    way.source = static_cast<uint32_t>(place / lattice.padded_count());
    Ray ray{sources[way.source].as<float>(), sample_direction(sample.u, sample.v).direction, kFar};
    uint64_t chain = discovery_key::of_source(way.source);
    float power = 1;
    uint32_t segments = 0;
    Side side = in_building[way.source] != 0 ? Side::leaving : Side::outside;
    // What lies behind many walls is mostly on straight paths, which need no ray. So only a few go on.
    constexpr uint32_t kRaysPerDeepRay = 8;
    const bool goes_on = walls.are_free && !from_receivers && scramble(sample.key) % kRaysPerDeepRay == 0;
    float walls_db = 0;
    while (walls.may_be_hit(ray.origin, ray.direction)) {
      const Hit hit = tracer.closest(ray);
      ++segments;
      if (!hit.found()) break;
      const Wall<float> wall = wall_of(walls.faces, slabs, hit.triangle);
      const bool outside = side == Side::outside;
      if (outside && way.interactions < walls.max_depth)
        record_sightings(chain, way, hit.triangle, wall.slab.scattering > 0);
      const uint32_t surface = surface_of[hit.triangle];
      // A receiver's chain has to leave room for an edge or a patch.
      const bool last = way.interactions + 1U >= walls.max_depth;
      const bool reflects = walls.reflection && outside;
      if (reflects && !(last && from_receivers)) record_chain(chain, way, surface, scramble(~sample.key) % 4 != 0);
      if (last && (!goes_on || walls_db > kMostWallsDb || way.interactions + 1U == kMaxDepth)) break;
      // Nothing is found inside a building, so no ray enters one.
      const Exits exits{reflects && way.reflections + 1U < walls.max_depth,
                        walls.transmission && may_go_through(wall, outside ? Side::entered : side)};

      if (way.interactions + 1U >= kChoicesPerRoulette)
        sample.roulette = unit_float(subkey(sample.key, way.interactions));
      const Branch branch = turn(hit, wall, exits, sample.roulette, ray, power);
      if (branch == Branch::none) break;
      if (branch == Branch::reflection) {
        chain = discovery_key::extended(chain, FeatureKind::surface, surface);
        ++way.reflections;
      } else {
        side = side_behind(wall, side);
        if (goes_on) walls_db += head_on_loss_db(wall.slab);
      }
      ++way.interactions;
      way.halvings = max_of(-1 - binary_exponent(power), 0);
    }
    return is_retry ? 0 : segments;
  }

 private:
  RF_HD void record(uint64_t chain, FeatureKind kind, Discovery way, uint32_t index) const {
    way.index = index;
    const uint64_t slot = keys.reserve(1);
    if (slot >= keys.capacity) return;
    keys.items[slot] = discovery_key::extended(chain, kind, index);
    values[slot] = bits_as<uint64_t>(way);
  }

  RF_HD void record_chain(uint64_t chain, Discovery way, uint32_t surface, bool is_late) const {
    way.is_late = is_late;
    if (!from_receivers) way.interactions = way.halvings = 0;
    if (filter.is_new(discovery_key::extended(chain, FeatureKind::surface, surface), way.rank() << 1 | way.is_late))
      record(chain, FeatureKind::surface, way, surface);
  }

  /// Whoever sees an edge sees one of its faces, so no ray has to graze it.
  RF_HD void record_sightings(uint64_t chain, const Discovery& way, uint32_t triangle, bool rough) const {
    if (edges.count > 0) {
      const uint32_t patch = edges.patch_of[triangle];
      if (filter.is_new(discovery_key::extended(chain, FeatureKind::edge, patch), way.rank())) {
        for (uint32_t i = edges.patch_start[patch]; i < edges.patch_start[patch + 1]; ++i) {
          const uint32_t edge = edges.patch_edges[i];
          if (!from_receivers || uint32_t{edge_depths[edge]} + way.interactions < walls.max_depth)
            record(chain, FeatureKind::edge, way, edge);
        }
      }
    }
    if (rough && rough_patch_of != nullptr) {
      const uint32_t patch = rough_patch_of[triangle];
      if (filter.is_new(discovery_key::extended(chain, FeatureKind::patch, patch), way.rank()))
        record(chain, FeatureKind::patch, way, patch);
    }
  }

  /// Weak paths are wanted as much as strong ones, so the chances do not follow the powers. Only a reflection makes a
  /// new chain, so it gets twice the rays.
  RF_HD Branch turn(Hit hit, const Wall<float>& wall, Exits exits, float& roulette, Ray& ray, float& power) const {
    const Incidence<float> at = incidence_of(ray.direction, wall.normal);
    const WallMeeting<float> meeting(at, wall.slab);
    const float reflected = meeting.reflection().most_power(), transmitted = meeting.transmission().most_power();
    float chance = 0;
    const Branch branch = spin_roulette(exits.reflection && reflected > 0 ? 2.F : 0.F,
                                        exits.transmission && transmitted > 0 ? 1.F : 0.F, 0, roulette, chance);
    const bool through = branch == Branch::transmission;
    power *= through ? transmitted : reflected;
    ray.origin = departure_point(ray.origin, hit.distance, at, walls.tolerance, through);
    if (!through) ray.direction = at.mirror;
    return branch;
  }
};

}  // namespace rfsim
