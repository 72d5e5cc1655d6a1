#include "sim/paths/solver.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "geometry/parallel.hpp"
#include "sim/paths/batch_solver.hpp"
#include "sim/paths/neighbours.hpp"
#include "sim/paths/placement.hpp"

namespace rfsim {
namespace {

/// Makes antennas ready on the host; those that have only a pattern file in common share its gains.
class TerminalMaker {
 public:
  Terminal make(const Device& device) {
    const Antenna& antenna = device.antenna;
    std::vector<float>& table =
        tables_[antenna.weights.empty() ? static_cast<const void*>(antenna.grid.get()) : &antenna];
    if (table.empty()) table = antenna_table(antenna);
    return {&device, antenna_model(antenna, table.data())};
  }

 private:
  std::map<const void*, std::vector<float>> tables_;
};

/// Names the first of some receivers, and counts the others.
Warning about_receivers(const char* kind, const Scene& scene, const std::vector<uint32_t>& indices,
                        const std::string& problem) {
  const Receiver& first = scene.receivers[*std::min_element(indices.begin(), indices.end())];
  const std::string others = indices.size() > 1 ? fmt::format(" (and {} more)", indices.size() - 1) : "";
  return {kind, first.where, fmt::format("receiver '{}'{} {}", first.name, others, problem)};
}

class PathSolver {
 public:
  PathSolver(const Scene& scene, World& world, const SolveControl& control, Results& results)
      : scene_(scene),
        world_(world),
        control_(control),
        results_(results),
        setup_(scene, world),
        explorer_(setup_),
        batches_(setup_, explorer_),
        paths_(std::make_shared<PathResults>()) {}

  void solve() {
    place_receivers();
    paths_->transmitters = scene_.transmitters.size();
    paths_->receivers = scene_.receivers.size();
    paths_->links.resize(paths_->transmitters * paths_->receivers);
    lost_.resize(paths_->links.size());
    for (uint32_t i = 0; i < scene_.transmitters.size(); ++i) solve_transmitter(i);
    report_limits();
    results_.rays += batches_.rays();
    results_.timing_ms.download += batches_.download_ms();
    results_.paths = paths_;
  }

