#pragma once
// One map from several GPUs, several processes, or both.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "rfsim/job.hpp"

namespace rfsim {

/// The GPUs that `--gpus` names on a host that has `count`: numbers with commas between them, or `all`. A number may
/// be repeated, for several workers on one GPU.
std::vector<int> parse_gpu_list(const std::string& text, int count);

/// Deals a host's GPUs out to its ranks. With more ranks than GPUs, they share.
std::vector<int> gpus_of_rank(const std::vector<int>& gpus, const MpiPlace& place);

/// This process's workers: one for each of its GPUs, or one on the CPU. An empty `gpus` is all of them.
std::vector<std::shared_ptr<Backend>> open_workers(const BackendOptions& options, const std::string& gpus,
                                                   const MpiPlace& place);

/// Solves a scene's map with all workers of all processes, and fails unless they all have the same scene and the same
/// kind of back end. The very first worker does so by calling `lead`, which also does all that is not the map; its
/// outcome is returned, with a report on each worker. Other processes get an empty one.
Outcome solve_as_team(const Scene& scene, const std::vector<std::shared_ptr<Backend>>& workers, Team* processes,
                      const std::function<Outcome(Simulator&, Team*)>& lead);

}  // namespace rfsim
