#pragma once
// What the program says. Results go to standard output; progress and warnings to standard error.

#include <filesystem>

#include "app/estimate.hpp"
#include "base/stopwatch.hpp"
#include "io/results/planned_files.hpp"
#include "rfsim/job.hpp"

namespace rfsim {

/// Appears once a run has lasted half a second, and only at a terminal.
class ProgressBar {
 public:
  ProgressBar();
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar();

  void show(double share_done);
  void erase();

 private:
  bool at_terminal_;
  bool visible_ = false;
  std::optional<Stopwatch> watch_;
  double next_ms_ = 500;
};

void print_warnings(const Warnings& warnings);
void print_outcome(const Outcome& outcome, const std::filesystem::path& out);
/// What a run of the scene would do and write.
void print_plan(const Scene& scene, uint64_t triangles, const JobEstimate& estimate, JobKind kind);

void print_difference(const std::vector<LayerChange>& changes, const std::vector<SettingChange>& settings,
                      const std::filesystem::path& out);

}  // namespace rfsim
