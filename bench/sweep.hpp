#pragma once
// The entry points behind `rfsim --sweep` and `rfsim --compare`. Wrong input throws InputError.

#include <filesystem>
#include <functional>
#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "rfsim/backend.hpp"

namespace rfsim {

struct SweepRequest {
  std::optional<std::filesystem::path> settings_file;  ///< sweep.yaml.
  std::optional<std::filesystem::path> scene_file;     ///< The user's own job, instead of generated cities.
  std::vector<std::string> overrides;                  ///< `--set`, for `scene_file`.
  bool quick = false;
  BackendOptions backend{};  ///< `automatic` takes a GPU if there is one. Its threads are what "all threads" means.
  std::filesystem::path out;
  /// The rfsim program, which cold starts run as a child process.
  std::filesystem::path program;
  /// Called several times a second. If it throws Cancelled, the finished points are saved and that is passed on.
  std::function<void()> poll;
};

/// Writes sweep.json, sweep.csv and report.html. Tables and findings go to `results`, progress to `log`.
void run_sweep(const SweepRequest& request, std::ostream& results, std::ostream& log);

/// Overlays stored sweeps in `out`/report.html. One sweep alone is analysed again, with the model fitted afresh.
void compare_sweeps(const std::vector<std::filesystem::path>& files, const std::filesystem::path& out,
                    std::ostream& results);

}  // namespace rfsim
