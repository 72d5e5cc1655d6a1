#pragma once
// The one kernel, instantiated for each pass. Included only where CudaRunner::run is defined for a family of passes.

#include "cuda/cuda_backend.hpp"
#include "geometry/kernel/traversal.hpp"
#include "sim/kernel/pass.hpp"

namespace rfsim {

/// A pass may set `kMaxRegisters` to trade spills for occupancy: 128 lets an SM hold 16 warps, 80 lets it hold 24, and
/// 64 lets it hold 32.
template <class Pass, class = void>
inline constexpr int kRegisterLimit = 255;
template <class Pass>
inline constexpr int kRegisterLimit<Pass, std::void_t<decltype(Pass::kMaxRegisters)>> = Pass::kMaxRegisters;

/// The limit is imposed as the number of threads that must fit on an SM, in as few blocks as can hold them.
template <class Pass>
struct LaunchBounds {
  static constexpr int kWarps = 2048 / kRegisterLimit<Pass> / 4 * 4;
  static constexpr int kBlocks = kWarps > 32 ? 2 : 1;
  static constexpr int kThreads = 32 * kWarps / kBlocks;
};

template <class Pass>
__global__ void __launch_bounds__(LaunchBounds<Pass>::kThreads, LaunchBounds<Pass>::kBlocks)
    pass_kernel(const Pass pass, const BvhView bvh, uint64_t first, uint64_t end, uint32_t few_lanes,
                uint64_t* segment_counter) {
  const BvhTracer tracer{bvh};
  const uint32_t idle_bits = kItemsPartWays<Pass> ? __clz(few_lanes) - __clz(32) : 0;
  const uint64_t stride = uint64_t{gridDim.x} * blockDim.x >> idle_bits;
  uint64_t segments = 0;
  // The loop is the same for a whole warp, whose lanes then start each item together.
  for (uint64_t base = first + ((uint64_t{blockIdx.x} * blockDim.x + (threadIdx.x & ~31U)) >> idle_bits); base < end;
       base += stride) {
    const uint64_t item = base + threadIdx.x % 32;
    if (item < end && threadIdx.x % 32 < 32U >> idle_bits) segments += run_item(pass, tracer, item);
    __syncwarp();
  }
  for (int lanes = 16; lanes > 0; lanes /= 2) segments += __shfl_down_sync(~0U, segments, lanes);
  if (threadIdx.x % 32 == 0 && segments > 0) atomic_add(segment_counter, segments);
}

template <class Pass>
const void* kernel_of(const Pass* /*kind*/ = nullptr) {
  return reinterpret_cast<const void*>(&pass_kernel<Pass>);
}

template <class Pass>
Launch launch_of(const Pass& /*kind*/, Launch launch) {
  launch.items_part_ways = kItemsPartWays<Pass>;
  return launch;
}

}  // namespace rfsim
