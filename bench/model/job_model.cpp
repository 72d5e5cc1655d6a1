#include "bench/model/job_model.hpp"

#include <algorithm>
#include <cmath>

#include "bench/record/statistics.hpp"

namespace rfsim::bench {
namespace {

/// Those whose launches are marked as a ray kernel's.
bool launches_rays(const std::string& pass) {
  return pass.find("RayPass") != std::string::npos || pass.starts_with("GuidedSource") || pass.starts_with("Discover");
}

/// The steps of a warp in launches of `warps`, over those of the profile's.
double steps_beside_profile(const PassCost& cost, const PassTally& tally, const PassProfile& profile, double warps) {
  if (!launches_rays(tally.pass) || tally.pass == "DiscoverPass<receivers>")
    return static_cast<double>(tally.segments) / static_cast<double>(tally.items) / profile.segments_per_item;
  // A warp goes on until its last ray ends, however many segments the others have. In a larger launch its rays lie
  // closer together, and fewer of its lanes idle.
  const double busy = profile.warps.active_lanes / 32;
  return busy + (1 - busy) * std::pow(warps / profile.dry_run_warps, -cost.coherence);
}

}  // namespace

Card card_of_run(const Record& record, const JobRun& run) {
  Card card = *record.machine.gpu;
  if (run.sms != 0) card.sms = run.sms;
  return card;
}

double tally_ms(const PassCost& cost, const PassTally& tally, const PassProfile* profile, const Card& card) {
  static const Profile no_reads;
  // A pass that reads no tree still waits for memory, which this stands for.
  constexpr double kWaitingWithoutTrees = 4;
  const bool traces = profile != nullptr && tally.segments > 0;
  const Profile& warp = traces ? profile->warps : no_reads;
  const auto launches = static_cast<double>(tally.launches), items = static_cast<double>(tally.items);
  const double work_per_item = tally.work() / items;
  const double warps = std::ceil(items / launches / 32);
  const double scale = traces ? steps_beside_profile(cost, tally, *profile, warps) : work_per_item;

  Coefficients scaled;
  scaled.node_instructions *= scale;
  scaled.triangle_instructions *= scale;
  scaled.segment_instructions = cost.instructions * scale;
  scaled.ray_instructions = traces ? 0 : cost.instructions * scale;
  scaled.sector_cycles *= scale;
  scaled.miss_cycles *= scale;
  scaled.dependent_share *= cost.waiting * (traces ? 1 : kWaitingWithoutTrees);
  scaled.memory_waits *= cost.waiting * scale;
  scaled.tail *= cost.tail;
  scaled.launch_us = cost.launch_us;
  scaled.fp64_instructions = 32 * work_per_item * cost.fp64_instructions;

  const DeviceLimits limits = limits_of_card(card);
  KernelFacts kernel = estimate_kernel(limits, cost.registers);
  kernel.suit(launches_rays(tally.pass), tally.steps > tally.items ? 2 : 1);
  const LaunchReport launch = plan_launch(limits, kernel, tally.items / tally.launches);
  const HitRates rates = hit_rates(warp, card, false, &scaled);
  const double dram_bytes =
      items * (traces ? rates.dram_bytes * scale / (32 * warp.warps) : work_per_item * cost.dram_bytes);
  return soft_max(
      {launches * launch_ms(scaled, warp, card, launch, warps, rates), dram_bytes / card.bandwidth_gb_s / 1e6});
}

double host_ms(const HostCost& cost, const Ledger& ledger) {
  const auto items_of = [&](const char* pass) { return static_cast<double>(ledger.total(pass).items); };
  // The host files each path under its link, and indexes what a transmitter lights.
  return (cost.solve_us + cost.launch_us * static_cast<double>(ledger.total().launches) +
          cost.lit_patch_us * items_of("CopySightingsPass")) /
             1e3 +
         (cost.byte_ns * static_cast<double>(ledger.bytes_read) + cost.path_ns * items_of("ApplyAntennasPass")) / 1e6;
}

double JobTime::solver_ms() const {
  double ms = host_ms;
  for (const auto& [pass, own_ms] : pass_ms) ms += own_ms;
  return ms;
}

std::string JobModel::unmodelled(const Job& job) const {
  if (!job.unmodelled.empty()) return job.unmodelled;
  for (const PassTally& tally : job.expected.tallies) {
    if (!passes.contains(tally.pass)) return "its " + tally.pass;
  }
  return "";
}

JobTime JobModel::predict(const Job& job, const Ledger& ledger, const Card& card) const {
  JobTime time{.pass_ms = {}, .host_ms = host_ms(host, ledger)};
  for (const PassTally& tally : ledger.tallies) {
    const auto cost = passes.find(tally.pass);
    time.pass_ms[tally.pass] +=
        tally_ms(cost == passes.end() ? PassCost() : cost->second, tally, job.profile(tally.pass), card);
  }
  return time;
}

JobTime JobModel::forecast(const Record& record, const Job& job, const Card& card) const {
  const JobRun* run = job.run();
  if (run == nullptr) return predict(job, job.expected, card);
  JobTime time = predict(job, run->ledger, card);
  const JobTime here = predict(job, run->ledger, *record.machine.gpu);
  for (auto& [pass, ms] : time.pass_ms) ms *= run->ledger.total(pass).ms / here.pass_ms.at(pass);
  time.host_ms = std::max(0.0, median(run->solver_ms) - run->ledger.total().ms);
  return time;
}

std::vector<JobCheck> check_jobs(const Record& record, const JobModel& model) {
  std::vector<JobCheck> checks;
  for (const Job& job : record.jobs) {
    if (!job.held_out || !model.unmodelled(job).empty()) continue;
    for (const JobRun& run : job.runs) {
      const Card card = card_of_run(record, run);
      checks.push_back({&job, card.sms, median(run.solver_ms), model.predict(job, run.ledger, card).solver_ms(),
                        model.predict(job, job.expected, card).solver_ms()});
    }
  }
  return checks;
}

}  // namespace rfsim::bench
