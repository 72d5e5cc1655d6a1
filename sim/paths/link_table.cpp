#include "sim/paths/link_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "geometry/parallel.hpp"
#include "sim/paths/beams.hpp"
#include "sim/paths/depth_loss.hpp"
#include "sim/paths/expected_links.hpp"
#include "sim/paths/large_arrays.hpp"
#include "sim/paths/link_memory.hpp"
#include "sim/paths/reuse.hpp"

namespace rfsim {

LinkTable::LinkTable(const Scene& scene, World& world, const std::vector<Placement>& placements)
    : scene_(scene), world_(world), echoes_(scene, world) {
  check_links_fit(scene, least_link_bytes(scene));
  paths_->transmitters = scene.transmitters.size();
  paths_->receivers = scene.receivers.size();
  paths_->links.resize(paths_->transmitters * paths_->receivers);
  lost_.resize(paths_->links.size());
  beyond_depth_.resize(lost_.size());
  for (size_t i = 0; i < paths_->links.size(); ++i) {
    Link& link = paths_->links[i];
    link.transmitter = static_cast<uint32_t>(i / paths_->receivers);
    link.receiver = static_cast<uint32_t>(i % paths_->receivers);
    link.indoor = placements[link.receiver].covered;
    link.origin = world.geometry().origin;
  }
}

Link& LinkTable::link_of(const FoundBatch& batch, size_t target) {
  return paths_->links[batch.transmitter * paths_->receivers + batch.targets[target].receiver];
}

void LinkTable::store(const FoundBatch& batch, std::vector<LinkBuilder>& builders, std::vector<KeptPath>* kept) {
  const Transmitter& transmitter = scene_.transmitters[batch.transmitter];
  const HostAntenna antenna(transmitter.antenna);
  const double wavelength_m = kSpeedOfLight / transmitter.frequency_hz;
  const auto finish = [&](size_t target) {
    Link& link = link_of(batch, target);
    const size_t index = &link - paths_->links.data();
    link.transmitter_ports = transmitter.antenna.polarizations();
    lost_[index] = builders[target].finish(scene_.solver, link, kept == nullptr ? nullptr : kept + target);
    choose_beam(antenna, link);
    beyond_depth_[index] = share_beyond_depth(link, scene_.solver);
    for (Path& path : link.paths)
      path.doppler_hz +=
          static_cast<float>(echoes_.closing_speed(link, path, path.departure, path.arrival) / wavelength_m);
  };
  world_.backend().with_threads([&] { parallel_each(builders.size(), finish, 2); });
  check_memory(batch);
}

void LinkTable::check_memory(const FoundBatch& batch) {
  // Neighbours have like numbers of paths, so the first links say little of the rest, and those count by half.
  constexpr double kTellingShare = 0.02;
  for (size_t target = 0; target < batch.targets.size(); ++target) bytes_stored_ += bytes_held(link_of(batch, target));
  links_stored_ += batch.targets.size();
  const double share = static_cast<double>(links_stored_) / static_cast<double>(paths_->links.size());
  check_links_fit(scene_, bytes_stored_ * (share < kTellingShare ? 1 : (1 + 1 / share) / 2));
}

uint64_t LinkTable::evaluate(const FoundBatch& batch, PathEvaluator& evaluator, const PrunedSink& sink) {
  const Download<EvaluatedPath> evaluated = evaluator.evaluate(batch.list);
  std::vector<LinkBuilder> builders = builders_for(scene_, batch);
  add_to_links(evaluated, batch.list.vertices, world_.backend(), builders);
  const bool is_exact = scene_.channel && scene_.channel->exact_arrays;
  PrunedBatch pruned{batch, evaluator, evaluated, {}, {}};
  if (is_exact || sink) pruned.kept.resize(builders.size());
  store(batch, builders, pruned.kept.empty() ? nullptr : pruned.kept.data());
  uint64_t missing_edges = 0;
  for (size_t i = 0; i < builders.size(); ++i) {
    missing_edges += misses_edges(scene_.solver, batch.targets[i], builders[i].summed_power(), evaluator, i) ? 1 : 0;
    pruned.links.push_back(&link_of(batch, i));
  }
  if (is_exact) add_element_paths(scene_, echoes_, pruned);
  if (sink) sink(pruned);
  return missing_edges;
}

void LinkTable::hand_over(Results& results) const {
  const auto name_input_faces = [&](size_t link) {
    for (Interaction& vertex : paths_->links[link].interactions) {
      if (vertex.face != kNone) vertex.face = world_.geometry().input_of[vertex.face];
    }
  };
  world_.backend().with_threads([&] { parallel_each(paths_->links.size(), name_input_faces, 4); });
  expect_links(scene_, world_, *paths_);
  results.paths = paths_;
  constexpr double kTrivialShare = 0.01;  // 0.04 dB.
  if (const auto capped = std::ranges::count_if(lost_, [](double share) { return share > kTrivialShare; });
      capped > 0) {
    const std::string wording = fmt::format(
        "{{0}} link(s) had more than {} diffracted paths (solver.paths_per_link); leaving out the weakest cost at "
        "most {{1:.3f}} dB",
        scene_.solver.paths_per_link);
    results.warnings.add(Warning::counting(
        "paths_over_limit",
        {wording, static_cast<uint64_t>(capped), std::ceil(-1e4 * std::log10(1 - std::ranges::max(lost_))) / 1e3}));
  }
  warn_of_depth(scene_, world_, beyond_depth_, results.warnings);
  warn_of_large_arrays(scene_, world_, results.warnings);
  if (!scene_.channel) return;
  const uint32_t most = scene_.channel->max_paths;
  if (const auto capped =
          std::ranges::count_if(paths_->links, [&](const Link& link) { return link.paths.size() > most; });
      capped > 0) {
    results.warnings.add(
        "responses_over_limit", {},
        fmt::format("{} link(s) have more than {} paths (channel.max_paths); their impulse and frequency responses "
                    "hold the strongest",
                    capped, most));
  }
}

}  // namespace rfsim
