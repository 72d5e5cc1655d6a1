#include "sim/plan/schedule.hpp"

#include <algorithm>
#include <cstddef>
#include <numeric>

namespace rfsim {
namespace {

/// Beside the even estimator's rays, those from edges and rough walls.
uint64_t guided_beside(uint64_t even_rays) {
  return even_rays - even_rays / 3;
}

/// Stages that `grow` let a run stop early.
std::vector<uint32_t> stages_of(uint64_t rays, uint64_t cells, bool grow) {
  // Smaller stages would learn too little, and larger ones take too much memory for their rays' importances.
  constexpr uint64_t kSmallest = 1 << 14, kLargest = 1 << 24, kUsualCount = 16, kFirstOfGrowing = 256, kGrowth = 6;
  constexpr uint64_t kCellsPerRay = 16;  // A stage also passes over all cells.
  const uint64_t smallest = std::clamp(cells / kCellsPerRay, kSmallest, kLargest);
  std::vector<uint32_t> stages;
  for (uint64_t done = 0; done < rays; done += stages.back()) {
    const uint64_t wanted =
        std::clamp(grow ? std::max(rays / kFirstOfGrowing, done / kGrowth) : rays / kUsualCount, smallest, kLargest);
    const uint64_t size = rays - done < wanted + wanted / 2 ? rays - done : wanted;
    stages.push_back(static_cast<uint32_t>(std::max<uint64_t>((size + kSlices - 1) / kSlices, 4) * kSlices));
  }
  return stages;
}

}  // namespace

RaySchedule::RaySchedule(const Request& request)
    : rays(std::max<uint64_t>(request.rays, kLeastRounds)),
      guides_specular(request.guides_specular),
      has_target(request.has_target),
      sums_per_round(request.cells * kBinsPerSum * (request.has_delays ? 3 : 1)),
      stages(stages_of(guides_specular ? rays : guided_beside(rays), request.cells, has_target)) {
  // Small enough for 32-bit ray numbers and for the exact sums' headroom; and, to stop on accuracy, for fine steps.
  constexpr uint64_t kMostPerRound = uint64_t{1} << 28;
  constexpr uint64_t kMostRounds = 4096;
  uint64_t per_round = kMostPerRound;
  if (has_target)
    per_round = std::min(std::max({4 * request.cells, uint64_t{1} << 15, rays / kMostRounds}), kMostPerRound);
  rounds = static_cast<uint32_t>((rays + kLeastRounds * per_round - 1) / (kLeastRounds * per_round) * kLeastRounds);

  // Eight rounds side by side for 2.6 million cells; a larger map gives up some speed to fit a small card.
  constexpr size_t kMostBundleBytes = size_t{640} << 20;
  while (bundle() < kLeastRounds && 2 * sums_per_round * bundle() * sizeof(uint64_t) <= kMostBundleBytes) ++bundle_bits;

  bands = sphere_bands(rays_in(0), kRayGranule / bundle());
}

uint64_t RaySchedule::guided_rays_before(size_t stage) const {
  return std::accumulate(stages.begin(), stages.begin() + static_cast<ptrdiff_t>(stage), uint64_t{0});
}

std::vector<Step> RaySchedule::steps(bool has_stages) const {
  if (has_target) return steps_to_target(has_stages);
  constexpr uint64_t kMostSteps = 256;
  const uint64_t eights = rounds / kLeastRounds;
  const uint64_t count = std::min(has_stages ? stages.size() : eights, kMostSteps);
  std::vector<Step> all(count, whole());
  for (uint64_t done = 1; done < count; ++done) {
    const auto share_of = [&](uint64_t total) { return static_cast<uint32_t>((total * done + count - 1) / count); };
    Step& step = all[done - 1] = {.rounds = share_of(eights) * kLeastRounds, .stages = share_of(stages.size())};
    step.rays = guides_specular ? guided_rays_before(step.stages) : rays_before(step.rounds);
  }
  all.back().cell_rays = 0;
  all.front().cell_rays = rays;
  return all;
}

std::vector<Step> RaySchedule::steps_to_target(bool has_stages) const {
  constexpr uint64_t kStagesBeforeCheck = 8;
  std::vector<Step> all;
  uint64_t cell_rays = 0, guided_done = 0;
  for (Step at{.is_checked = true}; at.rays < rays; all.push_back(at)) {
    // Each step adds a quarter.
    uint64_t wanted = std::max(at.rays + at.rays / 4, kStagesBeforeCheck * stages.front());
    if (!guides_specular) {
      at.rounds = std::min(at.rounds + std::max(at.rounds / 4 / kLeastRounds, 1U) * kLeastRounds, rounds);
      wanted = rays_before(at.rounds);
    }
    at.cell_rays = 0;
    // Ahead of the rays, so that the cells' own paths need not be evaluated again at every check.
    if (wanted > cell_rays && cell_rays < rays) at.cell_rays = cell_rays = 8 * wanted >= rays ? rays : 4 * wanted;
    const uint64_t guided = guides_specular ? wanted : has_stages ? guided_beside(wanted) : 0;
    while (guided_done < guided && at.stages < stages.size()) guided_done += stages[at.stages++];
    at.rays = std::min(guides_specular ? guided_done : wanted, rays);
  }
  return all;
}

}  // namespace rfsim
