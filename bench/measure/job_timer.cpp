#include "bench/measure/job_timer.hpp"

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "bench/measure/scene_timer.hpp"

namespace rfsim::bench {

JobTimer::JobTimer(const Scene& scene, std::shared_ptr<Gpu> gpu, std::function<void()> poll)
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

JobTimer::Solve JobTimer::solve(GpuExperiment experiment) {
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

JobRun JobTimer::measure(const StoppingRule& rule) {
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

std::vector<PassSearch> JobTimer::search(const JobRun& adaptive) {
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

}  // namespace rfsim::bench
