#include "sim/map/lit_edges.hpp"

#include <algorithm>

#include "sim/map/kernel/passes.hpp"

namespace rfsim {

LitEdges find_lit_edges(World& world, const Walls& walls, const MapSurface& surface, uint64_t rays, Source& source) {
  const EdgeScene scene{world.edges(), world.exact().surface_of};
  if (scene.edges.count == 0) return {};
  Processor& backend = world.backend();
  const Phase phase(backend, "find lit edges");
  const Buffer<Source> on_device(backend, &source, 1);

  EdgeScoutPass<false> scout{walls, scene, on_device.data()};
  Buffer<uint64_t> keys, slots;
  size_t chains = 0;
  if (walls.max_depth > 1 && (walls.reflection || walls.transmission)) {
    // A chain that scouts miss would have had fewer than about this many rays. The slots take 256 MB at most.
    constexpr uint64_t kRaysPerScout = 128, kFewestScouts = 4096, kMostSlots = uint64_t{1} << 24;
    const uint64_t scouts =
        std::clamp<uint64_t>(rays / kRaysPerScout, kFewestScouts, kMostSlots / scout.slots_per_ray());
    scout.lattice = sphere_lattice(static_cast<uint32_t>(scouts), scramble(source.site.key));
    keys = Buffer<uint64_t>(backend, size_t{scout.lattice.padded_count()} * scout.slots_per_ray());
    slots = Buffer<uint64_t>(backend, keys.size());
    keys.fill_bytes(0xFF);
    scout.keys = keys.data();
    scout.slots = slots.data();
    world.run(MapPass{scout}, {scout.lattice.padded_count()});
    chains = backend.sort_unique(keys.data(), slots.data(), keys.size());
    // In the order of the rays that found them, neighbours in the list are neighbours in the scene.
    backend.sort_unique(slots.data(), keys.data(), chains);
  }

  const size_t count = scene.edges.count + chains;
  LitEdges lit{Buffer<LitEdge>(backend, count), Buffer<uint64_t>(backend, count)};
  const EdgeScoutPass<true> replay{.walls = walls,
                                   .scene = scene,
                                   .source = on_device.data(),
                                   .lattice = scout.lattice,
                                   .keys = keys.data(),
                                   .slots = slots.data(),
                                   .lit_edges = lit.list.data() + scene.edges.count};
  world.run(MapPass{replay}, {chains});
  world.run(MapPass{EdgeWeightPass{walls, scene, surface, on_device.data(), lit.list.data(), lit.weight_sums.data()}},
            {count});
  backend.accumulate(lit.weight_sums.data(), count);
  if (lit.weight_sums.at(count - 1) == 0) return {};
  source.lit_edges = lit.list.data();
  source.lit_edge_sums = lit.weight_sums.data();
  source.lit_edge_count = static_cast<uint32_t>(count);
  return lit;
}

}  // namespace rfsim
