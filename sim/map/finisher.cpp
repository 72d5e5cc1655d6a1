#include "sim/map/finisher.hpp"

#include <algorithm>

#include "sim/map/kernel/passes.hpp"

namespace rfsim {

void Finisher::finish(const SourceGroup& group, uint64_t rays, MapWindow& window) {
  const Tallies tallies = group.tallies(surface_);
  const Buffer<SampledCell> smoothed = smooth(tallies, std::max(group.slices.size(), group.streets.size()));
  const Buffer<CellNoise> noise(world_.backend(), group.direct.size());
  const FinishPass gains{.tallies = tallies,
                         .smoothed = smoothed.data(),
                         .layers = pointers_to<Output>(window),
                         .noise = noise.data(),
                         .trims = launcher_.plan().sampling == Sampling::learned && scene_.solver.smoothing_m > 0};
  world_.run(MapPass{gains}, {noise.size()});
  const ErrorPass errors{.columns = surface_.columns,
                         .rows = surface_.rows,
                         .indoor = indoor_,
                         .path_gain = window.path_gain.data(),
                         .noise = noise.data(),
                         .line_of_sight = window.line_of_sight.data(),
                         .error_db = window.error_db.data()};
  world_.run(MapPass{errors}, {noise.size()});
  judge(group, rays, window);
}

Buffer<SampledCell> Finisher::smooth(const Tallies& tallies, size_t items) {
  // The weights of the next cells give the spread its variance, which a sampled Gaussian does only if it is wide.
  constexpr double kLeastFalloff = 0.03;
  const double variance = square(scene_.solver.smoothing_m / launcher_.plan().grid.cell_m);
  const double falloff = std::max(std::exp(-0.5 / std::max(variance, 1e-3)), std::min(variance, 1.0) / 2);
  smoothing_ = {};
  if (falloff < kLeastFalloff || items == 0) return {};
  Processor& backend = world_.backend();
  const Phase phase(backend, "smooth");
  if (joins_.size() == 0) {
    joins_ = {backend, surface_.cells()};
    world_.run(MapPass{JoinCellsPass{surface_, indoor_, joins_.data()}}, {joins_.size()});
  }
  if (before_.size() != items) {
    before_ = {backend, items};
    weight_sums_ = {backend, items};
  }
  Buffer<SampledCell> after(backend, items);
  world_.run(MapPass{SampledPass{tallies, before_.data()}}, {items});

  SmoothPass pass{
      .columns = static_cast<int>(surface_.columns),
      .rows = static_cast<int>(surface_.rows),
      .radius = static_cast<int>(std::min<double>(std::ceil(1.5 * std::sqrt(variance)), SmoothPass::kMostRadius)),
      .log_falloff = static_cast<float>(std::log(falloff)),
      .joins = joins_.data(),
      .before = before_.data(),
      .weight_sums = weight_sums_.data()};
  smoothing_ = pass;
  launcher_.run_interruptibly(MapPass{pass}, items, 4);
  pass.after = after.data();
  launcher_.run_interruptibly(MapPass{pass}, items, 4);
  return after;
}

void Finisher::gather_departures(const SourceGroup& group, MapWindow& window) {
  window.departures = {world_.backend(), surface_.cells()};
  const CellDeparturesPass pass{.surface = surface_,
                                .tallies = group.tallies(surface_),
                                .smoothing = smoothing_,
                                .path_gain = window.path_gain.data(),
                                .error_db = window.error_db.data(),
                                .direct = group.direct_departures.data(),
                                .streets = group.street_departures.data(),
                                .rays = group.ray_departures.data(),
                                .cells = window.departures.data()};
  launcher_.run_interruptibly(MapPass{pass}, surface_.cells());
}

void Finisher::judge(const SourceGroup& group, uint64_t rays, MapWindow& window) {
  const double target_db = scene_.solver.target_error_db.value_or(kUsualTargetDb);
  Buffer<uint64_t> on_device(world_.backend(), group.sources.size() * AccuracyPass::kCounts);
  on_device.fill_bytes(0);
  const AccuracyPass pass{.sources = group.on_device.data(),
                          .surface = surface_,
                          .path_gain = window.path_gain.data(),
                          .error_db = window.error_db.data(),
                          .indoor = indoor_,
                          .floor_db = static_cast<float>(scene_.solver.target_floor_db),
                          .target_db = static_cast<float>(target_db),
                          .counts = on_device.data()};
  world_.run(MapPass{pass}, {group.sources.size() * pass.runs()});
  const std::vector<uint64_t> counts = on_device.to_vector(on_device.size());
  window.accuracy.clear();
  for (size_t i = 0; i < counts.size(); i += AccuracyPass::kCounts)
    window.accuracy.push_back({rays, target_db, counts[i], counts[i + 1], counts[i + 2]});
}

}  // namespace rfsim
