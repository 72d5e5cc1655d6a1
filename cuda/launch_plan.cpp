#include "cuda/launch_plan.hpp"

#include <algorithm>
#include <bit>

namespace rfsim {
namespace {

constexpr uint32_t kWarp = 32;

uint64_t divide_up(uint64_t a, uint64_t b) {
  return (a + b - 1) / b;
}

/// A small block that reaches the best occupancy, since a block holds its place until its slowest warp ends; and a
/// still smaller one if that is what it takes to give every SM work.
uint32_t choose_warps(const DeviceLimits& device, const KernelFacts& kernel, uint64_t items) {
  const auto resident_warps = [&](uint32_t warps) { return warps * kernel.resident_blocks[warps - 1]; };
  const auto most = static_cast<uint32_t>(kernel.resident_blocks.size());
  uint32_t best = std::min(kernel.least_warps, most);
  for (uint32_t warps = best + 1; warps <= std::min(8U, most); ++warps) {
    if (resident_warps(warps) > resident_warps(best)) best = warps;
  }
  const auto is_sparse = [&] { return divide_up(items, best * kWarp) < 2 * device.sms; };
  if (!is_sparse()) return best;
  while (best > 1 && is_sparse()) best /= 2;
  return std::clamp(kernel.warps_together, best, most);
}

}  // namespace

void KernelFacts::suit(bool is_ray_kernel, uint32_t steps_per_item) {
  if (is_ray_kernel) warps_together = kRayWarpsTogether;
  if (steps_per_item == 1) return;
  // Long items differ in length, and beside them a new block costs nothing. With one to a thread, the threads that run
  // together stay neighbours in the scene.
  most_waves = 1 << 16;
  least_warps = 2;
}

KernelFacts estimate_kernel(const DeviceLimits& device, uint32_t registers) {
  constexpr uint32_t kAllocationUnit = 256;
  const uint64_t per_warp = divide_up(std::max(registers, 1U) * kWarp, kAllocationUnit) * kAllocationUnit;
  const uint64_t warps_per_sm = std::min<uint64_t>(device.registers_per_sm / per_warp, device.threads_per_sm / kWarp);
  KernelFacts kernel{registers, {}};
  for (uint32_t warps = 1; warps <= std::min<uint64_t>(32, warps_per_sm); ++warps) {
    kernel.resident_blocks.push_back(std::min<uint64_t>(warps_per_sm / warps, device.blocks_per_sm));
  }
  return kernel;
}

LaunchReport plan_launch(const DeviceLimits& device, const KernelFacts& kernel, uint64_t items,
                         const LaunchOverrides& overrides) {
  items = std::max<uint64_t>(items, 1);
  const uint32_t warps = overrides.block > 0
                             ? std::min<uint64_t>(divide_up(overrides.block, kWarp), kernel.resident_blocks.size())
                             : choose_warps(device, kernel, items);
  LaunchReport plan;
  plan.launches = 1;
  plan.block = warps * kWarp;
  plan.sms = device.sms;
  plan.registers = kernel.registers;
  plan.blocks_per_sm = kernel.resident_blocks[warps - 1];
  const uint64_t resident = uint64_t{plan.blocks_per_sm} * device.sms;
  const uint64_t needed = divide_up(items, plan.block);
  // Every thread gets the same number of items, so that no block outlasts the others by a whole item.
  const uint64_t even =
      divide_up(needed, divide_up(needed, std::min<uint64_t>(resident * kernel.most_waves, device.max_grid)));
  plan.grid = std::min<uint64_t>(overrides.grid > 0 ? overrides.grid : even, device.max_grid);

  const auto working = static_cast<double>(std::min<uint64_t>(plan.grid, needed));
  const double threads = static_cast<double>(plan.grid) * plan.block;
  plan.rays_per_thread = static_cast<double>(items) / threads;
  plan.occupancy = static_cast<double>(plan.blocks_per_sm * plan.block) / device.threads_per_sm;
  plan.waves = static_cast<double>(plan.grid) / static_cast<double>(resident);
  plan.fill = std::min(std::min(static_cast<double>(items), threads) / static_cast<double>(resident * plan.block), 1.0);
  plan.sm_share = std::min(working / device.sms, 1.0);
  return plan;
}

uint32_t lanes_to_spread(const DeviceLimits& device, uint64_t items) {
  constexpr uint64_t kSchedulersPerSm = 4;
  return std::bit_ceil(std::clamp<uint64_t>(divide_up(items, device.sms * kSchedulersPerSm), 1, kWarp));
}

uint64_t next_slice(uint64_t wave, uint64_t last_items, double last_ms, double limit_ms) {
  // Cheap items may be followed by costly ones, so slices grow slowly and not far.
  constexpr double kMostGrowth = 4, kMostWaves = 64;
  const double wanted = static_cast<double>(last_items) * std::min(limit_ms / std::max(last_ms, 1e-6), kMostGrowth);
  // Less than a wave would hardly end sooner.
  return wave * static_cast<uint64_t>(std::clamp(wanted / static_cast<double>(wave), 1.0, kMostWaves));
}

}  // namespace rfsim
