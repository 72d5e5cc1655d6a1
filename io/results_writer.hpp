#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "rfsim/job.hpp"

namespace rfsim {

/// Writes the files of a run in parallel, into a folder that holds at most those of its time steps, and returns the
/// run's timings with the writing added. `poll` is called now and then, from any thread; throw from it to stop.
Timings write_outcome(const Outcome& outcome, const std::filesystem::path& folder, const std::function<void()>& poll);

}  // namespace rfsim
