#include "sim/paths/solver.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "geometry/parallel.hpp"
#include "sim/device/placement.hpp"
#include "sim/paths/batch_solver.hpp"
#include "sim/paths/link_table.hpp"
#include "sim/paths/neighbours.hpp"
#include "sim/physics/material.hpp"

namespace rfsim {
namespace {

/// Names the first of some receivers, and counts the others.
Warning about_receivers(const char* kind, const Scene& scene, const std::vector<uint32_t>& indices,
                        const std::string& problem) {
  const Receiver& first = scene.receivers[*std::min_element(indices.begin(), indices.end())];
  const std::string others = indices.size() > 1 ? fmt::format(" (and {} more)", indices.size() - 1) : "";
  return {kind, first.where, fmt::format("receiver '{}'{} {}", first.name, others, problem)};
}

class PathSolver {
 public:
  PathSolver(const Plan& plan, World& world, const SolveControl& control, Results& results)
      : scene_(plan.scene),
        plan_(plan.paths),
        world_(world),
        control_(control),
        results_(results),
        setup_(scene_, world),
        explorer_(setup_),
        evaluator_(world),
        batches_(setup_, explorer_, evaluator_, plan_.receiver_rays) {
    place_receivers();
  }

  [[nodiscard]] const std::vector<Placement>& placements() const { return placements_; }
  [[nodiscard]] Work work() const { return Work(explorer_.work()) += batches_.work(); }

  /// Gives each batch to the table once it is evaluated, or else to `keep` as it was found.
  void solve(LinkTable* table, const FoundSink& keep) {
    table_ = table;
    keep_ = keep;
    for (uint32_t i = 0; i < scene_.transmitters.size(); ++i) solve_transmitter(i);
    results_.rays += batches_.rays();
    results_.timing_ms.download += batches_.download_ms() + evaluator_.download_ms();
  }

 private:
  void place_receivers() {
    const BvhView bvh = world_.host_bvh().view();
    placements_.resize(scene_.receivers.size());
    const auto place = [&](size_t i) {
      placements_[i] = place_device(scene_.receivers[i], world_.geometry(), bvh, world_.host_facades(any_slabs_));
    };
    world_.backend().with_threads([&] { parallel_each(placements_.size(), place, 8); });
    std::vector<Vec3d> positions;
    positions.reserve(placements_.size());
    for (const Placement& each : placements_) positions.push_back(each.position);
    order_ = spatial_order(positions);
    std::vector<uint32_t> moved;
    for (uint32_t i = 0; i < placements_.size(); ++i) {
      if (placements_[i].on_surface) moved.push_back(i);
    }
    if (moved.empty()) return;
    results_.warnings.add(about_receivers(
        "device_on_surface", scene_, moved,
        "lies on a surface, and is taken to be 1 mm off it, on the side with open sky if there is one"));
  }

  [[nodiscard]] bool coincides(uint32_t transmitter, uint32_t receiver) const {
    return length(scene_.receivers[receiver].position - scene_.transmitters[transmitter].position) < kSamePlaceM;
  }

  void warn_of_coincidence(uint32_t index) {
    std::vector<uint32_t> coincident;
    std::ranges::copy_if(order_, std::back_inserter(coincident),
                         [&](uint32_t receiver) { return coincides(index, receiver); });
    if (coincident.empty() || !scene_.solver.direct) return;
    results_.warnings.add(about_receivers(
        "devices_coincide", scene_, coincident,
        fmt::format("is at the same position as transmitter '{}', so that link has echoes and no direct path; "
                    "'solver: {{direct: false}}' says that this is meant",
                    scene_.transmitters[index].name)));
  }

