#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "rfsim/job.hpp"

namespace rfsim {

struct PlannedFile {
  std::string name;
  double bytes = 0;  ///< 0 where the size depends on the results.
};

/// The files that a run of this scene will write.
std::vector<PlannedFile> planned_files(const Scene& scene, bool calibrating);

/// Writes every file of a run into an empty folder, in parallel, and returns the run's timings with the writing
/// added. `poll` is called now and then, from any thread; throw from it to stop.
Timings write_outcome(const Outcome& outcome, const std::filesystem::path& folder, const std::function<void()>& poll);

}  // namespace rfsim
