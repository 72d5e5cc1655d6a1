#include <fmt/core.h>

#include "bench/model/forecast.hpp"
#include "bench/report/tables.hpp"

namespace rfsim::bench {
namespace {

std::string with_error(double predicted_ms, double measured_ms) {
  return fmt::format("{} ({:+.0f}%)", time_text(predicted_ms), 100 * (predicted_ms / measured_ms - 1));
}

/// The sweep at hand if it has jobs.
const Record& with_jobs(const Record& record) {
  return record.jobs.empty() && !record.is_own_job() ? recorded_sweep() : record;
}

std::string marked(const std::string& title, const Record& source, const Record& record) {
  return &source == &record ? title : fmt::format("{}, from the recorded sweep of an {}", title, source.machine.name());
}

}  // namespace

Table forecast_table(const Record& record, const Model& model) {
  const std::vector<JobForecast> forecasts = forecast_job(record, model);
  if (forecasts.empty()) return {};
  const Job& job = *record.job(kOwnJob);
  const double error = job_error(record, model);
  Table table{"Which machine should run this job",
              fmt::format("The job ({}) needs {} of GPU memory; with less, a map is split and takes longer. Start-up, "
                          "loading and writing are taken to be as on this machine. The error is the model's largest on "
                          "jobs that it was not fitted to ({}); on another architecture expect more.",
                          job.summary, bytes_text(static_cast<double>(job.device_bytes)), percent_text(error)),
              {"machine", "whole job", "error", "solver", "fits memory", "basis"}};
  for (const std::string mode : {"gpu", "cpu"}) {
    if (const ColdRun* run = record.cold_run(job.as_it_stands(), mode)) {
      table.rows.push_back({"this machine's " + std::string(mode == "gpu" ? "GPU" : "CPU"),
                            time_text(median(run->wall_ms)), "",
                            time_text(run->timing_ms.trace + run->timing_ms.download), "yes", "measured"});
    }
  }
  for (const JobForecast& f : forecasts) {
    table.rows.push_back({f.card->name, time_text(f.whole_ms), "+-" + time_text(f.time.solver_ms() * error),
                          time_text(f.time.solver_ms()), f.fits ? "yes" : "no", "predicted"});
  }
  return table;
}

Table job_error_table(const Record& record, const Model& model) {
  const Record& source = with_jobs(record);
  Table table{
      marked("The solver on jobs that the model was not fitted to", source, record),
      "The first prediction knows how many launches and segments the GPU had, but none of its times. The second "
      "knows only a dry run on the CPU, as on a machine without a GPU.",
      {"job", "SMs", "measured", "predicted from counts", "predicted without a GPU"}};
  for (const JobCheck& check : check_jobs(source, model.jobs)) {
    table.rows.push_back({check.job->name + ": " + check.job->summary, std::to_string(check.sms),
                          time_text(check.measured_ms), with_error(check.from_counts_ms, check.measured_ms),
                          with_error(check.from_host_ms, check.measured_ms)});
  }
  return table;
}

Table jobs_by_card_table(const Record& record, const Model& model) {
  if (record.is_own_job()) return {};
  const Record& source = with_jobs(record);
  Table table{marked("The solver on other cards (predicted)", source, record),
              "FP64 is the results in double precision that a card can give in a second. Paths use it; maps hardly do.",
              {"card", "FP64"}};
  for (const Card& card : record.cards)
    table.rows.push_back({card.name, count_text(card.fp64_lanes * card.sms * card.clock_mhz * 1e6)});
  for (const Job& job : source.jobs) {
    if (!job.held_out || !model.jobs.unmodelled(job).empty()) continue;
    table.header.push_back(job.name);
    for (size_t i = 0; i < record.cards.size(); ++i)
      table.rows[i].push_back(time_text(model.jobs.forecast(source, job, record.cards[i]).solver_ms()));
  }
  return table.header.size() > 2 ? table : Table();
}

Table pass_table(const Record& record, const Model& model) {
  constexpr double kLeastShare = 0.01;
  Table table{"Where the solver's time goes",
              "Passes under 1% are left out here, and are in sweep.json. Predictions are from the dry run alone.",
              {"job", "pass", "launches", "items", "measured", "share", "predicted"}};
  for (const Job& job : record.jobs) {
    const JobRun* run = job.run();
    if (!job.held_out || !run || !model.jobs.unmodelled(job).empty()) continue;
    const double solver_ms = median(run->solver_ms), own_ms = solver_ms - run->ledger.total().ms;
    const JobTime predicted = model.jobs.predict(job, job.expected, *record.machine.gpu);
    std::multimap<double, std::vector<std::string>, std::greater<>> rows;
    const auto add = [&](const PassTally& tally, double predicted_ms) {
      if (tally.ms < kLeastShare * solver_ms) return;
      const auto counted = [](uint64_t count) { return count == 0 ? "" : count_text(static_cast<double>(count)); };
      rows.emplace(tally.ms,
                   std::vector<std::string>{job.name, tally.pass, counted(tally.launches), counted(tally.items),
                                            time_text(tally.ms), percent_text(tally.ms / solver_ms),
                                            with_error(predicted_ms, tally.ms)});
    };
    add({.pass = "the host", .ms = own_ms}, predicted.host_ms);
    for (const auto& [pass, ms] : predicted.pass_ms) add(run->ledger.total(pass), ms);
    for (const auto& [ms, row] : rows) table.rows.push_back(row);
  }
  return table;
}

Table pass_search_table(const Record& record) {
  Table table{"Launches of the passes that take over a tenth of a job (measured)",
              "Block sizes are tried first, then limits on the waves of blocks. Both times are taken again afterwards.",
              {"job", "pass", "share", "adaptive", "best found", "ratio", "block", "waves"}};
  const auto chosen = [](uint32_t value) { return value == 0 ? "adaptive" : std::to_string(value); };
  for (const Job& job : record.jobs) {
    for (const PassSearch& s : job.searches) {
      table.rows.push_back({job.name, s.pass, percent_text(s.share), time_text(s.adaptive_ms), time_text(s.best_ms),
                            fmt::format("{:.3f}", s.adaptive_ms / s.best_ms), chosen(s.block), chosen(s.most_waves)});
    }
  }
  return table;
}

}  // namespace rfsim::bench