  void solve_transmitter(uint32_t index) {
    const Transmitter& transmitter = scene_.transmitters[index];
    const Placement source =
        place_device(transmitter, world_.geometry(), world_.host_bvh().view(), world_.host_facades(any_slabs_));
    const std::vector<uint32_t>& receivers = order_;
    warn_of_coincidence(index);
    const bool explores_from_receivers = setup_.diffracts() || setup_.scatters() || setup_.mirrors_echoes();
    const auto rays = static_cast<double>(plan_.rays);
    // For the progress bar alone: a receiver costs about this many of the transmitter's rays.
    const double rays_per_receiver = explores_from_receivers ? 2e4 : 1e3;
    const double exploring_share = rays / (rays + rays_per_receiver * static_cast<double>(receivers.size()));
    const auto report = [&](double done) {
      if (control_.progress) control_.progress((index + done) / static_cast<double>(scene_.transmitters.size()));
    };

    setup_.tune(transmitter.frequency_hz);
    evaluator_.set_media(scene_, transmitter);
    evaluator_.set_transmitter(transmitter, source.position);
    const uint64_t launched = explorer_.run({source.position}, {source.in_building}, plan_.rays,
                                            [&](double done) { report(done * exploring_share); });
    results_.rays += launched;
    batches_.list_lit_bodies();
    if (explorer_.was_cut_short()) {
      results_.warnings.add(
          "search_cut_short", {},
          fmt::format("transmitter '{}' reached the limit of {} candidate sequences after {} rays, and launched no "
                      "more for paths; lower solver.max_depth to search further",
                      transmitter.name, Explorer::kMostDiscoveries, launched));
    }

    // The first batch is small enough for any scene, and shows what memory a receiver takes.
    size_t size = (explores_from_receivers ? 8 : 256) * (world_.backend().is_host() ? 1 : 4);
    if (explores_from_receivers && !world_.backend().is_host()) {
      // A batch has fixed costs of milliseconds there, so take as many as surely fit.
      constexpr size_t kMostBytesPerRay = 1024;
      const size_t fitting = world_.backend().batch_memory() / kMostBytesPerRay / plan_.receiver_rays;
      size = std::clamp(fitting, size, 4 * size);
    }
    for (size_t first = 0; first < receivers.size();) {
      size = std::min({size, receivers.size() - first, size_t{Discovery::kMaxSources}});
      if (scene_.launch.batch > 0) size = std::min<size_t>(size, scene_.launch.batch);
      solve_batch(index, source, &receivers[first], size);
      first += size;
      report(exploring_share +
             (1 - exploring_share) * static_cast<double>(first) / static_cast<double>(receivers.size()));
      // Half of the memory, since the next receivers may have more paths.
      constexpr size_t kMostBatchBytes = size_t{2} << 30;
      const size_t memory = std::min(world_.backend().batch_memory(), kMostBatchBytes) / 2;
      size = std::clamp<size_t>(memory * size / (batches_.bytes() + 1), 1, 32 * size);
    }
  }

  void solve_batch(uint32_t index, const Placement& source, const uint32_t* receivers, size_t count) {
    FoundBatch batch{index, source.position, {}, {}};
    std::vector<Target> targets;
    for (size_t i = 0; i < count; ++i) {
      Placement place = placements_[receivers[i]];
      const bool is_monostatic = coincides(index, receivers[i]);
      // From one point, the echo of a right angle would run exactly through its corner.
      if (is_monostatic) place.position = source.position + Vec3d{1.1e-6, 0.7e-6, 1.7e-6};
      const bool over_roof = setup_.passes_over_roofs() && !source.covered && !place.covered && !is_monostatic;
      targets.push_back({place.position, over_roof, 0, place.in_building, place.covered});
      batch.targets.push_back({receivers[i], place.position});
    }
    evaluator_.set_receivers(scene_.receivers, batch.targets);
    std::vector<LinkBuilder> builders = builders_for(scene_, batch);
    const bool keeps_found = table_ == nullptr || (scene_.channel && scene_.channel->exact_arrays);
    batches_.solve(source, std::move(targets), builders, keeps_found ? &batch : nullptr);
    if (table_ == nullptr) {
      keep_(std::move(batch));
    } else if (keeps_found) {
      table_->evaluate(batch, evaluator_);
    } else {
      table_->store(batch, builders);
    }
  }

  const Scene& scene_;
  PathPlan plan_;
  World& world_;
  const SolveControl& control_;
  Results& results_;
  PathSetup setup_;
  Explorer explorer_;
  PathEvaluator evaluator_;
  BatchSolver batches_;
  /// Which materials are facades does not depend on the frequency.
  std::vector<Slab<float>> any_slabs_ = make_slabs<float>(scene_, scene_.transmitters.front().frequency_hz);
  std::vector<Placement> placements_;
  std::vector<uint32_t> order_;
  LinkTable* table_ = nullptr;
  FoundSink keep_;
};

}  // namespace

Work solve_paths(const Plan& plan, World& world, const SolveControl& control, Results& results) {
  const Phase phase(world.backend(), "paths");
  PathSolver solver(plan, world, control, results);
  LinkTable table(plan.scene, world, solver.placements());
  solver.solve(&table, {});
  table.hand_over(results);
  return solver.work();
}

std::vector<Placement> find_paths(const Plan& plan, World& world, const SolveControl& control, Results& results,
                                  const FoundSink& keep) {
  const Phase phase(world.backend(), "find paths");
  PathSolver solver(plan, world, control, results);
  solver.solve(nullptr, keep);
  return solver.placements();
}

}  // namespace rfsim
