#include "sim/paths/link_table.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "geometry/parallel.hpp"
#include "sim/paths/beams.hpp"
#include "sim/paths/expected_links.hpp"

namespace rfsim {

LinkTable::LinkTable(const Scene& scene, World& world, const std::vector<Placement>& placements)
    : scene_(scene), world_(world) {
  paths_->transmitters = scene.transmitters.size();
  paths_->receivers = scene.receivers.size();
  paths_->links.resize(paths_->transmitters * paths_->receivers);
  lost_.resize(paths_->links.size());
  for (size_t i = 0; i < paths_->links.size(); ++i) {
    Link& link = paths_->links[i];
    link.transmitter = static_cast<uint32_t>(i / paths_->receivers);
    link.receiver = static_cast<uint32_t>(i % paths_->receivers);
    link.indoor = placements[link.receiver].covered;
    link.origin = world.geometry().origin;
  }
}

void LinkTable::store(const FoundBatch& batch, uint32_t transmitter_ports, std::vector<LinkBuilder>& builders) {
  const auto finish = [&](size_t target) {
    const size_t index = batch.transmitter * paths_->receivers + batch.targets[target].receiver;
    Link& link = paths_->links[index];
    link.transmitter_ports = transmitter_ports;
    lost_[index] = builders[target].finish(scene_.solver, link);
    for (Interaction& vertex : link.interactions) {
      if (vertex.face != kNone) vertex.face = world_.geometry().input_of[vertex.face];
    }
  };
  world_.backend().with_threads([&] { parallel_each(builders.size(), finish, 8); });
}

void LinkTable::hand_over(Results& results) const {
  choose_beams(scene_, *paths_);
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
