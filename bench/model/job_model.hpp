#pragma once
// Predicts a whole job's solver on any card, launch by launch. docs/sweep-model.md has the equations.

#include <map>
#include <string>

#include "bench/model/kernel_model.hpp"

namespace rfsim::bench {

/// What a pass costs, whatever the card. A unit of its work is a segment if it traces, and else a step.
struct PassCost {
  double instructions = 600;  ///< Beside the traversal: for each segment that a warp ends, or each step that it takes.
  double waiting = 1;         ///< A lone warp's time, over that of a ray kernel's with the same instructions.
  double launch_us = 5;
  double tail = 1;         ///< The wait for its slowest warp, over what the sample suggests.
  double coherence = 0.1;  ///< For rays: the power of a launch's size with which its idle lanes dwindle.
  // Counted by ncu, for a unit of work.
  double fp64_instructions = 0, dram_bytes = 0;
  uint32_t registers = 32;
};

/// What the host adds, between launches. It is taken not to depend on the card.
struct HostCost {
  double solve_us = 200, launch_us = 4, byte_ns = 0.1, path_ns = 100, lit_patch_us = 1;
};

struct JobTime {
  std::map<std::string, double> pass_ms;
  double host_ms = 0;

  [[nodiscard]] double solver_ms() const;
};

struct JobModel {
  std::map<std::string, PassCost> passes;
  HostCost host;
  bool fitted = false;  ///< To this sweep; otherwise to the recorded one.

  /// What a job does that no figure can be given for; empty if there is nothing.
  [[nodiscard]] std::string unmodelled(const Job& job) const;
  /// `ledger` is the job's: as expected, or as counted on a GPU. Its times are not looked at.
  [[nodiscard]] JobTime predict(const Job& job, const Ledger& ledger, const Card& card) const;
  /// The best figure for another card. What was measured of the job is carried over by the model's ratios.
  [[nodiscard]] JobTime forecast(const Record& record, const Job& job, const Card& card) const;
};

/// The GPU as a run had it.
Card card_of_run(const Record& record, const JobRun& run);

double tally_ms(const PassCost& cost, const PassTally& tally, const PassProfile* profile, const Card& card);
double host_ms(const HostCost& cost, const Ledger& ledger);

/// Fits to the jobs that are not held out. What they do not tell comes from the recorded sweep.
JobModel fit_jobs(const Record& record);
const JobModel& recorded_job_model();

/// A held-out job's measured time beside the predictions of it.
struct JobCheck {
  const Job* job = nullptr;
  uint32_t sms = 0;
  double measured_ms = 0;
  double from_counts_ms = 0;  ///< Knowing how many launches and segments the GPU had, but none of its times.
  double from_host_ms = 0;    ///< From the dry run alone.
};

std::vector<JobCheck> check_jobs(const Record& record, const JobModel& model);

}  // namespace rfsim::bench
