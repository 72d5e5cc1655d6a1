#include "app/team_solve.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <numeric>
#include <sstream>

#include "app/fingerprint.hpp"
#include "app/solve_outcome.hpp"
#include "app/team.hpp"
#include "base/stopwatch.hpp"
#include "base/text.hpp"
#include "cuda/gpu.hpp"
#include "io/format/checksum.hpp"
#include "sim/plan/memory.hpp"
#include "sim/scene/defaults.hpp"
#include "sim/scene/motion.hpp"

namespace rfsim {
namespace {

/// Every worker's value, by rank. Each adds its own to zeros.
template <class Plain>
std::vector<Plain> gather_from_all(Team& team, const Plain& own) {
  static_assert(std::is_trivially_copyable_v<Plain> && sizeof(Plain) % sizeof(uint64_t) == 0);
  constexpr size_t kWords = sizeof(Plain) / sizeof(uint64_t);
  std::vector<uint64_t> words(team.size() * kWords);
  std::memcpy(&words[team.rank() * kWords], &own, sizeof own);
  team.sum(words.data(), words.size());
  std::vector<Plain> all(team.size());
  std::memcpy(static_cast<void*>(all.data()), words.data(), words.size() * sizeof(uint64_t));
  return all;
}

struct Introduction {
  std::array<char, 64> host{}, device{};
  uint64_t job = 0;
  uint64_t on_cpu = 0;
};

struct WorkerTimes {
  Timings timing_ms;
  double waiting_ms = 0;
};

/// Keeps the time spent in sums, most of which is waiting for slower workers, apart from this worker's own.
class TimedTeam final : public Team {
 public:
  explicit TimedTeam(Team& team) : team_(team) {}

  [[nodiscard]] uint32_t rank() const override { return team_.rank(); }
  [[nodiscard]] uint32_t size() const override { return team_.size(); }
  void sum(uint64_t* numbers, size_t count) override {
    const Stopwatch clock;
    team_.sum(numbers, count);
    waiting_ms_ += clock.elapsed_ms();
  }
  [[nodiscard]] double waiting_ms() const { return waiting_ms_; }

