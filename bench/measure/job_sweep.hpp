#pragma once
// The part of a sweep that is about whole jobs.

#include "bench/measure/child.hpp"
#include "bench/measure/job_plan.hpp"
#include "bench/measure/scene_timer.hpp"

namespace rfsim::bench {

/// What the parts of a sweep share.
struct SweepContext {
  SweepSettings& settings;
  Record& record;
  BackendSet& backends;
  const ChildRunner* children;  ///< Null if the program's path is not known.
  std::function<void()> poll;
  std::function<void(const std::string&)> announce;
};

/// Times a job in new processes: on the GPU, and on the CPU unless that is expected to take too long.
void time_cold_job(const SweepContext& sweep, const std::string& name, const Scene& scene, bool try_gpu);

/// Makes a dry run of a job, and measures it if there is a GPU.
void sweep_job(const SweepContext& sweep, const JobPlan& plan, const Scene& scene, double load_ms);

}  // namespace rfsim::bench
