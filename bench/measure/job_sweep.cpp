#include "bench/measure/job_sweep.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "app/estimate.hpp"
#include "base/stopwatch.hpp"
#include "bench/measure/dry_run.hpp"
#include "bench/model/job_model.hpp"
#include "bench/report/table.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim::bench {
namespace {

/// Times a whole job on a GPU, pass by pass.
class JobTimer {
 public:
  /// Warms up on a small version of the scene, which loads its kernels and uploads its geometry.
  JobTimer(const Scene& scene, std::shared_ptr<Gpu> gpu, std::function<void()> poll)
      : gpu_(std::move(gpu)), poll_(std::move(poll)), simulator_(scene, gpu_) {
    const Scene whole = simulator_.scene();
    Scene small = whole;
    small.solver.rays = std::min<uint64_t>(whole.solver.rays.value_or(UINT64_MAX), 200'000);
    small.receivers.resize(std::min<size_t>(whole.receivers.size(), 32));
    simulator_.set_scene(small);
    solve();
    checksum_.clear();
    simulator_.set_scene(whole);
  }

  /// Throws if repetitions differ in their results.
  JobRun measure(const StoppingRule& rule) {
    JobRun run;
    std::multimap<double, Ledger> by_time;
    for (const Stopwatch clock; !rule.done(run.solver_ms, clock.elapsed_ms());) {
      Solve solved = solve();
      run.solver_ms.push_back(solved.ms);
      by_time.emplace(solved.ms, std::move(solved.ledger));
    }
    run.ledger = std::next(by_time.begin(), (std::ssize(by_time) - 1) / 2)->second;
    return run;
  }

  /// For each pass that takes over a tenth of `adaptive`, the best block size and number of waves.
  std::vector<PassSearch> search(const JobRun& adaptive) {
    constexpr double kLeastShare = 0.1;
    std::vector<PassSearch> searches;
    for (const std::string& pass : all_pass_names()) {
      const double ms = adaptive.ledger.total(pass).ms, share = ms / median(adaptive.solver_ms);
      if (share > kLeastShare) searches.push_back({pass, share, ms, ms});
    }
    if (searches.empty()) return {};
    // One solve tries a shape on every pass. 0 keeps the best so far.
    const auto times_with = [&](LaunchShape shape) {
      GpuExperiment experiment;
      for (const PassSearch& search : searches) {
        experiment.shapes[search.pass] = {shape.block > 0 ? shape.block : search.block,
                                          shape.most_waves > 0 ? shape.most_waves : search.most_waves};
      }
      Ledger ledger = solve(experiment).ledger;
      for (PassSearch& search : searches) {
        const double ms = ledger.total(search.pass).ms;
        if (ms >= search.best_ms) continue;
        search.best_ms = ms;
        search.block = experiment.shapes[search.pass].block;
        search.most_waves = experiment.shapes[search.pass].most_waves;
      }
      return ledger;
    };
    for (const uint32_t block : {32, 64, 128, 256}) times_with({block, 0});
    for (const uint32_t waves : {4, 32, 4096}) times_with({0, waves});
    // Both again, so that a lucky sample does not count.
    const Ledger best = times_with({}), planned = solve().ledger;
    for (PassSearch& search : searches) {
      search.best_ms = best.total(search.pass).ms;
      search.adaptive_ms = planned.total(search.pass).ms;
    }
    return searches;
  }

 private:
  struct Solve {
    double ms = 0;
    Ledger ledger;
  };

  Solve solve(GpuExperiment experiment = {}) {
    Solve solved;
    const auto close_ledger = [](Gpu* gpu) { gpu->ledger = nullptr; };
    const std::unique_ptr<Gpu, decltype(close_ledger)> open_ledger(gpu_.get());
    gpu_->take_work();
    gpu_->ledger = &solved.ledger;
    gpu_->set_experiment(std::move(experiment));
    // With a callback, as the program has one: the host then waits for each launch of rays.
    const Results results = simulator_.solve({.progress = [&](double) { poll_(); }, .keeps_traces = false});
    solved.ms = results.timing_ms.trace + results.timing_ms.download;
    const std::string checksum = result_checksum(results);
    if (const std::string before = std::exchange(checksum_, checksum); !before.empty() && before != checksum)
      throw std::runtime_error("two runs of the same job gave different results");
    return solved;
  }

  std::shared_ptr<Gpu> gpu_;
  std::function<void()> poll_;
  Simulator simulator_;
  std::string checksum_;
};

/// A whole job is what users come for, and gets more time than a point.
double job_allowance_ms(const SweepSettings& settings) {
  return 10 * settings.longest_run_ms;
}

void measure_job(const SweepContext& sweep, const JobPlan& plan, const Scene& scene, Job& job) {
  const SweepSettings& settings = sweep.settings;
  const StoppingRule rule{.noise = 0.01, .budget_ms = 2 * settings.stopping.budget_ms, .min_samples = 3};
  {
    JobTimer timer(scene, sweep.backends.gpu(), sweep.poll);
    job.runs.push_back(timer.measure(rule));
    const bool is_short = median(job.runs.front().solver_ms) < settings.longest_run_ms;
    if (plan.held_out && is_short && settings.has_axis("search")) job.searches = timer.search(job.runs.front());
  }
  if (!settings.has_axis("sms") || settings.sms.empty()) return;
  const auto sms = static_cast<uint32_t>(settings.sms.front());
  // On a partition, the jobs that the model is fitted to tell it work from waiting. The shorter ones are enough.
  const double longest_ms = plan.held_out ? job_allowance_ms(settings) : 0.9 * settings.longest_run_ms;
  if (job.runs.front().ledger.total().ms * sweep.record.machine.gpu->sms / sms > longest_ms) return;
  JobTimer timer(scene, sweep.backends.gpu(sms), sweep.poll);
  job.runs.push_back(timer.measure({.noise = 0.01, .budget_ms = settings.stopping.budget_ms, .min_samples = 1}));
  job.runs.back().sms = sweep.backends.gpu(sms)->facts().limits.sms;
}

}  // namespace

void try_ncu(const SweepContext& sweep, const std::string& what, const std::function<void()>& read) {
  if (!sweep.settings.ncu) return;
  try {
    read();
  } catch (const Cancelled&) {
    throw;
  } catch (const std::runtime_error& error) {
    sweep.record.left_out.push_back(what + ": " + error.what());
    sweep.settings.ncu = false;
  }
}

void time_cold_job(const SweepContext& sweep, const std::string& name, const Scene& scene, bool try_gpu) {
  sweep.announce(name + ": cold starts");
  sweep.children.set_scene(scene_to_yaml(scene));
  const BackendEstimate estimate = estimate_backend(scene, sweep.record.machine.threads);
  for (const std::string mode : {"gpu", "cpu"}) {
    if (mode == "gpu" ? !try_gpu : try_gpu && !sweep.settings.has_axis("cpu")) continue;
    ColdRun run;
    run.work.scene = name;
    run.mode = mode;
    run.skipped = "it would take too long";
    if ((mode == "cpu" ? estimate.cpu_ms : estimate_gpu_ms(scene)) < job_allowance_ms(sweep.settings) / 2)
      run = sweep.children.cold_run(run.work, mode, 3, 12 * sweep.settings.stopping.budget_ms);
    run.chosen_by_auto = try_gpu && (mode == "gpu") == estimate.prefers_gpu;
    sweep.record.cold_runs.push_back(run);
  }
}

void sweep_job(const SweepContext& sweep, const JobPlan& plan, const Scene& scene, double load_ms) {
  sweep.announce(plan.name);
  Record& record = sweep.record;
  Job job;
  job.name = plan.name;
  job.held_out = plan.held_out;
  job.prepare_ms = load_ms;
  try {
    dry_run(scene, sweep.settings.dry_run_rays, record.machine.threads, sweep.poll, job);
    if (record.machine.gpu && job.unmodelled.empty()) {
      const double ms = recorded_job_model().predict(job, job.expected, *record.machine.gpu).solver_ms();
      if (ms < job_allowance_ms(sweep.settings)) {
        measure_job(sweep, plan, scene, job);
      } else {
        record.left_out.push_back(
            fmt::format("Timing {}, which is predicted to take {}: raise longest_run to a tenth of that.", plan.name,
                        time_text(ms)));
      }
    }
    if (plan.is_counted && job.run()) {
      try_ncu(sweep, fmt::format("Counts from ncu, from {} on", job.name), [&] {
        sweep.children.set_scene(scene_to_yaml(scene));
        job.counters = sweep.children.count_instructions(job.as_it_stands());
      });
    }
  } catch (const std::bad_alloc&) {
    record.left_out.push_back(fmt::format("Timing {}, for which memory ran out.", plan.name));
    if (job.expected.tallies.empty()) return;
  }
  record.jobs.push_back(std::move(job));
}

}  // namespace rfsim::bench
