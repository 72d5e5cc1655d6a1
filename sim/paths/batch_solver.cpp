#include "sim/paths/batch_solver.hpp"

#include <algorithm>
#include <numeric>

#include "base/stopwatch.hpp"
#include "sim/paths/neighbours.hpp"

namespace rfsim {

BatchSolver::BatchSolver(const PathSetup& setup, const Explorer& transmitter, PathEvaluator& evaluator,
                         uint32_t receiver_rays)
    : setup_(setup),
      backend_(setup.world().backend()),
      transmitter_(transmitter),
      evaluator_(evaluator),
      receivers_(setup, &transmitter),
      receiver_rays_(receiver_rays),
      candidates_(backend_),
      screened_(backend_),
      group_runs_(backend_),
      edge_runs_(backend_),
      lit_arrays_(backend_),
      paths_(backend_),
      vertices_(backend_) {}

void BatchSolver::solve(const Placement& source, std::vector<Target> targets, std::vector<LinkBuilder>& builders,
                        FoundBatch* kept) {
  const Phase phase(backend_, "solve paths");
  source_ = source;
  targets_ = std::move(targets);
  builders_ = &builders;
  kept_ = kept;
  bytes_ = explored_bytes_ = 0;
  downloads_.clear();
  upload_targets();
  find_specular(false);
  if (setup_.passes_over_roofs())
    run_and_collect<SolveOverRoofPass>(targets_.size(), 0, std::max<size_t>(kMaxRoofBends, kMostShadows));
  find_streets();
  if (setup_.diffracts()) find_direct_edges();
  const bool joins_edges = setup_.diffracts_twice();
  if (joins_edges || setup_.scatters() || setup_.mirrors_echoes()) explore_from_receivers();
  if (setup_.scatters()) find_scattered();
  if (transmitter_.longest_chain() > setup_.view().max_depth) find_specular(true);
  if (joins_edges) {
    if (setup_.scene().solver.reflection) find_mirrored_edges();
    find_joined_edges();
  }
  if (setup_.has_echoes()) find_echoes();
  for (const LinkBuilder& builder : builders) bytes_ += builder.bytes();
  for (const auto& [paths, vertices] : downloads_) bytes_ += paths.size_bytes() + vertices.size_bytes();
  if (kept == nullptr) return;
  for (size_t i = 0; i < targets_.size(); ++i) kept->targets[i].floor = targets_[i].floor;
  bytes_ += kept->list.paths.size() * sizeof(FoundPath) + kept->list.vertices.size() * sizeof(Interaction);
}

void BatchSolver::upload_targets() {
  for (size_t i = 0; i < targets_.size(); ++i)
    targets_[i].floor = diffraction_floor(setup_.scene().solver, (*builders_)[i].summed_power(), evaluator_, i);
  ensure_size(backend_, device_targets_, targets_.size());
  backend_.copy_in(device_targets_.data(), targets_.data(), targets_.size() * sizeof(Target));
}

SolveContext BatchSolver::start_lists(size_t paths, size_t vertices) {
  return {.scene = setup_.view(),
          .candidates = to_solve_,
          .targets = device_targets_.data(),
          .transmitter_chains = transmitter_.chains(),
          .receiver_chains = receivers_.chains(),
          .paths = paths_.start(paths),
          .vertices = vertices_.start(vertices),
          .source_in_building = source_.in_building};
}

template <class Pass>
void BatchSolver::run_and_collect(size_t count, size_t first, size_t points_each) {
  setup_.run(Pass{start_lists(count, count * points_each)}, count, first);
  collect();
}

void BatchSolver::collect() {
  const size_t found = paths_.size();
  if (found == 0) return;
  const Stopwatch clock;
  const Download<Interaction> vertices = vertices_.download(vertices_.size());
  if (kept_ != nullptr) {
    for (const FoundPath& path : paths_.download(found)) kept_->list.add(path, vertices);
  }
  download_ms_ += clock.elapsed_ms();
  evaluator_.propagate(paths_.data(), vertices_.data(), found);
  add_to_links(downloads_.emplace_back(evaluator_.apply_antennas(), vertices).first, vertices, backend_, *builders_);
}

template <class Pass, class Append>
void BatchSolver::solve_candidates(const Append& append) {
  // Too short a list costs a second search, so the guess follows the batches before. A GPU has memory to spare.
  const size_t ample = backend_.is_host() ? 0 : backend_.batch_memory() / 16 / sizeof(Candidate);
  size_t count =
      candidates_.refill(std::max(targets_.size() * candidates_each_, std::min(ample, targets_.size() << 16)), append);
  candidates_each_ = std::max(candidates_each_, count / targets_.size());
  bytes_ = std::max(bytes_, explored_bytes_ + count * sizeof(Candidate));
  to_solve_ = candidates_.data();
  if (std::is_same_v<Pass, SolveDiffractedPass>) {
    const SolveContext context = start_lists(0, 0);
    count = screened_.refill(count, [&](AppendList<Candidate> list) {
      setup_.run(ScreenDiffractedPass{context, list}, count);
    });
    to_solve_ = screened_.data();
  }
  const uint32_t depth = (std::is_same_v<Pass, SolveSpecularPass>
                              ? std::max(transmitter_.longest_chain(), setup_.view().walls_are_free ? kMaxDepth : 0)
                              : setup_.view().max_depth) +
                         (setup_.view().bodies.has_rounds ? kMostShadows : 0);
  // Any candidate may turn out to be a path.
  const size_t step =
      std::clamp<size_t>(backend_.batch_memory() / 4 / (sizeof(FoundPath) + depth * sizeof(Interaction)), 1, 1 << 20);
  for (size_t first = 0; first < count; first += step)
    run_and_collect<Pass>(std::min(step, count - first), first, depth);
}

void BatchSolver::find_specular(bool deep) {
  if (deep) upload_targets();
  std::vector<Box<double>> boxes(targets_.size());
  for (size_t i = 0; i < boxes.size(); ++i) boxes[i].add(targets_[i].position);
  Uploads uploads(backend_);
  FrustumCandidatesPass pass{
      transmitter_.chains(),   HostBoxRuns(boxes).upload(uploads),      static_cast<uint32_t>(boxes.size()),
      setup_.view().max_depth, deep ? device_targets_.data() : nullptr, {}};
  solve_candidates<SolveSpecularPass>([&](AppendList<Candidate> list) {
    pass.candidates = list;
    setup_.run(pass, transmitter_.chain_count());
  });
}

void BatchSolver::find_direct_edges() {
  upload_targets();
  const DirectPairs pairs = transmitter_.direct_pairs(device_targets_.data(), targets_.size());
  solve_candidates<SolveDiffractedPass>([&](AppendList<Candidate> list) {
    setup_.run(DirectEdgeCandidatesPass{setup_.view(), pairs, list}, pairs.count());
  });
}

void BatchSolver::explore_from_receivers() {
  std::vector<Vec3d> positions;
  positions.reserve(targets_.size());
  std::vector<uint8_t> in_building;
  for (const Target& target : targets_) {
    positions.push_back(target.position);
    in_building.push_back(target.in_building ? 1 : 0);
  }
  rays_ += receivers_.run(positions, in_building, receiver_rays_, {}) * positions.size();
  explored_bytes_ = receivers_.bytes();
}

void BatchSolver::find_mirrored_edges() {
  const DirectEdges lit = transmitter_.direct_edges();
  if (lit.sightings == nullptr) return;
  upload_targets();
  const MirroredEdges search{setup_.view(), lit, receivers_.chains()};
  constexpr uint32_t kEdgesPerItem = BoxRuns::kFanOut * BoxRuns::kFanOut * BoxRuns::kFanOut, kRunsPerChain = 16;
  const uint64_t items_per_chain = (lit.count + kEdgesPerItem - 1) / kEdgesPerItem;
  const auto step = static_cast<uint32_t>(
      std::clamp<size_t>(backend_.batch_memory() / 8 / (kRunsPerChain * sizeof(ChainAndRun)), 1, 1 << 21));
  solve_candidates<SolveDiffractedPass>([&](AppendList<Candidate> list) {
    for (uint32_t first = 0; first < receivers_.chain_count(); first += step) {
      const uint32_t chains = std::min(step, receivers_.chain_count() - first);
      const size_t groups = group_runs_.refill(size_t{chains} * kRunsPerChain, [&](AppendList<ChainAndRun> runs) {
        setup_.run(MirroredRunsPass{search, nullptr, first, chains, runs}, items_per_chain * chains);
      });
      const size_t edges = edge_runs_.refill(3 * groups, [&](AppendList<ChainAndRun> runs) {
        setup_.run(MirroredRunsPass{search, group_runs_.data(), first, chains, runs}, groups);
      });
      setup_.run(MirroredEdgeCandidatesPass{search, edge_runs_.data(), device_targets_.data(), list}, edges);
    }
  });
}

void BatchSolver::find_joined_edges() {
  upload_targets();
  const SightingIndex seen = receivers_.sightings();
  solve_candidates<SolveDiffractedPass>([&](AppendList<Candidate> list) {
    setup_.run(JoinEdgesPass{setup_.view(), transmitter_.sightings(), seen.sightings, device_targets_.data(), list},
               seen.count);
  });
}

void BatchSolver::list_lit_bodies() {
  if (!setup_.has_echoes()) return;
  const BodyView bodies = setup_.world().host_bodies(setup_.scene());
  std::vector<Box<double>> boxes(bodies.count);
  for (uint32_t i = 0; i < bodies.count; ++i) {
    const Body& body = bodies.bodies[i];
    for (const Vec3d side : {Vec3d{1, 1, 1}, {1, 1, -1}, {1, -1, 1}, {-1, 1, 1}}) {
      const Vec3d corner = body.from_own({side.x * body.half.x, side.y * body.half.y, side.z * body.half.z});
      boxes[i].add(body.center + corner);
      boxes[i].add(body.center - corner);
    }
  }
  lit_arrays_ = Uploads(backend_);
  lit_bodies_.boxes = HostBoxRuns(boxes).upload(lit_arrays_);
  const size_t count = candidates_.refill(64 * boxes.size(), [&](AppendList<Candidate> list) {
    setup_.run(FrustumCandidatesPass{transmitter_.chains(), lit_bodies_.boxes, bodies.count, kMostMirrorsOfEcho,
                                     nullptr, list},
               transmitter_.chain_count());
  });
  std::vector<std::array<uint32_t, 3>> ways;  // A body, a mirror and a chain.
  for (const Candidate& lit : candidates_.download(count)) {
    const Body& body = bodies.bodies[lit.target];
    if (body.face != kNone && bodies.acts(body)) ways.push_back({lit.target, lit.feature, lit.transmitter_chain});
  }
  std::ranges::sort(ways);
  std::vector<uint32_t> first_chain(bodies.count + 1), chains;
  std::vector<uint64_t> mirrors;
  for (const auto& [body, mirror, chain] : ways) {
    ++first_chain[body + 1];
    mirrors.push_back(mirror);
    chains.push_back(chain);
  }
  std::partial_sum(first_chain.begin(), first_chain.end(), first_chain.begin());
  lit_bodies_.first_chain = lit_arrays_.copy(first_chain);
  lit_bodies_.chains = lit_arrays_.copy(chains);
  lit_bodies_.mirrors = lit_arrays_.copy(mirrors);
}

void BatchSolver::find_echoes() {
  upload_targets();
  const auto count = static_cast<uint32_t>(targets_.size());
  solve_candidates<SolveEchoPass>([&](AppendList<Candidate> list) {
    const EchoCandidatesPass pass{start_lists(0, 0), lit_bodies_, count, list};
    setup_.run(pass, pass.straight_items() + (setup_.mirrors_echoes() ? receivers_.chain_count() - count : 0));
  });
}

void BatchSolver::find_streets() {
  const StreetMechanisms& streets = setup_.view().streets;
  if (!(streets.over_roofs() || streets.scatters_twice || streets.furniture_scatters)) return;
  const bool has_facade_draws = streets.scatters || streets.scatters_twice || streets.enters;
  const uint32_t roof_draws = std::max(has_facade_draws ? receiver_rays_ / SolveStreetsPass::kDrawsPerRoof : 0, 16U);
  const uint32_t draws = roof_draws * SolveStreetsPass::kDrawsPerRoof;
  const size_t scatterers = streets.canopy_scatters || streets.furniture_scatters ? SolveStreetsPass::kSlots : 0;
  const size_t most_paths = size_t{draws} + roof_draws + 1 + scatterers;
  const size_t most_vertices =
      size_t{2} * draws + (size_t{roof_draws} + 1) * (kMaxRoofBends + 1) + scatterers * kMaxDepth;
  const size_t step = std::max<size_t>(backend_.batch_memory() / 4 / (most_paths * sizeof(FoundPath)), 1);
  const auto key = static_cast<uint32_t>(subkey64(setup_.scene().solver.seed, 1));
  for (size_t first = 0; first < targets_.size(); first += step) {
    const size_t count = std::min(step, targets_.size() - first);
    const SolveContext context = start_lists(count * most_paths, count * most_vertices);
    setup_.run(SolveStreetsPass{context, draws, key, source_.covered}, count * draws, first * draws);
    collect();
  }
}

void BatchSolver::find_scattered() {
  Buffer<WideSum> guesses(backend_, targets_.size());
  guesses.fill_bytes(0);
  const SightingIndex seen = receivers_.sightings();
  const DirectPairs pairs = transmitter_.direct_pairs(device_targets_.data(), targets_.size());
  const auto key = static_cast<uint32_t>(scramble64(setup_.scene().solver.seed));
  const auto rays = static_cast<float>(receiver_rays_);
  const auto sample = [&](const PatchSampler& sampler) {
    setup_.run(JoinPatchesPass{sampler, transmitter_.sightings(), seen.sightings, setup_.view().max_depth}, seen.count);
    setup_.run(MissedPatchesPass{sampler, setup_.view(), pairs, receivers_.discoveries(), 4 * kPi<float> / rays},
               pairs.count());
  };
  sample({key, guesses.data(), 0, {}});
  solve_candidates<SolveScatteredPass>([&](AppendList<Candidate> list) {
    sample({key, guesses.data(), rays / 2, list});
  });
}

}  // namespace rfsim
