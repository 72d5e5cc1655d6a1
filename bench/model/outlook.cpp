#include "bench/model/outlook.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "app/estimate.hpp"
#include "bench/record/statistics.hpp"

namespace rfsim::bench {
namespace {

std::string threshold_text(double triangles) {
  return triangles < 0 ? "always" : std::isinf(triangles) ? "never" : count_text(triangles);
}

/// The rays at which a card reaches half of the throughput that it has with the most rays.
std::string half_speed_text(const Record& record, const Model& model, const Card& card) {
  std::vector<XY> speeds;
  for (const Profile* p : profiles_along_rays(record)) {
    speeds.push_back({static_cast<double>(p->work.rays), p->warps / model.time_ms(*p, card)});
  }
  const auto rays = speeds.empty() ? std::nullopt : rises_through(speeds, speeds.back().y / 2);
  return rays ? count_text(*rays) : "-";
}

/// The most that any profiled job would gain from an L2 without limit.
double worst_l2_cost(const Record& record, const Model& model, const Card& card) {
  Card unlimited = card;
  unlimited.l2_mb = 1e6;
  double worst = 0;
  for (const Profile& p : record.profiles)
    worst = std::max(worst, model.time_ms(p, card) / model.time_ms(p, unlimited) - 1);
  return worst;
}

/// Compares two cards on every profiled job, each with its own launch policy.
std::string duel(const Record& record, const Model& model, const Card& old_card, const Card& new_card, Policy policy) {
  const Profile* closest = nullptr;
  double lowest = std::numeric_limits<double>::infinity(), highest = 0;
  uint64_t most_rays = 0;
  size_t wins = 0;
  for (const Profile& p : record.profiles) {
    const double ratio = model.time_ms(p, old_card, policy) / model.time_ms(p, new_card, policy);
    if (ratio < lowest) closest = &p;
    lowest = std::min(lowest, ratio);
    highest = std::max(highest, ratio);
    if (ratio >= 1) continue;
    ++wins;
    most_rays = std::max(most_rays, p.work.rays);
  }
  const std::string outcome = wins == 0 ? "a K40 never beats a P100"
                                        : fmt::format("a K40 beats a P100 on {} of {} jobs, with up to {} rays", wins,
                                                      record.profiles.size(), count_text(most_rays));
  return fmt::format(
      "Predicted: with {} launches {}. Its kernel takes {:.2f} to {:.1f} times as long, and does best on {}.",
      policy == Policy::adaptive ? "adaptive" : "15-SM fixed-grid", outcome, lowest, highest, describe(closest->work));
}

}  // namespace

std::vector<const Profile*> profiles_along_rays(const Record& record, const std::string& scene) {
  const std::string& name = scene.empty() ? record.reference.scene : scene;
  std::vector<const Profile*> line;
  for (const Profile& p : record.profiles) {
    if (p.work.scene == name && p.work.depth == record.reference.depth) line.push_back(&p);
  }
  std::sort(line.begin(), line.end(), [](const Profile* a, const Profile* b) { return a->work.rays < b->work.rays; });
  return line;
}

std::vector<XY> touched_by_size(const Record& record, const std::string& family) {
  std::vector<XY> touched;
  for (const SceneFacts& scene : record.scenes) {
    const Profile* profile = record.profile({scene.name, record.reference.rays, record.reference.depth});
    if (profile && scene.family == family) touched.push_back({double(scene.triangles), profile->touched_bytes});
  }
  std::sort(touched.begin(), touched.end(), [](XY a, XY b) { return a.x < b.x; });
  return touched;
}

double outgrows_at(const Record& record, const std::string& family, double cache_bytes) {
  const std::vector<XY> touched = touched_by_size(record, family);
  if (!touched.empty() && touched.front().y >= cache_bytes) return -1;
  return rises_through(touched, cache_bytes).value_or(std::numeric_limits<double>::infinity());
}

std::optional<double> jit_cost_ms(const Record& record) {
  for (const ColdRun& run : record.cold_runs) {
    const ColdRun* native = record.cold_run(run.work, "gpu");
    if (run.mode == "jit" && !run.wall_ms.empty() && native) return median(run.wall_ms) - median(native->wall_ms);
  }
  return std::nullopt;
}

Table card_table(const Record& record, const Model& model) {
  const Profile* reference = record.profile(record.reference);
  if (!reference) return {};
  Table table{
      "Other cards (predicted)",
      fmt::format("Rays to give every resident thread one, and to reach half speed, on {}. Triangles at which {} rays "
                  "touch more than a cache holds, as growing city / growing detail, within the sizes swept. L2 cost "
                  "is the most that any job of the sweep loses to misses in L2.",
                  record.reference.scene, count_text(record.reference.rays)),
      {"card", "SMs", "fills at", "half speed", "leaves L1 at", "leaves L2 at", "L2 cost", "segments/s"},
      {}};
  const auto leaves = [&](double bytes) {
    return threshold_text(outgrows_at(record, "city", bytes)) + " / " +
           threshold_text(outgrows_at(record, "detail", bytes));
  };
  for (const Card& card : record.cards) {
    const LaunchReport launch = launch_on(card, *profiles_along_rays(record).back(), Policy::adaptive, model.registers);
    table.rows.push_back({card.name, std::to_string(card.sms),
                          count_text(card.sms * launch.blocks_per_sm * launch.block),
                          half_speed_text(record, model, card), leaves(card.l1_bytes()), leaves(card.usable_l2_bytes()),
                          percent_text(worst_l2_cost(record, model, card)),
                          count_text(reference->warps * reference->segments / model.time_ms(*reference, card) * 1e3)});
  }
  return table;
}

std::vector<JobForecast> forecast_job(const Record& record, const Model& model) {
  const std::vector<const Point*> measured = record.along_rays(record.main_setup());
  const Profile* job = record.profile(record.reference);
  const Profile* nearest = measured.empty() ? nullptr : record.profile(measured.back()->work);
  if (!job || !nearest) return {};
  const Point& anchor = *measured.back();
  const SceneFacts& scene = *record.scene(job->work.scene);
  const Machine& machine = record.machine;

  // The job's own measurements correct the model for what it leaves out: edge sources, and the passes over cells.
  const double other_ms = median(anchor.trace_ms) - anchor.kernel_ms();
  const double kernel_here_ms =
      anchor.kernel_ms() * (machine.gpu ? model.time_ms(*job, *machine.gpu) / model.time_ms(*nearest, *machine.gpu)
                                        : job->warps / nearest->warps);
  const double correction = machine.gpu ? kernel_here_ms / model.time_ms(*job, *machine.gpu) : 1;

  double fixed_ms = scene.load_ms + scene.build_ms + scene.upload_ms + kGpuStartMs;
  if (const ColdRun* cold = record.cold_run(anchor.work, machine.gpu ? "gpu" : "cpu")) {
    fixed_ms = median(cold->wall_ms) - cold->timing_ms.trace + (machine.gpu ? 0 : kGpuStartMs);
  }
  std::vector<JobForecast> forecasts;
  for (const Card& card : record.cards) {
    const double trace_ms = model.time_ms(*job, card) * correction * (1 + other_ms / kernel_here_ms);
    const bool fits = static_cast<double>(scene.device_bytes) < 0.9 * card.memory_gb * 1024 * 1024 * 1024;
    forecasts.push_back({&card, trace_ms, fixed_ms + trace_ms, fits});
  }
  std::sort(forecasts.begin(), forecasts.end(), [](const auto& a, const auto& b) { return a.whole_ms < b.whole_ms; });
  return forecasts;
}

Table job_table(const Record& record, const Model& model) {
  const std::vector<JobForecast> forecasts = forecast_job(record, model);
  if (forecasts.empty()) return {};
  const double error = model.unseen_error();
  Table table{"Which machine should run this job",
              fmt::format("The job needs {} of GPU memory. Start-up, loading and writing are taken to be as on this "
                          "machine. The error is the model's median on unseen points of {} ({}); on another "
                          "architecture expect more.",
                          bytes_text(record.scene(record.reference.scene)->device_bytes),
                          model.fitted ? "this GPU" : "the GPU it was fitted on", percent_text(error)),
              {"machine", "whole job", "error", "solver", "fits memory", "basis"},
              {}};
  for (const std::string mode : {"gpu", "cpu"}) {
    if (const ColdRun* run = record.cold_run(record.reference, mode)) {
      table.rows.push_back({"this machine's " + std::string(mode == "gpu" ? "GPU" : "CPU"),
                            time_text(median(run->wall_ms)), "", time_text(run->timing_ms.trace), "yes", "measured"});
    }
  }
  for (const JobForecast& f : forecasts) {
    table.rows.push_back({f.card->name, time_text(f.whole_ms), "+-" + time_text(f.trace_ms * error),
                          time_text(f.trace_ms), f.fits ? "yes" : "no", "predicted"});
  }
  return table;
}

std::vector<std::string> k40_against_p100(const Record& record, const Model& model) {
  const Card* k40 = find_card(record.cards, "K40");
  const Card* p100 = find_card(record.cards, "P100");
  if (!k40 || !p100 || record.profiles.empty()) return {};
  std::vector<std::string> sentences = {duel(record, model, *k40, *p100, Policy::adaptive),
                                        duel(record, model, *k40, *p100, Policy::fixed_grid)};

  Card k40_with_p100_caches = *k40;
  k40_with_p100_caches.l1_kb = p100->l1_kb;
  k40_with_p100_caches.l2_mb = p100->l2_mb;
  double gain = 0;
  for (const Profile& p : record.profiles) {
    gain = std::max(gain, 1 - model.time_ms(p, *k40) / model.time_ms(p, k40_with_p100_caches));
  }
  sentences.push_back(fmt::format(
      "Predicted: having its own cache sizes rather than a P100's saves a K40 at most {} of its time, so \"the scene "
      "fits the old card's cache\" {}.",
      percent_text(gain), gain < 0.1 ? "does not explain a win" : "can be part of the explanation"));

  if (const auto jit_ms = jit_cost_ms(record)) {
    std::vector<XY> lead;
    for (const Profile* p : profiles_along_rays(record)) {
      lead.push_back({double(p->work.rays), model.time_ms(*p, *k40) - model.time_ms(*p, *p100)});
    }
    const auto rays = rises_through(lead, *jit_ms);
    if (rays || (!lead.empty() && lead.back().y < *jit_ms)) {
      sentences.push_back(fmt::format(
          "Predicted: if the program is built for the K40 alone, so that the P100 has to compile it first, the K40 "
          "finishes the whole job sooner {} {} rays.",
          rays ? "below" : "up to at least", count_text(rays.value_or(lead.back().x))));
    }
  }
  return sentences;
}

}  // namespace rfsim::bench
