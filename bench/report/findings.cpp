#include "bench/report/findings.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bench/model/forecast.hpp"
#include "bench/model/outlook.hpp"
#include "bench/model/verdict.hpp"
#include "bench/report/l1_fit.hpp"

namespace rfsim::bench {
namespace {

using Sentences = std::vector<std::string>;

double largest(const std::vector<double>& values) {
  return quantile(values, 1);
}

/// The time of `a` over that of `b` against rays, where both were measured.
std::vector<XY> time_ratio_along_rays(const Record& record, const Setup& a, const Setup& b) {
  std::vector<XY> ratio;
  for (const Point* p : record.along_rays(a)) {
    if (const Point* other = record.point(p->work, b)) {
      ratio.push_back({static_cast<double>(p->work.rays), p->kernel_ms() / other->kernel_ms()});
    }
  }
  return ratio;
}

/// For each work that was launched by both policies on the whole GPU, the time of `a` over that of `b`.
std::vector<double> policy_ratios(const Record& record, Policy a, Policy b) {
  std::vector<double> ratios;
  for (const Point& p : record.points) {
    const Point* other = record.point(p.work, {.gpu = true, .policy = b});
    if (p.measured() && other && p.setup == Setup{.gpu = true, .policy = a})
      ratios.push_back(p.kernel_ms() / other->kernel_ms());
  }
  return ratios;
}

/// For each cold job timed on both back ends, the time of `--backend auto`'s choice over that of the faster.
std::vector<double> auto_over_best(const Record& record) {
  std::vector<double> ratios;
  for (const ColdRun& run : record.cold_runs) {
    const ColdRun* other = record.cold_run(run.work, run.mode == "cpu" ? "gpu" : "cpu");
    if (run.chosen_by_auto && !run.wall_ms.empty() && other) {
      ratios.push_back(std::max(1.0, median(run.wall_ms) / median(other->wall_ms)));
    }
  }
  return ratios;
}

void tell_of_partitions(const Record& record, Sentences& out) {
  constexpr double kAsFast = 1.1;
  for (const Setup& setup : record.setups()) {
    if (setup.sms == 0 || setup.policy != Policy::adaptive) continue;
    const std::vector<XY> ratio = time_ratio_along_rays(record, setup, {.gpu = true});
    if (ratio.empty()) continue;
    const uint32_t sms = record.along_rays(setup).front()->launch.sms, all = record.machine.gpu->sms;
    const auto rays = rises_through(ratio, kAsFast);
    const std::string start =
        rays ? fmt::format("Below {} rays, {} SMs are as fast as {} (within 10%)", count_text(*rays), sms, all)
             : fmt::format("With {} rays, {} SMs take {:.1f} times as long as {}", count_text(ratio.front().x), sms,
                           ratio.front().y, all);
    out.push_back(fmt::format("{}; with {} rays they take {:.1f} times as long.", start, count_text(ratio.back().x),
                              ratio.back().y));
  }
}

void tell_of_cpu(const Record& record, Sentences& out) {
  std::vector<XY> cold;
  for (const ColdRun& run : record.cold_runs) {
    const ColdRun* gpu = record.cold_run(run.work, "gpu");
    if (run.mode != "cpu" || run.wall_ms.empty() || !gpu || run.work.scene != record.reference.scene) continue;
    cold.push_back({static_cast<double>(run.work.rays), median(run.wall_ms) / median(gpu->wall_ms)});
  }
  std::sort(cold.begin(), cold.end(), [](XY a, XY b) { return a.x < b.x; });
  if (const auto rays = rises_through(cold, 1)) {
    out.push_back(fmt::format("Below {} rays the CPU ({} threads) finishes the whole job first.", count_text(*rays),
                              record.machine.threads));
  } else if (!cold.empty()) {
    out.push_back(fmt::format("The {} finishes the whole job first at every count tried on both, {} to {} rays.",
                              cold.front().y < 1 ? "CPU" : "GPU", count_text(cold.front().x),
                              count_text(cold.back().x)));
  }
  const std::vector<XY> warm = time_ratio_along_rays(record, record.all_threads(), {.gpu = true});
  if (!warm.empty()) {
    out.push_back(fmt::format("Once started, the GPU traces {} rays {:.3g} times as fast as the CPU.",
                              count_text(warm.back().x), warm.back().y));
  }
  const std::vector<XY> threads = time_ratio_along_rays(record, {.threads = 1}, record.all_threads());
  if (!threads.empty() && record.machine.threads > 1) {
    out.push_back(fmt::format("{} CPU threads trace {} rays {:.1f} times as fast as one.", record.machine.threads,
                              count_text(threads.back().x), threads.back().y));
  }
  if (const std::vector<double> ratios = auto_over_best(record); !ratios.empty()) {
    out.push_back(fmt::format("--backend auto took at most {} longer than the faster back end, over {} whole jobs.",
                              percent_text(largest(ratios) - 1), ratios.size()));
  }
}

void tell_of_start_up(const Record& record, Sentences& out) {
  std::vector<XY> share;
  for (const Point* p : record.along_rays(record.main_setup())) {
    share.push_back({static_cast<double>(p->work.rays), share_of_cold_job(record, *p)});
  }
  if (const auto rays = rises_through(share, 0.5)) {
    out.push_back(fmt::format("Below {} rays, starting up takes longer than solving.", count_text(*rays)));
  } else if (!share.empty() && share.back().y < 0.5) {
    out.push_back(fmt::format("Starting up takes longer than solving, even with {} rays.", count_text(share.back().x)));
  }
  if (const auto jit_ms = jit_cost_ms(record)) {
    out.push_back(fmt::format("Compiling PTX at start-up, as a build without code for this card must, adds {}.",
                              time_text(*jit_ms)));
  }
}

void tell_of_launches(const Record& record, Sentences& out) {
  for (const Policy policy : {Policy::fixed_grid, Policy::thread_per_ray}) {
    const std::vector<double> ratios = policy_ratios(record, policy, Policy::adaptive);
    if (ratios.empty()) continue;
    out.push_back(fmt::format("{} takes {:.2f} to {:.2f} times as long as the adaptive launch.",
                              policy == Policy::fixed_grid ? "A grid fixed for 15 SMs" : "One thread per ray",
                              quantile(ratios, 0), largest(ratios)));
  }
  if (const auto ratios = policy_ratios(record, Policy::adaptive, Policy::searched); !ratios.empty()) {
    out.push_back(
        fmt::format("The adaptive launch is at most {} slower than the best that a search found, over {} jobs.",
                    percent_text(std::max(0.0, largest(ratios) - 1)), ratios.size()));
  }
  const Point* most = nullptr;
  for (const Point& p : record.points) {
    if (p.measured() && p.setup.launches > (most ? most->setup.launches : 1)) most = &p;
  }
  if (const Point* whole = most ? record.point(most->work, {.gpu = true}) : nullptr) {
    out.push_back(fmt::format("The same {} rays in {} launches take {:.1f} times as long as in {}.",
                              count_text(most->work.rays), most->launch.launches,
                              most->kernel_ms() / whole->kernel_ms(), whole->launch.launches));
  }
}

void tell_of_caches(const Record& record, Sentences& out) {
  const Point* worst = nullptr;
  double worst_ratio = 0, saturated_ratio = 0;
  for (const Point& p : record.points) {
    const Point* warm = record.point(p.work, {.gpu = true});
    if (!p.measured() || !p.setup.flushed || !warm) continue;
    const double ratio = p.kernel_ms() / warm->kernel_ms();
    if (p.work.rays >= record.reference.rays) saturated_ratio = std::max(saturated_ratio, ratio);
    if (ratio > worst_ratio) worst = &p;
    worst_ratio = std::max(worst_ratio, ratio);
  }
  if (worst && saturated_ratio > 0) {
    out.push_back(fmt::format("Emptying L2 before a run costs at most {} ({}), and at most {} from {} rays up.",
                              percent_text(worst_ratio - 1), describe(worst->work),
                              percent_text(std::max(0.0, saturated_ratio - 1)), count_text(record.reference.rays)));
  }
  for (const std::string family : {"city", "detail"}) {
    const std::vector<const Point*> line = record.along_scenes(family, record.main_setup());
    if (line.size() < 2) continue;
    const Profile *small = record.profile(line.front()->work), *large = record.profile(line.back()->work);
    std::string sentence = fmt::format("As the {} grows from {} to {} triangles, a segment takes {:.1f} times as long",
                                       family, count_text(record.scene(line.front()->work.scene)->triangles),
                                       count_text(record.scene(line.back()->work.scene)->triangles),
                                       line.front()->segments_per_s() / line.back()->segments_per_s());
    if (small && large && record.machine.gpu) {
      const auto steps = [](const Profile& p) { return (p.node_steps + p.triangle_steps) / p.segments; };
      sentence +=
          fmt::format(", and warps take {:.1f} times the steps through the BVH for it", steps(*large) / steps(*small));
    }
    out.push_back(sentence + ".");
  }
}

}  // namespace

std::vector<std::string> findings(const Record& record, const Model& model) {
  Sentences out;
  tell_of_partitions(record, out);
  tell_of_cpu(record, out);
  tell_of_start_up(record, out);
  tell_of_launches(record, out);
  tell_of_caches(record, out);
  if (std::string sentence = l1_finding(record, model); !sentence.empty()) out.push_back(std::move(sentence));
  if (!record.is_own_job()) {
    for (std::string& sentence : k40_against_p100(record, model)) out.push_back(std::move(sentence));
  }
  const size_t unseen = model.errors({Role::other_scene, Role::partition}).size();
  out.push_back(
      unseen > 0
          ? fmt::format(
                "The model's median error in the ray kernel's time is {} on {} points that it was not fitted to.",
                percent_text(model.unseen_error()), unseen)
          : fmt::format("The model could not be checked on this machine. In the recorded sweep, its median "
                        "error in the ray kernel's time is {}.",
                        percent_text(model.unseen_error())));
  return out;
}

}  // namespace rfsim::bench
