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
  const ChildRunner& children;
  std::function<void()> poll;
  std::function<void(const std::string&)> announce;
};

/// Calls `read` if ncu is asked for. After a failure, `what` is noted as left out, and ncu is not tried again.
void try_ncu(const SweepContext& sweep, const std::string& what, const std::function<void()>& read);

/// Times a job in new processes: on the GPU, and on the CPU unless that is expected to take too long.
void time_cold_job(const SweepContext& sweep, const std::string& name, const Scene& scene, bool try_gpu);

/// Makes a dry run of a job, and measures it if there is a GPU.
void sweep_job(const SweepContext& sweep, const JobPlan& plan, const Scene& scene, double load_ms);

}  // namespace rfsim::bench
