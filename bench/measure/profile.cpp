#include "bench/measure/profile.hpp"

#include <algorithm>
#include <cmath>
#include <span>

#include "bench/record/statistics.hpp"
#include "geometry/parallel.hpp"
#include "sim/kernel/lattice.hpp"

namespace rfsim::bench {
namespace {

/// Warps that share a patch of directions, and so are sampled together.
constexpr uint64_t kGroupWarps = kRayGranule / 32;
// The L1 replay stands for a typical card: this many warps resident, in blocks dealt to this many SMs in turn.
constexpr size_t kReplayResident = 32, kReplayBlockWarps = 4, kReplaySms = 128;

struct WarpSample {
  std::vector<WarpSteps> warps;
  double thinning = 1;  ///< Warps in the span for each one sampled.
};

WarpSample sample_warps(const WarpSource& source, uint32_t budget) {
  const uint64_t round = std::clamp<uint64_t>(source.warps_per_round, 1, source.warps);
  const uint64_t span = std::min(source.warps, std::max<uint64_t>(1, budget / round) * round);
  WarpSample sample;
  sample.warps.resize(span <= budget ? span : budget / kGroupWarps * kGroupWarps);
  sample.thinning = static_cast<double>(span) / static_cast<double>(sample.warps.size());
  const auto trace = [&](size_t i) {
    // A golden-ratio jitter keeps the stride from falling in step with the rows of the ray lattice.
    const uint64_t group = i / kGroupWarps;
    const double jitter = std::fmod(static_cast<double>(group) * 0.6180339887, 1.0) * (sample.thinning - 1);
    const auto first = static_cast<uint64_t>(static_cast<double>(group) * sample.thinning + jitter) * kGroupWarps;
    sample.warps[i] = run_in_lockstep(source.trace(std::min(first + i % kGroupWarps, span - 1)), source.record_bytes);
  };
  parallel_each(sample.warps.size(), trace, kGroupWarps);
  return sample;
}

void add_means(const std::vector<WarpSteps>& warps, Profile& profile) {
  const auto count = static_cast<double>(warps.size());
  double lane_steps = 0;
  std::vector<double> lengths;
  for (const WarpSteps& warp : warps) {
    profile.node_steps += warp.node_steps / count;
    profile.triangle_steps += warp.triangle_steps / count;
    profile.segment_steps += warp.segment_steps / count;
    profile.segments += warp.segments / count;
    profile.sectors += warp.requests / count;
    lane_steps += warp.lane_steps / count;
    lengths.push_back(static_cast<double>(warp.step_ends.size()));
  }
  const double traversal_steps = std::max(1e-9, profile.node_steps + profile.triangle_steps);
  profile.active_lanes = lane_steps / traversal_steps;
  profile.slowest_warp = quantile(lengths, 1) / (traversal_steps + profile.segment_steps);
}

struct L1Replay {
  ReuseHistogram sectors, steps;
  size_t warps = 0;
};

/// One SM, which starts empty, and whose resident warps take turns a step at a time.
void replay_sm(std::span<const WarpSteps* const> queue, L1Replay& replay) {
  struct Running {
    const WarpSteps* warp;
    size_t step = 0;
  };
  ReuseTracker cache;
  std::vector<Running> running;
  for (size_t started = 0; started < queue.size() || !running.empty();) {
    while (started < queue.size() && running.size() < kReplayResident) running.push_back({queue[started++]});
    std::erase_if(running, [](const Running& r) { return r.step == r.warp->step_ends.size(); });
    for (Running& r : running) {
      double slowest = 0;
      for (size_t i = r.step == 0 ? 0 : r.warp->step_ends[r.step - 1]; i < r.warp->step_ends[r.step]; ++i) {
        const double needed = needed_bytes(cache.access(r.warp->sectors[i]));
        replay.sectors.add(needed);
        slowest = std::max(slowest, needed);
      }
      replay.steps.add(slowest);
      ++r.step;
    }
  }
  replay.warps += queue.size();
}

void add_l1(const WarpSample& sample, Profile& profile) {
  constexpr size_t kEnoughWarps = 2048;
  const size_t blocks = (sample.warps.size() + kReplayBlockWarps - 1) / kReplayBlockWarps;
  const size_t sms = std::clamp<size_t>(std::lround(kReplaySms / sample.thinning), 1, blocks);
  std::vector<std::vector<const WarpSteps*>> queues(sms);
  for (size_t i = 0; i < sample.warps.size(); ++i) {
    // Which SM gets a block depends on which is free, so the deal shifts at random from one turn to the next.
    const size_t block = i / kReplayBlockWarps, turn = block / sms;
    queues[(block + turn * turn * 7919) % sms].push_back(&sample.warps[i]);
  }
  // Long queues are cut into stretches, which are still long against the time that an L1 takes to fill.
  constexpr size_t kStretch = 256;
  std::vector<std::span<const WarpSteps* const>> stretches;
  for (const auto& queue : queues) {
    for (size_t first = 0; first < queue.size(); first += kStretch)
      stretches.emplace_back(&queue[first], std::min(kStretch, queue.size() - first));
  }
  const size_t stride = sample.warps.size() > kEnoughWarps ? 3 : 1;
  std::vector<L1Replay> parts((stretches.size() + stride - 1) / stride);
  parallel_each(
      parts.size(), [&](size_t i) { replay_sm(stretches[i * stride], parts[i]); }, 1);
  L1Replay replay;
  for (const L1Replay& part : parts) {
    replay.sectors += part.sectors;
    replay.steps += part.steps;
    replay.warps += part.warps;
  }
  profile.l1_sectors = replay.sectors.curve(1.0 / static_cast<double>(replay.warps));
  profile.l1_steps = replay.steps.curve(1.0 / static_cast<double>(replay.warps));
}

/// Each group's sectors once: reuse within a group is far too close for any L2 to miss.
std::vector<std::vector<uint32_t>> sectors_by_group(const std::vector<WarpSteps>& warps) {
  std::vector<std::vector<uint32_t>> groups((warps.size() + kGroupWarps - 1) / kGroupWarps);
  const auto gather = [&](size_t g) {
    std::vector<uint32_t> all;
    for (size_t i = g * kGroupWarps; i < std::min((g + 1) * kGroupWarps, warps.size()); ++i) {
      all.insert(all.end(), warps[i].sectors.begin(), warps[i].sectors.end());
    }
    std::sort(all.begin(), all.end());
    groups[g].assign(all.begin(), std::unique(all.begin(), all.end()));
  };
  parallel_each(groups.size(), gather, 1);
  return groups;
}

/// Keeps a hashed share of the sectors, which shortens every reuse distance by the same factor. Returns the factor.
double thin_by_address(std::vector<std::vector<uint32_t>>& groups) {
  constexpr size_t kEnoughAccesses = 250'000;
  size_t accesses = 0;
  for (const auto& group : groups) accesses += group.size();
  const uint64_t one_in = std::clamp<size_t>(accesses / kEnoughAccesses, 1, 16);
  for (auto& group : groups) {
    std::erase_if(group, [&](uint32_t sector) { return (sector * 0x9E3779B97F4A7C15ULL >> 40) % one_in != 0; });
  }
  return static_cast<double>(one_in);
}

/// How the distinct sectors grow with the number of warps, carried on from a quarter, a half and all of the sample.
class FootprintGrowth {
 public:
  explicit FootprintGrowth(const std::vector<std::vector<uint32_t>>& groups) {
    const auto distinct = [&](size_t stride) {
      std::vector<uint32_t> all;
      for (size_t g = 0; g < groups.size(); g += stride) all.insert(all.end(), groups[g].begin(), groups[g].end());
      std::sort(all.begin(), all.end());
      return std::max<double>(1, std::unique(all.begin(), all.end()) - all.begin());
    };
    const double quarter = distinct(4), half = distinct(2);
    sampled_ = distinct(1);
    exponent_ = std::min(1.0, std::log2(sampled_ / half));
    decay_ = half > quarter ? std::clamp(exponent_ / std::log2(half / quarter), 0.5, 0.9) : 0.5;
  }

