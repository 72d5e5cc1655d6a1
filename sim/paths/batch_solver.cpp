#include "sim/paths/batch_solver.hpp"

#include <algorithm>
#include <numeric>

#include "base/stopwatch.hpp"
#include "geometry/parallel.hpp"
#include "sim/paths/neighbours.hpp"

namespace rfsim {

BatchSolver::BatchSolver(const PathSetup& setup, const Explorer& transmitter)
    : setup_(setup),
      backend_(setup.world().backend()),
      transmitter_(transmitter),
      receivers_(setup, &transmitter),
      receiver_rays_(setup.scene().solver.receiver_rays.value_or(
          std::clamp<uint64_t>(setup.scene().solver.rays / 1000, 4096, 65536))),
      candidates_(backend_),
      paths_(backend_),
      interactions_(backend_) {}

void BatchSolver::solve(std::vector<Target> targets, std::vector<LinkBuilder>& builders) {
  const Phase phase(backend_, "solve paths");
  targets_ = std::move(targets);
  builders_ = &builders;
  bytes_ = 0;
  upload_targets();
  find_specular();
  if (setup_.passes_over_roofs()) run_and_collect<SolveOverRoofPass>(targets_.size(), 0, kMaxKnifeEdges);
  if (setup_.diffracts()) find_direct_edges();
  const bool joins_edges = setup_.diffracts() && setup_.scene().solver.reflection && setup_.view().max_depth > 1;
  if (joins_edges || setup_.scatters()) explore_from_receivers();
  if (setup_.scatters()) find_scattered();
  if (joins_edges) {
    find_mirrored_edges();
    find_joined_edges();
  }
  for (const LinkBuilder& builder : builders) bytes_ += builder.bytes();
}

void BatchSolver::upload_targets() {
  backend_.with_threads([&] {
    parallel_each(
        targets_.size(), [&](size_t i) { targets_[i].floor = (*builders_)[i].floor(); }, 256);
  });
  ensure_size(backend_, device_targets_, targets_.size());
  backend_.copy_in(device_targets_.data(), targets_.data(), targets_.size() * sizeof(Target));
}

template <class Pass>
void BatchSolver::run_and_collect(size_t count, size_t first, size_t points_each) {
  const SolveContext context{setup_.view(),
                             candidates_.data(),
                             device_targets_.data(),
                             transmitter_.chains(),
                             receivers_.chains(),
                             paths_.start(count),
                             interactions_.start(count * points_each)};
  setup_.run(Pass{context}, count, first);
  backend_.wait();
  const Stopwatch clock;
  const std::vector<FoundPath> paths = paths_.to_vector();
  const std::vector<Interaction> interactions = interactions_.to_vector();
  download_ms_ += clock.elapsed_ms();

  std::vector<uint32_t> ends(targets_.size() + 1), by_target(paths.size());
  for (const FoundPath& path : paths) ++ends[path.target + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  for (uint32_t i = 0; i < paths.size(); ++i) by_target[ends[paths[i].target]++] = i;
  const auto add_to_link = [&](size_t target) {
    for (uint32_t i = target == 0 ? 0 : ends[target - 1]; i < ends[target]; ++i)
      (*builders_)[target].add(paths[by_target[i]], interactions.data());
  };
  backend_.with_threads([&] { parallel_each(targets_.size(), add_to_link, 8); });
}

template <class Pass, class Append>
void BatchSolver::solve_candidates(const Append& append) {
  // Too short a list costs a second search, so the guess follows the batches before.
  const size_t count = candidates_.refill(targets_.size() * candidates_each_, append);
  candidates_each_ = std::max(candidates_each_, count / targets_.size());
  bytes_ += count * sizeof(Candidate);
  const uint32_t depth = setup_.view().max_depth;
  const size_t step =
      std::clamp<size_t>(backend_.batch_memory() / 4 / (sizeof(FoundPath) + depth * sizeof(Interaction)), 1, 1 << 20);
  for (size_t first = 0; first < count; first += step)
    run_and_collect<Pass>(std::min(step, count - first), first, depth);
}

void BatchSolver::find_specular() {
  std::vector<Box<double>> boxes(targets_.size());
  for (size_t i = 0; i < boxes.size(); ++i) boxes[i].add(targets_[i].position);
  Uploads uploads(backend_);
  FrustumCandidatesPass pass{
      transmitter_.chains(), upload_box_runs(boxes, uploads), static_cast<uint32_t>(boxes.size()), {}};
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
  for (const Target& target : targets_) positions.push_back(target.position);
  rays_ += receivers_.run(positions, receiver_rays_, {}) * positions.size();
  bytes_ += receivers_.bytes();
}

void BatchSolver::find_mirrored_edges() {
  const DirectEdges& lit = transmitter_.direct_edges();
  if (lit.sightings == nullptr) return;
  upload_targets();
  solve_candidates<SolveDiffractedPass>([&](AppendList<Candidate> list) {
    setup_.run(MirroredEdgeCandidatesPass{setup_.view(), lit, receivers_.chains(), device_targets_.data(), list},
               receivers_.chain_count());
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
