#include "sim/map/sources.hpp"

#include <algorithm>

#include "sim/map/aim.hpp"
#include "sim/map/kernel/passes.hpp"

namespace rfsim {

const SourceMaker::Band& SourceMaker::band(double frequency_hz) {
  if (!bands_.contains(frequency_hz)) {
    bands_[frequency_hz] = {uploads_.copy(make_slabs<float>(scene_.materials, frequency_hz)),
                            world_.medium(scene_, frequency_hz, uploads_)};
  }
  return bands_[frequency_hz];
}

std::vector<float> SourceMaker::find_horizon(Vec3d position) {
  constexpr uint64_t kRaysPerTriangle = 64;
  const size_t triangles = world_.geometry().triangles.size();
  if (scene_.solver.rays < std::max<uint64_t>(kRaysPerTriangle * triangles, 1'000'000)) return {};
  Buffer<float> horizon(world_.backend(), kHorizonSectors);
  horizon.fill_bytes(0);
  world_.run(MapPass{HorizonPass{world_.exact(), position, 4 * world_.geometry().tolerance(), horizon.data()}},
             {triangles});
  return horizon.to_vector(kHorizonSectors);
}

Source SourceMaker::make(size_t transmitter) {
  const Transmitter& from = scene_.transmitters[transmitter];
  const Vec3d position = world_.to_local(from.position);
  const SolverSettings& solver = scene_.solver;
  Source source{};
  source.position = position.as<float>();
  source.wavelength_m = static_cast<float>(kSpeedOfLight / from.frequency_hz);
  source.antenna = antenna_model(from.antenna, uploads_.copy(antenna_table(from.antenna)));
  source.slabs = band(from.frequency_hz).slabs;
  source.medium = band(from.frequency_hz).medium;
  source.aim =
      uploads_.copy(solver.sampling != Sampling::uniform ? aim_at_map(position, surface_.bounds()) : uniform_aim());
  source.horizon = uploads_.copy(find_horizon(position));
  source.key = static_cast<uint32_t>(subkey64(scramble64(solver.seed), transmitter));
  source.indoors = world_.is_covered(position);
  source.over_roof = solver.over_roof && solver.max_depth > 0 && !source.indoors;
  return source;
}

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
    constexpr uint64_t kRaysPerScout = 128;
    constexpr uint64_t kMostSlots = uint64_t{1} << 24;
    const uint64_t scouts = std::clamp<uint64_t>(rays / kRaysPerScout, 4096, kMostSlots / scout.slots_per_ray());
    scout.lattice = sphere_lattice(static_cast<uint32_t>(scouts), scramble(source.key));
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
  const EdgeScoutPass<true> replay{
      walls, scene, on_device.data(), scout.lattice, keys.data(), slots.data(), lit.list.data() + scene.edges.count};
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