  /// With `times` as many warps. The exponent of growth keeps shrinking by the same factor at each doubling.
  [[nodiscard]] double sectors(double times) const {
    return sampled_ * std::exp2(exponent_ * decay_ * (1 - std::pow(decay_, std::log2(times))) / (1 - decay_));
  }

 private:
  double sampled_ = 0, exponent_ = 0, decay_ = 0;
};

void add_l2(const WarpSample& sample, double geometry_bytes, Profile& profile) {
  std::vector<std::vector<uint32_t>> groups = sectors_by_group(sample.warps);
  const double one_in = thin_by_address(groups);
  const FootprintGrowth growth(groups);
  const auto bytes_touched = [&](double times) {
    return std::min(geometry_bytes, growth.sectors(times) * one_in * kSectorBytes);
  };
  profile.touched_bytes = bytes_touched(sample.thinning * profile.spans);

  // The warps between the sampled ones touch further sectors, which lengthens distances and adds misses alike.
  const double scale = one_in * bytes_touched(sample.thinning) / bytes_touched(1);
  ReuseTracker cache;
  ReuseHistogram histogram;
  for (const bool warm : {false, true}) {
    for (const auto& group : groups) {
      for (const uint32_t sector : group) {
        const uint64_t distance = cache.access(sector);
        if (warm) histogram.add(needed_bytes(distance) * scale);
      }
    }
  }
  profile.l2_sectors = histogram.curve(scale);
}

Profile profile_of(const WarpSample& sample, double warps, double geometry_bytes) {
  Profile profile;
  profile.sampled_warps = sample.warps.size();
  profile.warps = warps;
  profile.spans = warps / (static_cast<double>(sample.warps.size()) * sample.thinning);
  add_means(sample.warps, profile);
  add_l1(sample, profile);
  add_l2(sample, geometry_bytes, profile);
  return profile;
}

}  // namespace

double traced_bytes(World& world) {
  return static_cast<double>(world.host_bvh().bytes() +
                             world.geometry().triangles.size() * record_bytes(AccessKind::face));
}

Profile profile_warps(const WarpSource& source, uint32_t budget) {
  return profile_of(sample_warps(source, budget), static_cast<double>(source.warps), source.geometry_bytes);
}

Profile profile_sample(std::vector<WarpSteps> warps, double warps_in_launch, double geometry_bytes) {
  const auto count = static_cast<double>(warps.size());
  const double thinning = std::max(1.0, warps_in_launch / count);
  return profile_of({std::move(warps), thinning}, count * thinning, geometry_bytes);
}

}  // namespace rfsim::bench
