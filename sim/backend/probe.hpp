#pragma once
// Runs the production ray loop and the GPU's traversal on the host, and records what each lane of a warp reads.

#include <memory>

#include "rfsim/scene.hpp"
#include "sim/backend/emulation.hpp"
#include "sim/device/world.hpp"

namespace rfsim {

/// Probes the rays that the first transmitter launches for a scene's map without a guide, on any back end.
class RayProbe {
 public:
  RayProbe(Scene scene, World& world);
  ~RayProbe();

  /// In all rounds, numbered as the kernel's threads take them.
  [[nodiscard]] uint64_t warps() const;
  /// In the rounds that are traced side by side.
  [[nodiscard]] uint64_t warps_per_round() const;
  /// Any thread may call this.
  [[nodiscard]] WarpAccesses record(uint64_t warp) const;

 private:
  struct Job;
  std::unique_ptr<Job> job_;
};

}  // namespace rfsim
