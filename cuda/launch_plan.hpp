#pragma once
// Chooses how to launch a kernel. Pure functions of plain data, so that they can be tested for any card.

#include <cstdint>
#include <vector>

#include "rfsim/results.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

struct DeviceLimits {
  uint32_t sms = 0;  ///< Those available to this run.
  uint32_t threads_per_sm = 2048;
  uint32_t blocks_per_sm = 32;
  uint32_t registers_per_sm = 65536;
  uint32_t max_grid = 0x7FFFFFFF;
};

struct KernelFacts {
  uint32_t registers = 0;  ///< Per thread.
  /// Entry w - 1: how many blocks of w warps fit on one SM. It ends at the largest block the kernel can have.
  std::vector<uint32_t> resident_blocks;
  /// In a job too small to fill the device, this many warps stay in one block.
  uint32_t warps_together = 1;
  /// Enough waves that the last, partly empty one costs little; beyond them, threads take several items each.
  uint32_t most_waves = 32;
  uint32_t least_warps = 4;  ///< In a block of a job that fills the device.

  /// For what a launch's items are like.
  void suit(bool is_ray_kernel, uint32_t steps_per_item);
};

/// A way to launch a pass, whatever its number of items. 0 leaves either to the planner.
struct LaunchShape {
  uint32_t block = 0, most_waves = 0;
};

/// Warps of launched rays that share a patch of directions. In a small job they wait on memory, and fetch the same
/// nodes: sharing an SM's cache then gains more than spreading over all SMs.
inline constexpr uint32_t kRayWarpsTogether = 8;

/// What the occupancy API would say of a kernel without shared memory, for a card that is not here.
KernelFacts estimate_kernel(const DeviceLimits& device, uint32_t registers);

/// Each thread takes every (grid x block)-th item. Overrides are kept as far as the device and kernel allow, and a
/// block is rounded up to whole warps.
LaunchReport plan_launch(const DeviceLimits& device, const KernelFacts& kernel, uint64_t items,
                         const LaunchOverrides& overrides = {});

/// How many items that part ways a warp should take: a power of two, and as few as leave no scheduler with two warps.
uint32_t lanes_to_spread(const DeviceLimits& device, uint64_t items);

/// The items of the next slice of a launch that must not take much over `limit_ms`, given what the last one took.
/// `wave` is the number of threads that can be resident, which is also the first slice.
uint64_t next_slice(uint64_t wave, uint64_t last_items, double last_ms, double limit_ms);

}  // namespace rfsim
