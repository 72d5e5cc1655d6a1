#pragma once
// The GPU back end as the rest of rfsim sees it. Everything here can be called in a build without CUDA.

#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "cuda/architectures.hpp"
#include "cuda/launch_plan.hpp"
#include "sim/device/processor.hpp"

namespace rfsim {

struct GpuFacts {
  int index = 0;
  std::string name;
  int major = 0, minor = 0;  ///< Compute capability.
  DeviceLimits limits;
  double clock_mhz = 0;
  double bandwidth_gb_s = 0;
  size_t l2_bytes = 0, memory_bytes = 0;
  size_t most_shared_bytes = 0;                 ///< Of an SM.
  int driver_version = 0, runtime_version = 0;  ///< As CUDA gives them: 12040 is 12.4.
  CodeFit code;
  bool has_watchdog = false;  ///< It drives a display, and long kernels are killed.
};

struct GpuCount {
  int count = 0;
  std::string why_none;
};

/// Starts the driver, but no context.
GpuCount count_gpus();
GpuFacts gpu_facts(int index);
/// Quicker than all the facts.
CodeFit gpu_code_fit(int index);
/// Creates a context, and returns why that failed; empty if it did not.
std::string why_gpu_cannot_start(int index);
/// The architectures that this build has code for, such as "80-real 90-real 90-virtual"; empty without CUDA.
std::string built_architectures();

/// A GPU could not be started, or this build has no code for it.
class GpuUnusable : public std::runtime_error {
 public:
  using runtime_error::runtime_error;
};

/// Departures from how a GPU is normally run, for the sweep. None changes a result.
struct GpuExperiment {
  bool flushes_l2 = false;  ///< Just before each launch of a ray kernel.
  uint32_t shared_kb = 0;   ///< Taken from L1 and left unused. 0 leaves it to the driver.
  std::map<std::string, LaunchShape, std::less<>> shapes{};  ///< By pass; those under "" are for all others.
};

class Gpu : public Processor {
 public:
  /// `limits.sms` is the partition's, if there is one. Waits for start-up.
  virtual const GpuFacts& facts() = 0;
  virtual size_t free_memory() = 0;
  virtual void set_experiment(GpuExperiment experiment) = 0;
  /// Slices launches so that each takes about this long; 0 leaves them whole. It is set for a GPU with a watchdog.
  virtual void limit_launches(double ms) = 0;
};

/// Returns at once, and creates the context in the background. With `sms` above 0 it runs on a partition of at least
/// that many SMs (a green context; CUDA 12.4 and later). The first call that needs the GPU throws
/// GpuUnusable if it failed to start.
std::shared_ptr<Gpu> open_gpu(int index = 0, uint32_t sms = 0);

}  // namespace rfsim
