#include "cuda/launch_plan.hpp"

#include <gtest/gtest.h>

#include "bench/model/kernel_model.hpp"

namespace rfsim::test {
namespace {

DeviceLimits limits_of(const std::string& name) {
  return bench::limits_of_card(*bench::find_card(bench::builtin_cards(), name));
}

TEST(LaunchPlan, ItemsThatPartWaysShareWarpsOnlyWhenTheSchedulersRunOut) {
  DeviceLimits device{};
  device.sms = 10;
  EXPECT_EQ(lanes_to_spread(device, 1), 1);
  EXPECT_EQ(lanes_to_spread(device, 40), 1);
  EXPECT_EQ(lanes_to_spread(device, 41), 2);
  EXPECT_EQ(lanes_to_spread(device, 200), 8);
  EXPECT_EQ(lanes_to_spread(device, uint64_t{1} << 40), 32);
}

TEST(LaunchPlan, CoversTheWorkWithinEveryCardsLimits) {
  for (const bench::Card& card : bench::builtin_cards()) {
    for (const uint32_t registers : {32U, 63U, 128U}) {
      const DeviceLimits device = bench::limits_of_card(card);
      const KernelFacts kernel = estimate_kernel(device, registers);
      for (uint64_t rays = 1; rays < 50'000'000'000; rays = rays * 7 + 3) {
        SCOPED_TRACE(card.name + ", " + std::to_string(registers) + " registers, " + std::to_string(rays) + " rays");
        const LaunchReport plan = plan_launch(device, kernel, rays);
        ASSERT_EQ(plan.block % 32, 0U);
        ASSERT_GE(plan.grid, 1U);
        ASSERT_LE(plan.grid, card.max_grid);
        ASSERT_LT(uint64_t{plan.grid - 1} * plan.block, rays) << "a block without work";
        ASSERT_LE(plan.blocks_per_sm * plan.block, card.threads_per_sm);
        ASSERT_LE(plan.blocks_per_sm * plan.block * registers, card.registers_per_sm);
        if (rays >= 32 * card.sms) {
          ASSERT_EQ(plan.sm_share, 1);
        }
        if (rays >= 1'000'000) {
          ASSERT_EQ(plan.fill, 1);
        }
      }
    }
  }
}

TEST(LaunchPlan, OccupancyIsWhatTheRegistersAllow) {
  const DeviceLimits h100 = limits_of("H100");
  EXPECT_EQ(plan_launch(h100, estimate_kernel(h100, 32), 100'000'000).occupancy, 1);
  EXPECT_EQ(plan_launch(h100, estimate_kernel(h100, 64), 100'000'000).occupancy, 0.5);
  // Eight blocks an SM: only large ones fill this card.
  const DeviceLimits fermi = limits_of("GTX 480");
  EXPECT_EQ(plan_launch(fermi, estimate_kernel(fermi, 16), 100'000'000).occupancy, 1);
}

TEST(LaunchPlan, TheSameSmallJobFillsAnOldCardButNotANewOne) {
  const DeviceLimits k40 = limits_of("K40"), h100 = limits_of("H100");
  EXPECT_EQ(plan_launch(k40, estimate_kernel(k40, 64), 16'384).fill, 1);
  EXPECT_NEAR(plan_launch(h100, estimate_kernel(h100, 64), 16'384).fill, 16'384 / (132.0 * 1024), 1e-9);
}

TEST(LaunchPlan, WarpsThatShareACacheStayTogetherInASmallJob) {
  const DeviceLimits h100 = limits_of("H100");
  KernelFacts kernel = estimate_kernel(h100, 64);
  EXPECT_EQ(plan_launch(h100, kernel, 10'000).block, 32U);
  kernel.warps_together = 8;
  EXPECT_EQ(plan_launch(h100, kernel, 10'000).block, 256U);
  EXPECT_EQ(plan_launch(h100, kernel, 10'000'000).block, 128U);
}

TEST(LaunchPlan, OverridesAreKeptAsFarAsTheCardAllows) {
  const DeviceLimits fermi = limits_of("GTX 480");
  const KernelFacts kernel = estimate_kernel(fermi, 63);
  const LaunchReport asked = plan_launch(fermi, kernel, 100'000'000, {.block = 100, .grid = 960});
  EXPECT_EQ(asked.block, 128U);
  EXPECT_EQ(asked.grid, 960U);
  const LaunchReport too_much = plan_launch(fermi, kernel, 100'000'000, {.block = 1024, .grid = 1'000'000});
  EXPECT_EQ(too_much.block, 512U);
  EXPECT_EQ(too_much.grid, 65'535U);
}

TEST(LaunchPlan, LongItemsGetAThreadEach) {
  const DeviceLimits device = limits_of("H100");
  KernelFacts kernel = estimate_kernel(device, 64);
  EXPECT_GT(plan_launch(device, kernel, 20'000'000).rays_per_thread, 4);
  kernel.suit(true, 4);
  EXPECT_LE(plan_launch(device, kernel, 20'000'000).rays_per_thread, 1);
}

TEST(LaunchPlan, SlicesSettleJustUnderTheirLimit) {
  constexpr uint64_t kWave = 10'000;
  for (const double ms_per_wave : {2.0, 7.0, 45.0, 500.0}) {
    uint64_t slice = kWave;
    const auto ms_of = [&](uint64_t items) { return ms_per_wave * static_cast<double>(items) / kWave; };
    for (int step = 0; step < 8; ++step) {
      slice = next_slice(kWave, slice, ms_of(slice), 100);
      ASSERT_LE(ms_of(slice), std::max(100.0, ms_per_wave));
    }
    EXPECT_GT(ms_of(slice + kWave), 99);
  }
}

}  // namespace
}  // namespace rfsim::test
