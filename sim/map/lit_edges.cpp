#include "sim/map/lit_edges.hpp"

#include <algorithm>

#include "sim/map/kernel/passes.hpp"

namespace rfsim {

namespace {

/// The lit edges then take about 300 MB.
constexpr uint64_t kMostChains = uint64_t{1} << 22;

/// Sends out parties of scouts, each of which strays from the findings of those before it.
void send_scouts(World& world, Launcher& launcher, uint64_t rays, uint32_t key, EdgeScoutPass<false>& scout,
                 Buffer<uint64_t>& keys, Buffer<uint64_t>& proposals) {
  constexpr uint64_t kRaysPerScout = 20, kUsualParties = 6, kFewestScouts = 4096, kMostSlots = uint64_t{1} << 23;
  Processor& backend = world.backend();
  const uint64_t scouts = std::max(rays / kRaysPerScout, kFewestScouts);
  const auto each =
      static_cast<uint32_t>(std::clamp(scouts / kUsualParties, kFewestScouts, kMostSlots / scout.slots_per_ray()));
  const uint64_t parties = scouts / each, slots = uint64_t{each + kRayGranule} * scout.slots_per_ray();
  keys = {backend, std::min(slots * (parties - 1), kMostChains) + slots};
  proposals = {backend, keys.size()};
  scout.keys = keys.data();
  scout.proposals = proposals.data();
  for (uint32_t party = 0; party < parties && scout.known <= kMostChains; ++party) {
    const uint32_t known = scout.known;
    scout.strays = known == 0 ? 0 : each - each / 5;
    scout.even = sphere_lattice(each - scout.strays, subkey(key, party));
    const size_t added = size_t{scout.scouts()} * scout.slots_per_ray();
    backend.fill(scout.keys + known, 0xFF, added * sizeof(uint64_t));
    launcher.run_interruptibly(MapPass{scout}, scout.scouts(), 1);
    scout.known = static_cast<uint32_t>(backend.sort_unique(scout.keys, scout.proposals, known + added));
    // Neighbours in the list are then neighbours in the scene.
    scout.known = static_cast<uint32_t>(backend.sort_unique(scout.proposals, scout.keys, scout.known));
    if (scout.known == known) break;
  }
}

}  // namespace

LitEdges find_lit_edges(World& world, Launcher& launcher, uint64_t rays, Source& source) {
  const EdgeScene scene{world.edges(), world.exact().surface_of};
  if (scene.edges.count == 0) return {};
  Processor& backend = world.backend();
  const Phase phase(backend, "find lit edges");
  const Buffer<Source> on_device(backend, &source, 1);
  const Walls& walls = launcher.batch().walls;

  EdgeScoutPass<false> scout{walls, scene, on_device.data(), sphere_curve()};
  Buffer<uint64_t> keys, proposals;
  if (walls.max_depth > 1 && (walls.reflection || walls.transmission))
    send_scouts(world, launcher, rays, scramble(~source.site.key), scout, keys, proposals);

  const size_t count = scene.edges.count + scout.known;
  LitEdges lit{Buffer<LitEdge>(backend, count), Buffer<uint64_t>(backend, count), scout.known > kMostChains};
  const EdgeScoutPass<true> replay{.walls = walls,
                                   .scene = scene,
                                   .source = on_device.data(),
                                   .curve = scout.curve,
                                   .keys = keys.data(),
                                   .proposals = proposals.data(),
                                   .lit_edges = lit.list.data() + scene.edges.count};
  launcher.run_interruptibly(MapPass{replay}, scout.known, 1);
  const EdgeWeightPass weigh{
      walls, scene, launcher.batch().surface, on_device.data(), lit.list.data(), lit.weight_sums.data()};
  launcher.run_interruptibly(MapPass{weigh}, count, 4);
  backend.accumulate(lit.weight_sums.data(), count);
  if (lit.weight_sums.at(count - 1) == 0) return {};
  source.lit_edges = lit.list.data();
  source.lit_edge_sums = lit.weight_sums.data();
  source.lit_edge_count = static_cast<uint32_t>(count);
  return lit;
}

}  // namespace rfsim
