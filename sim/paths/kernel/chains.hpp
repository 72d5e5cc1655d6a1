#pragma once
// Turns sorted discoveries into chains and sightings.

#include "sim/kernel/limits.hpp"
#include "sim/kernel/over_roof.hpp"
#include "sim/paths/kernel/discovery.hpp"
#include "sim/paths/kernel/relays.hpp"

namespace rfsim {

/// Sorted and without repeats: the chains, then the sightings.
struct Discoveries {
  const uint64_t* keys;
  const uint64_t* values;
  uint32_t count;
  uint32_t chain_count;
  uint32_t sources;

  [[nodiscard]] RF_HD bool has(uint64_t key) const {
    const uint32_t index = first_not_below(keys, count, key);
    return index < count && keys[index] == key;
  }

  /// The index, among chains, of the one that a discovery was made from.
  [[nodiscard]] RF_HD uint32_t parent_of(uint32_t index, const Discovery& way) const {
    if (way.reflections == 0) return way.source;
    const uint64_t key = discovery_key::chain_before(keys[index], way.index);
    return sources + min_of(first_not_below(keys, chain_count, key), chain_count - 1);
  }
};

/// One item.
struct CountChainsPass {
  Discoveries found;
  uint64_t* count;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t /*item*/) const {
    *count = first_not_below(found.keys, found.count, discovery_key::kHashMask + 1);
  }
};

/// One item is one chain. Builds those with a given number of mirrors, from those with one fewer.
struct BuildChainsPass {
  PathScene scene;
  Discoveries found;
  const Vec3d* sources;
  uint32_t reflections;
  Chain* chains;
  uint64_t* longest;  ///< Unless null, is raised to the most mirrors of a chain beyond the depth.

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    if (reflections == 0) {
      Chain chain;
      chain.frustum = Frustum::everywhere();
      chain.image = sources[item];
      chain.source = static_cast<uint32_t>(item);
      chains[item] = chain;
      return;
    }
    const auto way = bits_as<Discovery>(found.values[item]);
    if (longest != nullptr && way.reflections >= scene.max_depth) atomic_raise(longest, way.reflections + 1U);
    if (way.reflections + 1U != reflections) return;
    Chain chain;
    chain.source = way.source;
    const uint32_t parent = found.parent_of(static_cast<uint32_t>(item), way);
    const Chain& before = chains[parent];
    chain.frustum = Frustum::nowhere();
    chain.parent = parent;
    if ((way.index & Discovery::kEdgeStep) != 0) {
      chain.edge = way.index - Discovery::kEdgeStep;
    } else if (before.edge != kNone) {
      chain.surface = way.index;
      chain.edge = before.edge;
      chain.mirrors_after_edge = before.mirrors_after_edge + 1;
    } else {
      const PlaneFrame frame(scene.exact.surfaces[way.index]);
      const PlaneRect aperture = before.frustum.clip(frame, scene.surface_apertures[way.index]);
      chain.image = before.image - frame.normal * (2 * frame.coordinates(before.image).z);
      chain.frustum = Frustum::through(frame, aperture, chain.image, scene.extent_m);
      chain.surface = way.index;
    }
    chain.reflections = reflections;
    chain.interactions = way.interactions + 1;
    chain.strength = way.strength();
    chain.is_late = way.is_late != 0;
    chains[found.sources + item] = chain;
  }
};

/// Orders a transmitter's sightings by feature, and then by their interactions. The low bits hold each one's index.
namespace sighting_key {

inline constexpr uint32_t kIndexBits = 26, kMostSightings = 1U << kIndexBits;

RF_HD uint64_t of(FeatureId feature, uint32_t interactions, uint32_t index) {
  return uint64_t{feature.code} << 32 | interactions << kIndexBits | index;
}

}  // namespace sighting_key

