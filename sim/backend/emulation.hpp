#pragma once
// Runs passes on the host as a GPU's threads do: each item by itself, with the GPU's traversal.

#include <array>
#include <vector>

#include "sim/device/processor.hpp"

namespace rfsim {

/// Does the items [begin, end), and returns their segments.
uint64_t run_as_on_gpu(const MapPass& pass, BvhView bvh, uint64_t begin, uint64_t end);
uint64_t run_as_on_gpu(const PathPass& pass, BvhView bvh, uint64_t begin, uint64_t end);

struct Access {
  AccessKind kind;
  uint32_t segment;  ///< Which of the item's queries, from 0.
  uint32_t index;    ///< Into the array of that kind.
};

size_t record_bytes(AccessKind kind);

/// The reads of each lane, in order. A segment's `face`, if it has one, comes last.
using WarpAccesses = std::array<std::vector<Access>, 32>;

/// The watcher that trees need for their reads to be recorded.
void note_access(AccessKind kind, uint32_t index);

/// While it lives, this thread's reads go to `accesses`.
class AccessRecorder {
 public:
  explicit AccessRecorder(std::vector<Access>& accesses);
  AccessRecorder(const AccessRecorder&) = delete;
  AccessRecorder& operator=(const AccessRecorder&) = delete;
  ~AccessRecorder();

 private:
  friend void note_access(AccessKind kind, uint32_t index);
  std::vector<Access>& accesses_;
  uint32_t queries_ = 0;
};

/// Does at most 32 items, notes what each reads, and returns their segments.
template <class Family>
uint64_t record_warp(const Family& pass, BvhView bvh, uint64_t begin, uint64_t end, WarpAccesses& lanes) {
  uint64_t segments = 0;
  for (uint64_t item = begin; item < end; ++item) {
    const AccessRecorder recorder(lanes.at(item - begin));
    segments += run_as_on_gpu(pass, bvh, item, item + 1);
  }
  return segments;
}

}  // namespace rfsim
