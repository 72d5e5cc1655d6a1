#pragma once
// The GPU back end as the rest of rfsim sees it. Everything here can be called in a build without CUDA.

#include <memory>
#include <string>
#include <vector>

#include "cuda/launch_plan.hpp"
#include "sim/backend/processor.hpp"

namespace rfsim {

struct GpuFacts {
  int index = 0;
  std::string name;
  int major = 0, minor = 0;  ///< Compute capability.
  DeviceLimits limits;
  double clock_mhz = 0;
  double bandwidth_gb_s = 0;
  size_t l2_bytes = 0, memory_bytes = 0;
  int driver_version = 0, runtime_version = 0;  ///< As CUDA gives them: 12040 is 12.4.
  bool native_code = false;                     ///< Else the driver compiles PTX at start-up.
};

struct GpuCount {
  int count = 0;
  std::string why_none;
};

/// Starts the driver, but no context.
GpuCount count_gpus();
GpuFacts gpu_facts(int index);
/// The architectures that this build has code for, such as "80-real 90-real 90-virtual"; empty without CUDA.
std::string built_architectures();

class Gpu : public Processor {
 public:
  /// `limits.sms` is the partition's, if there is one. Waits for start-up.
  virtual const GpuFacts& facts() = 0;
  virtual size_t free_memory() = 0;
  /// Evicts everything from the L2 cache just before each of the following launches of a ray kernel, or stops that.
  virtual void flush_l2_before_rays(bool flush) = 0;
};

/// Returns at once, and creates the context in the background. With `sms` above 0 it runs on a partition of at least
/// that many SMs (a green context; CUDA 12.4 and later). Failures are thrown by the first call that needs the GPU.
std::shared_ptr<Gpu> open_gpu(int index = 0, uint32_t sms = 0);

}  // namespace rfsim
