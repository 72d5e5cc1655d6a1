#include "sim/map/lit_edges.hpp"

#include <algorithm>

#include "sim/map/kernel/passes.hpp"

namespace rfsim {

namespace {

/// The lit edges then take about 400 MB.
constexpr uint64_t kMostChains = uint64_t{1} << 22;
constexpr uint64_t kFewestScouts = 4096, kRaysPerRelayScout = 200, kMostRelayScouts = uint64_t{1} << 18;

EdgeScoutPass<true> replay_of(const EdgeScoutPass<false>& scout, LitEdge* lit_edges) {
  return {scout.walls, scout.scene, scout.source,    scout.curve, scout.even,      0,
          0,           scout.keys,  scout.proposals, lit_edges,   scout.from_edges};
}

/// Sends out parties of scouts, each of which strays from the findings of those before it.
void send_scouts(World& world, Launcher& launcher, uint64_t rays, uint32_t key, EdgeScoutPass<false>& scout,
                 Buffer<uint64_t>& keys, Buffer<uint64_t>& proposals) {
  constexpr uint64_t kRaysPerScout = 20, kUsualParties = 6, kMostSlots = uint64_t{1} << 23;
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

/// Adds the edges that the lit ones light to the end of the list, which has room for them. Returns their number.
uint32_t add_relayed(World& world, Launcher& launcher, EdgeScoutPass<false> scout, EdgeWeightPass weigh, uint32_t room,
                     const Source& source) {
  Processor& backend = world.backend();
  const Buffer<Source> on_device(backend, &source, 1);
  const size_t slots = size_t{scout.from_edges} * scout.slots_per_ray();
  Buffer<uint64_t> keys(backend, slots), proposals(backend, slots);
  keys.fill_bytes(0xFF);
  scout.source = on_device.data();
  scout.keys = keys.data();
  scout.proposals = proposals.data();
  launcher.run_interruptibly(MapPass{scout}, scout.scouts(), 1);
  const size_t distinct = std::min<size_t>(backend.sort_unique(scout.keys, scout.proposals, slots), room);
  if (distinct == 0) return 0;
  const size_t count = backend.sort_unique(scout.proposals, scout.keys, distinct);
  weigh.lit_edges += source.lit_edge_count;
  weigh.weights += source.lit_edge_count;
  weigh.lists_direct = false;
  launcher.run_interruptibly(MapPass{replay_of(scout, weigh.lit_edges)}, count, 1);
  launcher.run_interruptibly(MapPass{weigh}, count, 4);
  backend.accumulate(weigh.weights - 1, count + 1);
  return static_cast<uint32_t>(count);
}

}  // namespace

LitEdges find_lit_edges(World& world, Launcher& launcher, uint64_t rays, Source& source) {
  const EdgeScene scene{world.edges(), world.exact().surface_of};
  if (scene.edges.count == 0) return {};
  Processor& backend = world.backend();
  const Phase phase(backend, "find lit edges");
  const Buffer<Source> on_device(backend, &source, 1);
  const Walls& walls = launcher.batch().walls;
  const uint32_t key = scramble(~source.site.key);

  EdgeScoutPass<false> scout{walls, scene, on_device.data(), sphere_curve()};
  Buffer<uint64_t> keys, proposals;
  if (walls.max_depth > 1 && (walls.reflection || walls.transmission))
    send_scouts(world, launcher, rays, key, scout, keys, proposals);

  const size_t count = scene.edges.count + scout.known;
  const auto relay_scouts = static_cast<uint32_t>(
      walls.max_depth > 1 ? std::clamp(rays / kRaysPerRelayScout, kFewestScouts, kMostRelayScouts) : 0);
  const uint32_t room = 2 * relay_scouts;
  LitEdges lit{Buffer<LitEdge>(backend, count + room), Buffer<uint64_t>(backend, count + room),
               scout.known > kMostChains};
  launcher.run_interruptibly(MapPass{replay_of(scout, lit.list.data() + scene.edges.count)}, scout.known, 1);
  const EdgeWeightPass weigh{
      walls, scene, launcher.batch().surface, on_device.data(), lit.list.data(), lit.weight_sums.data()};
  launcher.run_interruptibly(MapPass{weigh}, count, 4);
  backend.accumulate(lit.weight_sums.data(), count);
  if (lit.weight_sums.at(count - 1) == 0) return {};
  source.lit_edges = lit.list.data();
  source.lit_edge_sums = lit.weight_sums.data();
  source.lit_edge_count = static_cast<uint32_t>(count);
  if (relay_scouts > 0) {
    const EdgeScoutPass<false> party{
        .walls = walls, .scene = scene, .curve = {}, .even = {0, 0, key}, .from_edges = relay_scouts};
    source.relayed_count = add_relayed(world, launcher, party, weigh, room, source);
    if (lit.weight_sums.at(count + source.relayed_count - 1) == lit.weight_sums.at(count - 1)) source.relayed_count = 0;
  }
  return lit;
}

}  // namespace rfsim
