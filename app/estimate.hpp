#pragma once
// `--backend auto`. The estimate rests on the scene and the number of threads alone, never on a clock, so one
// machine always chooses the same way.

#include <filesystem>
#include <string>
#include <vector>

#include "rfsim/simulator.hpp"
#include "sim/plan/memory.hpp"

namespace rfsim {

/// What using a GPU adds to a job: loading the driver, creating the context, and tearing both down.
inline constexpr double kGpuStartMs = 380;

/// Whether this build has GPU code and this machine a device node for it. Unlike asking the driver, it takes no time.
bool gpu_may_be_present();

struct BackendEstimate {
  double cpu_ms = 0;  ///< Without what a GPU has to do as well.
  bool prefers_gpu = false;
  std::string reason;
};

/// `threads` 0 is every core that this process may use.
BackendEstimate estimate_backend(const Scene& scene, unsigned threads);

/// The solver on an H100, without preparing the geometry to find out.
double estimate_gpu_ms(const Scene& scene);

/// What a job is predicted to take, for `--check`.
struct JobEstimate {
  double cpu_s = 0, gpu_s = 0;  ///< For the solver: on this machine's threads, and on an H100.
  unsigned threads = 0;
  size_t traces = 0;  ///< Of the map, at each height.
  double traced_share = 1;
  MemoryNeeds memory;
  Warnings warnings;
};

/// Throws InputError if the results of one solve surely do not fit the host's memory.
void check_results_fit(const Scene& scene);
/// The same for all time steps together. `paths` are those of one step, or null while they are not known.
void check_steps_fit(const Scene& scene, const PathResults* paths);

JobEstimate estimate_job(const Simulator& simulator, unsigned threads);

/// Whether a scene file asks for so many rays that the estimate will prefer a GPU whatever its geometry, which lets
/// the GPU start while that loads. False for a file with mistakes, which loading then reports.
bool surely_prefers_gpu(const std::filesystem::path& scene_file, const std::vector<std::string>& overrides,
                        unsigned threads);

}  // namespace rfsim