 private:
  Team& team_;
  double waiting_ms_ = 0;
};

/// Returns once every worker's device has started, so that a slow start is nobody's trace time.
std::vector<Introduction> introduce(Team& team, Backend& backend, uint64_t job) {
  Introduction own{.job = job, .on_cpu = backend.is_host()};
  gethostname(own.host.data(), own.host.size() - 1);
  backend.start_up().device.copy(own.device.data(), own.device.size() - 1);
  std::vector<Introduction> all = gather_from_all(team, own);
  for (size_t rank = 1; rank < all.size(); ++rank) {
    if (all[rank].job != all[0].job) {
      throw InputError(
          fmt::format("worker {} on {} has another scene than worker 0 on {}; all need the same files and "
                      "the same command",
                      rank, all[rank].host.data(), all[0].host.data()));
    }
    if (all[rank].on_cpu != all[0].on_cpu) {
      throw std::runtime_error(
          fmt::format("of the workers on {} and {}, only one has a GPU; choose --backend cpu, or "
                      "hosts that all have one",
                      all[0].host.data(), all[rank].host.data()));
    }
  }
  return all;
}

Scene map_alone(Scene scene) {
  stop_looking(scene);
  remove_links(scene);
  return scene;
}

void report_workers(const std::vector<Introduction>& workers, const std::vector<WorkerTimes>& times, Outcome& outcome) {
  for (size_t rank = 0; rank < workers.size(); ++rank) {
    const Timings& ms = times[rank].timing_ms;
    outcome.workers.push_back({.host = workers[rank].host.data(),
                               .device = workers[rank].device.data(),
                               .device_init = ms.device_init,
                               .build = ms.build,
                               .upload = ms.upload,
                               .trace = ms.trace - times[rank].waiting_ms,
                               .wait = times[rank].waiting_ms});
  }
  Warnings& warnings = outcome.results.warnings;
  if (std::ranges::any_of(workers, [&](const Introduction& w) { return w.device != workers[0].device; })) {
    warnings.add(
        "workers_differ", {},
        "the workers' processors differ, so the map may differ in its last bits from any one's, and the slowest sets "
        "the pace");
  }
  if (workers.size() > 1 && outcome.results.paths) {
    warnings.add("receivers_not_shared", {}, "only maps are shared among workers; the first solved all receivers");
  }
}

}  // namespace

std::vector<int> parse_gpu_list(const std::string& text, int count) {
  constexpr size_t kMostWorkers = 64;
  std::vector<int> gpus;
  if (lower_case(trimmed(text)) == "all") {
    gpus.resize(count);
    std::iota(gpus.begin(), gpus.end(), 0);
    return gpus;
  }
  std::istringstream items(text + ",");
  for (std::string item; std::getline(items, item, ',');) {
    const std::string_view word = trimmed(item);
    int index = -1;
    const auto parsed = std::from_chars(word.data(), word.data() + word.size(), index);
    if (parsed.ptr != word.data() + word.size() || index < 0) {
      throw InputError("--gpus takes numbers such as 0,1 or the word all, not " + in_quotes(text));
    }
    if (count > 0 && index >= count)
      throw InputError(fmt::format("there is no GPU {}: this machine has 0 to {}", index, count - 1));
    gpus.push_back(index);
  }
  if (gpus.size() > kMostWorkers) throw InputError(fmt::format("--gpus takes at most {} numbers", kMostWorkers));
  return gpus;
}

std::vector<int> gpus_of_rank(const std::vector<int>& gpus, const MpiPlace& place) {
  std::vector<int> own;
  for (size_t i = place.local_rank % gpus.size(); i < gpus.size(); i += place.local_size) own.push_back(gpus[i]);
  return own;
}

std::vector<std::shared_ptr<Backend>> open_workers(const BackendOptions& options, const std::string& gpus,
                                                   const MpiPlace& place) {
  BackendOptions each = options;
  if (!gpus.empty()) {
    if (options.choice == BackendChoice::cpu) throw InputError("--gpus cannot go with --backend cpu");
    each.choice = BackendChoice::gpu;
  }
  const int count = each.choice == BackendChoice::cpu ? 0 : count_gpus().count;
  std::vector<int> listed = parse_gpu_list(gpus.empty() ? "all" : gpus, count);
  if (gpus.empty()) std::erase_if(listed, [](int gpu) { return !gpu_code_fit(gpu).why_none.empty(); });
  if (count == 0 || listed.empty()) return {open_backend(each)};
  std::vector<std::shared_ptr<Backend>> workers;
  for (const int gpu : gpus_of_rank(listed, place)) workers.push_back(open_gpu(gpu));
  return workers;
}

Outcome solve_as_team(const Scene& scene, const std::vector<std::shared_ptr<Backend>>& workers, Team* processes,
                      const std::function<Outcome(Simulator&, Team*)>& lead) {
  Checksum job;
  if (processes) {
    for (const uint64_t part : {uint64_t{scene_fingerprint(scene)}, scene.solver.rays.value_or(0),
                                uint64_t{scene.solver.depth()}, uint64_t{walls_are_free(scene.solver)},
                                uint64_t{mirrors_are_free(scene.solver)}, uint64_t{scene.map && keeps_layers(scene)}})
      job.add(part);
  }
  Outcome outcome;
  run_team(workers.size(), processes, [&](Team& team, uint32_t index) {
    std::optional<Simulator> simulator;
    if (team.rank() == 0 || scene.map) simulator.emplace(team.rank() == 0 ? scene : map_alone(scene), workers[index]);
    const std::vector<Introduction> all = introduce(team, *workers[index], job.value());

    TimedTeam timed(team);
    WorkerTimes own;
    if (team.rank() == 0) {
      outcome = lead(*simulator, &timed);
      own.timing_ms = outcome.results.timing_ms;
    } else if (simulator) {
      own.timing_ms = simulator->solve({.progress = {}, .team = &timed}).timing_ms;
    }
    own.waiting_ms = timed.waiting_ms();
    const std::vector<WorkerTimes> times = gather_from_all(team, own);
    if (team.rank() == 0) report_workers(all, times, outcome);
  });
  return outcome;
}

}  // namespace rfsim
