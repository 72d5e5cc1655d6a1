#pragma once
// Turns recorded accesses of the traversal into a Profile: what warps do in step, and how their reads reuse caches.

#include <functional>

#include "bench/measure/lockstep.hpp"
#include "bench/record/record.hpp"
#include "sim/device/world.hpp"

namespace rfsim::bench {

/// The warps of a job in launch order.
struct WarpSource {
  uint64_t warps = 0;
  uint64_t warps_per_round = 0;  ///< After this many, the job goes over the same directions again.
  RecordBytes record_bytes{};
  double geometry_bytes = 0;  ///< Of all records.
  /// Called from many threads.
  std::function<WarpAccesses(uint64_t warp)> trace;
};

/// Of all that rays can read of a world.
double traced_bytes(World& world);

/// Replays at most about `budget` warps: whole rounds if they fit, else groups spread evenly over one.
Profile profile_warps(const WarpSource& source, uint32_t budget);

/// From warps that were drawn, in groups of eight, out of launches of `warps_in_launch`.
Profile profile_sample(std::vector<WarpSteps> warps, double warps_in_launch, double geometry_bytes);

}  // namespace rfsim::bench
