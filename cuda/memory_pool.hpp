#pragma once

#include <map>
#include <memory>

#include "cuda/context.hpp"

namespace rfsim {

/// Device memory that is kept for reuse, since cudaMalloc and cudaFree take longer than a small job. All work is on
/// one stream, so a block can be handed out again while the kernel that used it is still running.
class MemoryPool : public std::enable_shared_from_this<MemoryPool> {
 public:
  explicit MemoryPool(std::shared_ptr<const GpuContext> context) : context_(std::move(context)) {}
  MemoryPool(const MemoryPool&) = delete;
  MemoryPool& operator=(const MemoryPool&) = delete;
  ~MemoryPool() { release_idle(); }

  std::shared_ptr<void> allocate(size_t bytes);
  [[nodiscard]] size_t idle_bytes() const { return idle_bytes_; }
  void release_idle() noexcept;

 private:
  std::shared_ptr<const GpuContext> context_;
  std::multimap<size_t, void*> idle_;
  size_t idle_bytes_ = 0;
};

}  // namespace rfsim
