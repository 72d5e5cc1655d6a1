#pragma once
// Runs the production ray loop and the GPU's traversal on the host, and records what each lane of a warp reads.

#include <array>
#include <memory>
#include <vector>

#include "rfsim/simulator.hpp"

namespace rfsim {

enum class AccessKind : uint8_t { node, triangle, face };

struct Access {
  AccessKind kind;
  uint8_t segment;  ///< Which of the ray's segments, from 0.
  uint32_t index;   ///< Into the array of that kind.
};

size_t record_bytes(AccessKind kind);

/// The reads of each lane, in order. A segment's `face`, if it has one, comes last.
using WarpAccesses = std::array<std::vector<Access>, 32>;

/// Probes the rays that the first transmitter launches for the simulator's map without a guide, on any back end.
class RayProbe {
 public:
  explicit RayProbe(const Simulator& simulator);
  ~RayProbe();

  /// In all rounds, numbered as the kernel's threads take them.
  [[nodiscard]] uint64_t warps() const;
  /// Any thread may call this.
  [[nodiscard]] WarpAccesses record(uint64_t warp) const;

 private:
  struct Job;
  std::unique_ptr<Job> job_;
};

}  // namespace rfsim
