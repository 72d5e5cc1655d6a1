#include "bench/measure/job_sweep.hpp"

#include <fmt/core.h>

#include "app/estimate.hpp"
#include "bench/measure/dry_run.hpp"
#include "bench/measure/job_timer.hpp"
#include "bench/model/job_model.hpp"
#include "bench/report/table.hpp"
#include "rfsim/scene_file.hpp"

namespace rfsim::bench {
namespace {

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

void count_instructions(const SweepContext& sweep, const Scene& scene, Job& job) {
  try {
    sweep.children->set_scene(scene_to_yaml(scene));
    job.counters = sweep.children->count_instructions(job.as_it_stands());
  } catch (const Cancelled&) {
    throw;
  } catch (const std::runtime_error& error) {
    sweep.record.left_out.push_back(fmt::format("Counts from ncu, from {} on: {}", job.name, error.what()));
    sweep.settings.ncu = false;
  }
}

}  // namespace

void time_cold_job(const SweepContext& sweep, const std::string& name, const Scene& scene, bool try_gpu) {
  sweep.announce(name + ": cold starts");
  sweep.children->set_scene(scene_to_yaml(scene));
  const BackendEstimate estimate = estimate_backend(scene, sweep.record.machine.threads);
  for (const std::string mode : {"gpu", "cpu"}) {
    if (mode == "gpu" ? !try_gpu : try_gpu && !sweep.settings.has_axis("cpu")) continue;
    ColdRun run;
    run.work.scene = name;
    run.mode = mode;
    run.skipped = "it would take too long";
    if ((mode == "cpu" ? estimate.cpu_ms : estimate_gpu_ms(scene)) < job_allowance_ms(sweep.settings) / 2)
      run = sweep.children->cold_run(run.work, mode, 3, 12 * sweep.settings.stopping.budget_ms);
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
    if (plan.is_counted && sweep.settings.ncu && sweep.children && job.run()) count_instructions(sweep, scene, job);
  } catch (const std::bad_alloc&) {
    record.left_out.push_back(fmt::format("Timing {}, for which memory ran out.", plan.name));
    if (job.expected.tallies.empty()) return;
  }
  record.jobs.push_back(std::move(job));
}

}  // namespace rfsim::bench