 private:
  void place_receivers() {
    const BvhView bvh = world_.host_bvh().view();
    placements_.resize(scene_.receivers.size());
    const auto place = [&](size_t i) { placements_[i] = place_device(scene_.receivers[i], world_.geometry(), bvh); };
    world_.backend().with_threads([&] { parallel_each(placements_.size(), place, 64); });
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

  /// Receivers in spatial order, but for those that are at the transmitter.
  std::vector<uint32_t> start_links(uint32_t index) {
    constexpr double kSamePlaceM = 1e-3;
    const Transmitter& transmitter = scene_.transmitters[index];
    std::vector<uint32_t> apart, coincident;
    for (const uint32_t receiver : order_) {
      Link& link = paths_->links[index * paths_->receivers + receiver];
      link.transmitter = index;
      link.receiver = receiver;
      link.indoor = placements_[receiver].covered;
      link.origin = world_.geometry().origin;
      (length(scene_.receivers[receiver].position - transmitter.position) < kSamePlaceM ? coincident : apart)
          .push_back(receiver);
    }
    if (!coincident.empty()) {
      results_.warnings.add(about_receivers(
          "devices_coincide", scene_, coincident,
          fmt::format(
              "is at the same position as transmitter '{}', where path gain is undefined; that link has no paths",
              transmitter.name)));
    }
    return apart;
  }

  void solve_transmitter(uint32_t index) {
    const Transmitter& transmitter = scene_.transmitters[index];
    const Placement source = place_device(transmitter, world_.geometry(), world_.host_bvh().view());
    const std::vector<uint32_t> receivers = start_links(index);
    const bool explores_from_receivers = setup_.diffracts() || setup_.scatters();
    const auto rays = static_cast<double>(scene_.solver.rays);
    const double exploring_share =
        rays / (rays + (explores_from_receivers ? 2e4 : 1e3) * static_cast<double>(receivers.size()));
    const auto report = [&](double done) {
      if (control_.progress) control_.progress((index + done) / static_cast<double>(scene_.transmitters.size()));
    };

    setup_.tune(transmitter.frequency_hz);
    const uint64_t launched =
        explorer_.run({source.position}, scene_.solver.rays, [&](double done) { report(done * exploring_share); });
    results_.rays += launched;
    if (explorer_.was_cut_short()) {
      results_.warnings.add(
          "search_cut_short", {},
          fmt::format("transmitter '{}' reached the limit of {} candidate sequences after {} rays, and launched no "
                      "more for paths; lower solver.max_depth to search further",
                      transmitter.name, Explorer::kMostDiscoveries, launched));
    }

    size_t size = explores_from_receivers ? 8 : (world_.backend().is_host() ? 256 : 1024);
    for (size_t first = 0; first < receivers.size();) {
      size = std::min({size, receivers.size() - first, size_t{Discovery::kMaxSources}});
      if (scene_.launch.batch > 0) size = std::min<size_t>(size, scene_.launch.batch);
      solve_batch(index, source, &receivers[first], size);
      first += size;
      report(exploring_share +
             (1 - exploring_share) * static_cast<double>(first) / static_cast<double>(receivers.size()));
      // Half of the memory, since the next receivers may have more paths.
      constexpr size_t kMostBatchBytes = size_t{1} << 30;
      const size_t memory = std::min(world_.backend().batch_memory(), kMostBatchBytes) / 2;
      size = std::clamp<size_t>(memory * size / (batches_.bytes() + 1), 1, 8 * size);
    }
  }

  void solve_batch(uint32_t index, const Placement& source, const uint32_t* receivers, size_t count) {
    const Transmitter& transmitter = scene_.transmitters[index];
    const Terminal sender = terminals_.make(transmitter);
    std::vector<Target> targets;
    std::vector<LinkBuilder> builders;
    builders.reserve(count);
    for (size_t i = 0; i < count; ++i) {
      const Placement& place = placements_[receivers[i]];
      targets.push_back({place.position, setup_.passes_over_roofs() && !source.covered && !place.covered, 0});
      builders.emplace_back(sender, terminals_.make(scene_.receivers[receivers[i]]), transmitter.frequency_hz);
    }
    batches_.solve(std::move(targets), builders);
    const auto finish = [&](size_t i) {
      const size_t link = index * paths_->receivers + receivers[i];
      lost_[link] = builders[i].finish(scene_.solver.paths_per_link, paths_->links[link]);
    };
    world_.backend().with_threads([&] { parallel_each(count, finish, 8); });
  }

  void report_limits() {
    if (const auto capped = std::ranges::count_if(lost_, [](double share) { return share > 0; }); capped > 0) {
      const std::string wording = fmt::format(
          "{{0}} link(s) had more than {} diffracted paths (solver.paths_per_link); leaving out the weakest cost at "
          "most {{1:.3f}} dB",
          scene_.solver.paths_per_link);
      results_.warnings.add(Warning::counting(
          "paths_over_limit",
          {wording, static_cast<uint64_t>(capped), std::ceil(-1e4 * std::log10(1 - std::ranges::max(lost_))) / 1e3}));
    }
    if (!scene_.channel) return;
    const uint32_t most = scene_.channel->max_paths;
    if (const auto capped =
            std::ranges::count_if(paths_->links, [&](const Link& link) { return link.paths.size() > most; });
        capped > 0) {
      results_.warnings.add(
          "responses_over_limit", {},
          fmt::format("{} link(s) have more than {} paths (channel.max_paths); their impulse and frequency responses "
                      "hold the strongest",
                      capped, most));
    }
  }

  const Scene& scene_;
  World& world_;
  const SolveControl& control_;
  Results& results_;
  PathSetup setup_;
  Explorer explorer_;
  BatchSolver batches_;
  TerminalMaker terminals_;
  std::vector<Placement> placements_;
  std::vector<uint32_t> order_;
  std::shared_ptr<PathResults> paths_;
  std::vector<double> lost_;  ///< By link: the share of its power that the limit on paths cost.
};

}  // namespace

void solve_paths(const Scene& scene, World& world, const SolveControl& control, Results& results) {
  const Phase phase(world.backend(), "paths");
  PathSolver(scene, world, control, results).solve();
}

}  // namespace rfsim
