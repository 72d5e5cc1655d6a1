#include "sim/map/round_tracer.hpp"

#include <algorithm>

#include "rfsim/simulator.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/physics/buildings.hpp"
#include "sim/physics/scattering.hpp"

namespace rfsim {
namespace {

bool has_diffuse_rays(const Scene& scene) {
  return scene.solver.scattering &&
         std::any_of(scene.materials.begin(), scene.materials.end(),
                     [&](const Material& material) { return is_rough(material, scene.buildings); });
}

}  // namespace

std::vector<RayKind> SourceGroup::kinds() const {
  const auto has_edges = [](const Source& source) { return source.lit_edge_count > 0; };
  if (std::none_of(sources.begin(), sources.end(), has_edges)) return {kSourceRays};
  return {kSourceRays, kEdgeRays};
}

bool needs_rays(const Scene& scene, const PreparedGeometry& geometry) {
  const SolverSettings& solver = scene.solver;
  return !geometry.triangles.empty() && solver.max_depth > 0 &&
         (solver.reflection || solver.transmission || solver.diffraction || has_diffuse_rays(scene));
}

bool needs_general_rays(const Scene& scene, RayKind kind) {
  const Atmosphere& air = scene.atmosphere;
  const bool lossy_air = air.gas || air.rain_mm_h > 0 || air.clutter_db_per_m > 0;
  return scene.terrain || scene.vegetation.mesh || lossy_air || scene.map_delay_spread || has_diffuse_rays(scene) ||
         has_facades(scene) || (kind == kSourceRays && scene.solver.walls_are_free() && scene.solver.transmission);
}

bool gathers_scattering(const Scene& scene) {
  return has_diffuse_rays(scene) && scene.solver.max_depth > 0 && (has_facades(scene) || has_terrain_material(scene));
}

Walls walls_for_map(const Scene& scene, World& world, Uploads& uploads) {
  Walls walls = world.walls(scene.solver);
  if (has_diffuse_rays(scene)) walls.lobes = uploads.copy(make_lobes(scene.materials));
  return walls;
}

RoundTracer::RoundTracer(const Scene& scene, World& world, const MapSurface& surface, const uint8_t* indoor,
                         const SolveControl& control)
    : scene_(scene), world_(world), control_(control), indoor_(indoor), plan_(scene), uploads_(world.backend()) {
  batch_.walls = walls_for_map(scene, world, uploads_);
  batch_.surface = surface;
  batch_.bundle_bits = plan_.bundle_bits;
  batch_.delays = scene.map_delay_spread;
  batch_.gathers = gathers_scattering(scene);
  if (control.team != nullptr) {
    batch_.worker = control.team->rank();
    batch_.workers = control.team->size();
  }

  // The workers of a team must form the same batches, whatever memory each has.
  constexpr size_t kTeamBatchBytes = size_t{256} << 20;
  const size_t bytes = batch_.workers > 1 ? kTeamBatchBytes : world.backend().batch_memory();
  const size_t by_memory = bytes / (plan_.sums_per_round * sizeof(uint64_t));
  const size_t by_numbering = (size_t{1} << 30) / (plan_.rays_in(0) / kRayGranule + 1);
  const size_t most = std::min({by_memory, by_numbering, scene.transmitters.size() * plan_.rounds});
  rounds_at_once_ = std::max<size_t>(most / plan_.bundle(), 1) * plan_.bundle();
}

size_t RoundTracer::group_size() const {
  if (scene_.solver.target_error_db) return 1;
  // Each source's lit edges and guides take memory in proportion to its rays.
  constexpr uint64_t kMostRays = 200'000'000;
  const size_t most = kMostRays / std::max<uint64_t>(plan_.rays, scene_.solver.diffraction ? 1'000'000 : 50'000);
  return std::max<size_t>(std::min(rounds_at_once_ / plan_.rounds, most), 1);
}

std::vector<Round> RoundTracer::make_rounds(const SourceGroup& group, uint32_t count,
                                            const std::function<Lattice(size_t, uint32_t)>& lattice_of) {
  if (sums_.size() == 0) {
    sums_ = Buffer<uint64_t>(world_.backend(), rounds_at_once_ * plan_.sums_per_round);
    sums_.fill_bytes(0);
  }
  std::vector<Round> rounds;
  for (size_t source = 0; source < group.sources.size(); ++source) {
    for (uint32_t round = 0; round < count; ++round) {
      const size_t member = rounds.size() % plan_.bundle();
      uint64_t* bins = sums_.data() + (rounds.size() - member) * plan_.sums_per_round + member;
      rounds.push_back({lattice_of(source, round),
                        group.on_device.data() + source,
                        group.sources[source].site.slabs,
                        ExactSums{bins, batch_.surface.cells(), plan_.bundle_bits},
                        {}});
    }
  }
  return rounds;
}

MapPass RoundTracer::ray_pass(RayKind kind, const RoundBatch& batch) const {
  const bool general = needs_general_rays(scene_, kind);
  if (kind == kSourceRays) return general ? MapPass{SourceRayPass<true>{batch}} : MapPass{SourceRayPass<false>{batch}};
  const EdgeScene edges{world_.edges(), world_.exact().surface_of};
  return general ? MapPass{EdgeRayPass<true>{batch, edges, indoor_}}
                 : MapPass{EdgeRayPass<false>{batch, edges, indoor_}};
}

std::vector<Round> RoundTracer::trial_rounds(const SourceGroup& group, RayKind kind, uint32_t trial) {
  return make_rounds(group, plan_.bundle(), [&](size_t source, uint32_t round) {
    return plan_.trial_lattice(group.sources[source], kind, trial * plan_.bundle() + round);
  });
}

/// Every worker of a team runs the whole trial.
void RoundTracer::run_trial(RayKind kind, const Buffer<Round>& rounds) {
  RoundBatch batch = batch_;
  batch.worker = 0;
  batch.workers = 1;
  batch.delays = false;
  batch.set_rounds(rounds.data(), rounds.size(), plan_.of[kind].trial_rays);
  run_interruptibly(ray_pass(kind, batch), batch.items());
}

void RoundTracer::run_interruptibly(const MapPass& pass, uint64_t items, uint32_t rays_per_item) {
  const Processor& backend = world_.backend();
  if (!backend.is_host() || !control_.progress) return world_.run(pass, {items});
  const uint64_t step = std::max<uint64_t>(backend.rays_per_launch() / rays_per_item / kRayGranule, 1) * kRayGranule;
  for (uint64_t first = 0; first < items; first += step) {
    world_.run(pass, {std::min(step, items - first), first});
    control_.progress(share_done_);
  }
}

void RoundTracer::learn_guides(SourceGroup& group, const Buffer<DirectGain>& direct) {
  if (!plan_.of[group.kinds().back()].guided) return;
  Processor& backend = world_.backend();
  const Phase phase(backend, "trial rays");
  const Buffer<TrialCell> trial_cells(backend, direct.size());
  world_.run(
      MapPass{TrialStartPass{group.on_device.data(), batch_.surface, direct.data(), indoor_, trial_cells.data()}},
      {trial_cells.size()});
  for (const RayKind kind : group.kinds()) {
    const Buffer<Round> rounds(backend, trial_rounds(group, kind, 0));
    run_trial(kind, rounds);
    world_.run(MapPass{TrialSumPass{rounds.data(), plan_.bundle(), batch_.surface.cells(), trial_cells.data()}},
               {trial_cells.size()});
  }
  for (const RayKind kind : group.kinds()) {
    if (plan_.of[kind].guided) group.knots[kind] = learn_guide(group, kind, trial_cells);
  }
}

Buffer<uint32_t> RoundTracer::learn_guide(const SourceGroup& group, RayKind kind,
                                          const Buffer<TrialCell>& trial_cells) {
  Processor& backend = world_.backend();
  const LatticePlan& plan = plan_.of[kind];
  Buffer<uint64_t> worth(backend, group.sources.size() * plan.tiles());
  worth.fill_bytes(0);
  std::vector<Round> rounds = trial_rounds(group, kind, 1);
  for (size_t i = 0; i < rounds.size(); ++i) {
    const size_t source = i / plan_.bundle();
    rounds[i].tally = {trial_cells.data() + source * batch_.surface.cells(), worth.data() + source * plan.tiles(),
                       plan.tiles(), static_cast<float>(plan.trial_rays * plan_.bundle())};
  }
  run_trial(kind, {backend, rounds});

  const Buffer<uint64_t> weights(backend, worth.size());
  world_.run(MapPass{TileWeightPass{plan.bands, plan.columns, worth.data(), weights.data()}}, {weights.size()});
  backend.accumulate(weights.data(), weights.size());
  Buffer<uint32_t> knots(backend, group.sources.size() * plan.knots());
  world_.run(MapPass{KnotPass{plan.tiles(), plan.knot_bits, weights.data(), knots.data()}}, {knots.size()});
  return knots;
}

void RoundTracer::trace(SourceGroup& group, uint32_t end) {
  const size_t most = rounds_at_once_ / group.sources.size() / plan_.bundle() * plan_.bundle();
  while (group.rounds_done < end) {
    const auto count = static_cast<uint32_t>(std::min<size_t>(most, end - group.rounds_done));
    for (const RayKind kind : group.kinds()) trace_batch(group, kind, count);
    group.rounds_done += count;
  }
}

void RoundTracer::trace_batch(SourceGroup& group, RayKind kind, uint32_t count) {
  const auto lattice_of = [&](size_t source, uint32_t round) {
    const uint32_t* knots =
        plan_.of[kind].guided ? group.knots[kind].data() + source * plan_.of[kind].knots() : nullptr;
    return plan_.lattice(group.sources[source], kind, group.rounds_done + round, knots);
  };
  const Buffer<Round> rounds(world_.backend(), make_rounds(group, count, lattice_of));
  RoundBatch batch = batch_;
  batch.set_rounds(rounds.data(), rounds.size(), plan_.of[kind].most_rays);

  // Every worker has done all that came before; only the rays are shared.
  if (batch.workers > 1) work_ += world_.backend().take_work();
  launch_rays(group, kind, batch, count);
  if (batch.workers > 1) sum_over_team(rounds.size() * plan_.sums_per_round);

  const uint32_t cells = batch_.surface.cells();
  const Phase phase(world_.backend(), "fold rounds");
  const FoldPass fold{.rounds = rounds.data(),
                      .rounds_per_source = count,
                      .rounds_before = group.rounds_done,
                      .cells = cells,
                      .statistics = kind == kSourceRays ? group.statistics.data() : nullptr,
                      .slices = group.slices.data(),
                      .delays = group.delays[kind].data()};
  world_.run(MapPass{fold}, {group.sources.size() * cells});
}

void RoundTracer::launch_rays(const SourceGroup& group, RayKind kind, const RoundBatch& batch, uint32_t count) {
  Processor& backend = world_.backend();
  const bool from_edges = kind == kEdgeRays;
  const Phase phase(backend, from_edges ? "rays from edges" : "rays from transmitters");
  const MapPass pass = ray_pass(kind, batch);
  const uint64_t items = batch.items();
  // A ray from an edge costs about four from a transmitter.
  const uint64_t wanted =
      scene_.launch.batch > 0 ? scene_.launch.batch : backend.rays_per_launch() / (from_edges ? 4 : 1);
  const uint64_t step = (wanted + kRayGranule - 1) / kRayGranule * kRayGranule;
  const double edge_share = scene_.solver.diffraction ? 0.5 : 0;
  for (uint64_t first = 0; first < items; first += step) {
    const uint64_t size = std::min(step, items - first);
    world_.run(pass, {.count = size, .first = first, .is_ray_kernel = true, .overrides = scene_.launch});
    if (!control_.progress) continue;
    backend.wait();
    const double launched = static_cast<double>(first + size) / static_cast<double>(items);
    const double batch_done = from_edges ? 1 - edge_share * (1 - launched) : (1 - edge_share) * launched;
    const double group_done = (group.rounds_done + batch_done * count) / plan_.rounds;
    share_done_ = (static_cast<double>(group.sources_before) + group_done * static_cast<double>(group.sources.size())) /
                  static_cast<double>(group.sources_in_all);
    control_.progress(share_done_);
  }
}

void RoundTracer::sum_over_team(size_t numbers) {
  Processor& backend = world_.backend();
  Work shared = backend.take_work();
  control_.team->sum(&shared.segments, 1);
  shared.ray_segments = shared.segments;
  work_ += shared;
  if (backend.is_host()) {
    control_.team->sum(sums_.data(), numbers);
    return;
  }
  std::vector<uint64_t> host = sums_.to_vector(numbers);
  control_.team->sum(host.data(), numbers);
  backend.copy_in(sums_.data(), host.data(), numbers * sizeof(uint64_t));
}

}  // namespace rfsim