/// One item is one sighting.
struct BuildSightingsPass {
  PathScene scene;
  Discoveries found;
  const Chain* chains;
  Sighting* sightings;
  uint64_t* order;  ///< Their keys, if they are to be sorted.

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint32_t index = found.chain_count + static_cast<uint32_t>(item);
    const auto way = bits_as<Discovery>(found.values[index]);
    const FeatureKind kind = discovery_key::kind_of(found.keys[index]);
    Sighting sighting;
    sighting.chain = found.parent_of(index, way);
    sighting.feature = FeatureId::of(kind, way.index);
    sighting.source = static_cast<uint16_t>(way.source);
    sighting.reflections = static_cast<uint8_t>(way.reflections);
    sighting.interactions = static_cast<uint8_t>(way.interactions);
    sighting.strength = way.strength();
    const bool seen =
        kind == FeatureKind::edge ? place_by_edge(way.index, sighting) : place_by_patch(way.index, sighting);
    if (!seen) sighting.chain = kNone;
    sightings[item] = sighting;
    if (order != nullptr)
      order[item] = seen ? sighting_key::of(sighting.feature, way.interactions, static_cast<uint32_t>(item)) : kNoKey;
  }

 private:
  RF_HD bool place_by_edge(uint32_t index, Sighting& sighting) const {
    const Edge& edge = scene.edges.edges[index];
    const Chain& chain = chains[sighting.chain];
    if (chain.edge != kNone) return place_by_second_edge(index, sighting);
    double begin = 0, end = edge.length;
    chain.frustum.clip(edge.start, edge.direction, begin, end);
    sighting.edge = {{},
                     static_cast<float>(begin - rounding_margin(std::abs(begin))),
                     static_cast<float>(end + rounding_margin(std::abs(end)))};
    return begin <= end && locate_by_edge(edge, chain.image, sighting.edge.image);
  }

  RF_HD bool place_by_second_edge(uint32_t index, Sighting& sighting) const {
    const UnfoldedRelay relay(scene, chains, sighting.chain, index);
    double begin = 0, end = relay.first.length;
    chains[relay.before].frustum.clip(relay.first.start, relay.first.direction, begin, end);
    --sighting.reflections;
    return begin <= end && relay.place(static_cast<float>(scene.wavenumber), sighting);
  }

  RF_HD bool place_by_patch(uint32_t index, Sighting& sighting) const {
    const PlaneFrame frame(scene.exact.surfaces[scene.patch_surfaces[index]]);
    const Chain& chain = chains[sighting.chain];
    sighting.patch.image = frame.coordinates(chain.image).as<float>();
    sighting.patch.aperture = chain.frustum.clip(frame, scene.patch_apertures[index]);
    return !sighting.patch.aperture.empty() && std::abs(sighting.patch.image.z) > kInPlaneM;
  }
};

/// One item is one sorted key. Also lists the direct sightings, and each edge's depth.
struct GatherSightingsPass {
  const Sighting* sightings;
  const uint64_t* order;
  Sighting* sorted;
  AppendList<uint32_t> direct;
  uint8_t* edge_depths;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Sighting sighting = sightings[order[item] % sighting_key::kMostSightings];
    sorted[item] = sighting;
    if (sighting.is_direct()) direct.push(static_cast<uint32_t>(item));
    const uint64_t own_first = sighting_key::of(sighting.feature, 0, 0);
    if (sighting.is_direct() || !sighting.feature.is_edge()) return;
    // Only the shallowest writes.
    for (uint64_t i = item; i-- > 0 && order[i] >= own_first;) {
      if (!sightings[order[i] % sighting_key::kMostSightings].is_direct()) return;
    }
    edge_depths[sighting.feature.index()] = sighting.interactions;
  }
};

/// One item is one index.
struct CopySightingsPass {
  const Sighting* sightings;
  const uint32_t* indices;
  Sighting* copies;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    copies[item] = sightings[indices[item]];
  }
};

}  // namespace rfsim
