#include "cuda/memory_pool.hpp"

#include <algorithm>
#include <bit>

namespace rfsim {

std::shared_ptr<void> MemoryPool::allocate(size_t bytes) {
  // Sizes come in steps of an eighth, so that similar requests share blocks.
  const size_t step = std::max<size_t>(std::bit_floor(bytes) / 8, 512);
  size_t size = (bytes + step - 1) / step * step;
  void* memory = nullptr;
  if (const auto block = idle_.lower_bound(size); block != idle_.end() && block->first <= size + size / 2) {
    size = block->first;
    memory = block->second;
    idle_bytes_ -= size;
    idle_.erase(block);
  } else {
    const GpuContext::Use in_use = context_->use();
    // Enough to keep a large map's buffers between solves, and little of a card that others may share.
    constexpr size_t kMostIdleBytes = size_t{4} << 30;
    if (idle_bytes_ > kMostIdleBytes || cudaMalloc(&memory, size) != cudaSuccess) {
      cudaGetLastError();
      release_idle();
      RF_CUDA(cudaMalloc(&memory, size));
    }
  }
  return {memory, [pool = shared_from_this(), size](void* block) {
            pool->idle_.emplace(size, block);
            pool->idle_bytes_ += size;
          }};
}

void MemoryPool::release_idle() noexcept {
  context_->release([&] {
    for (const auto& block : idle_) RF_CUDA_NOTHROW(cudaFree(block.second));
  });
  idle_.clear();
  idle_bytes_ = 0;
}

}  // namespace rfsim
