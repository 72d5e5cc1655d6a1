#include <gtest/gtest.h>

#include <algorithm>
#include <random>

#include "bench/measure/profile.hpp"

namespace rfsim::bench {
namespace {

constexpr RecordBytes kOneSectorRecords = {32, 32, 32};

TEST(Reuse, DistancesAreDepthsInAnLruStack) {
  std::mt19937 random(1);
  ReuseTracker tracker;
  std::vector<uint64_t> stack;
  for (int i = 0; i < 30'000; ++i) {
    const uint64_t sector = random() % (i % 3 == 0 ? 700 : 20);
    const auto found = std::find(stack.begin(), stack.end(), sector);
    ASSERT_EQ(tracker.access(sector), found == stack.end() ? ReuseTracker::kFirstUse : found - stack.begin()) << i;
    if (found != stack.end()) stack.erase(found);
    stack.insert(stack.begin(), sector);
  }
}

TEST(Reuse, ALoopHitsOnlyInACacheThatHoldsAllOfIt) {
  constexpr uint64_t kSectors = 2048;
  ReuseTracker tracker;
  ReuseHistogram histogram;
  for (uint64_t i = 0; i < 10 * kSectors; ++i) histogram.add(needed_bytes(tracker.access(i % kSectors)));
  EXPECT_DOUBLE_EQ(histogram.curve(1).at(kSectors * kSectorBytes), kSectors);
  EXPECT_DOUBLE_EQ(histogram.curve(1).at(kSectors * kSectorBytes * 0.7), 10 * kSectors);
}

TEST(Lockstep, LanesWaitForEachOtherAtLeavesAndSegments) {
  using enum AccessKind;
  WarpAccesses lanes;
  lanes[0] = {{node, 0, 0}, {triangle, 0, 0}, {face, 0, 0}, {node, 1, 0}};
  lanes[1] = {{node, 0, 0}, {node, 0, 1}, {node, 0, 2}, {triangle, 0, 1}, {triangle, 0, 2}, {face, 0, 2}};
  const WarpSteps warp = run_in_lockstep(lanes, {48, 48, 16});
  EXPECT_EQ(warp.node_steps, 4U);
  EXPECT_EQ(warp.triangle_steps, 2U);
  EXPECT_EQ(warp.segment_steps, 2U);
  EXPECT_EQ(warp.lane_steps, 8U);
  EXPECT_EQ(warp.segments, 3U);
  EXPECT_EQ(warp.requests, 4 * 3 + 3 * 3 + 2U);  // The lanes share their first node.
}

/// Each warp reads 64 nodes drawn evenly from a pool.
WarpSource random_reads(uint64_t warps, uint32_t pool) {
  const auto trace = [pool](uint64_t warp) {
    std::mt19937 random(warp);
    WarpAccesses lanes;
    for (auto& lane : lanes) {
      for (int i = 0; i < 2; ++i) lane.push_back({AccessKind::node, 0, static_cast<uint32_t>(random() % pool)});
    }
    return lanes;
  };
  return {warps, warps, kOneSectorRecords, 1e12, trace};
}

TEST(Profile, RandomReadsHitInProportionToTheCache) {
  constexpr double kPoolBytes = 4096 * 32;
  const Profile profile = profile_warps(random_reads(1 << 20, 4096), 1024);
  EXPECT_NEAR(profile.active_lanes, 32, 1e-6);
  EXPECT_NEAR(profile.touched_bytes, kPoolBytes, 0.05 * kPoolBytes);
  EXPECT_NEAR(profile.l1_sectors.at(kPoolBytes / 4) / 64, 0.75, 0.03);
  EXPECT_EQ(profile.l2_sectors.at(2 * kPoolBytes), 0);
}

TEST(Profile, AThinSampleEstimatesTheFootprintOfAll) {
  const WarpSource source = random_reads(4096, 40'000);
  const Profile all = profile_warps(source, 4096), thin = profile_warps(source, 1024);
  EXPECT_EQ(thin.sampled_warps, 1024U);
  EXPECT_NEAR(all.touched_bytes, 40'000 * 32, 0.02 * 40'000 * 32);
  EXPECT_NEAR(thin.touched_bytes / all.touched_bytes, 1, 0.25);
}

}  // namespace
}  // namespace rfsim::bench
