#include "sim/cpu/spare_blocks.hpp"

#include <sys/mman.h>

#include <cstdlib>

#include "geometry/large_array.hpp"

namespace rfsim {

std::shared_ptr<void> SpareBlocks::allocate(size_t bytes) {
  const size_t size = (bytes + kHugePage - 1) / kHugePage * kHugePage;
  void* memory = nullptr;
  if (const std::lock_guard lock(mutex_); spare_.contains(size)) {
    memory = spare_.extract(size).mapped().release();
    spare_bytes_ -= size;
  } else {
    memory = std::aligned_alloc(kHugePage, size);
    if (memory == nullptr) throw std::bad_alloc();
    // Deposits land all over a map; with small pages most of them would miss the TLB.
    madvise(memory, size, MADV_HUGEPAGE);
  }
  return {memory, [owner = shared_from_this(), size](void* returned) {
            // Holds the sums of a million cells, so that the next solve need not fault them in again.
            constexpr size_t kMostSpareBytes = size_t{384} << 20;
            Block block(returned, std::free);
            const std::lock_guard lock(owner->mutex_);
            if (size > kMostSpareBytes) return;
            if (owner->spare_bytes_ + size > kMostSpareBytes) {
              owner->spare_.clear();
              owner->spare_bytes_ = 0;
            }
            owner->spare_.emplace(size, std::move(block));
            owner->spare_bytes_ += size;
          }};
}

}  // namespace rfsim
