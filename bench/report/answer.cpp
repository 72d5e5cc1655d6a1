#include "bench/report/answer.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "bench/model/forecast.hpp"
#include "bench/report/report.hpp"
#include "bench/report/table.hpp"
#include "io/format/escape.hpp"

namespace rfsim::bench {
namespace {

std::string duel_verdict(const SmallJobDuel& duel) {
  if (duel.lead() <= 0) {
    return fmt::format("As these cards are described, the K40's solver is itself the faster: {} against {}, predicted.",
                       time_text(duel.k40), time_text(duel.p100));
  }
  const std::string lead = fmt::format("The P100 is predicted to solve a small job {} sooner ({} against {})",
                                       time_text(duel.lead()), time_text(duel.p100), time_text(duel.k40));
  if (duel.compiling <= duel.lead()) return lead + ", and nothing that was measured makes up for that.";
  return fmt::format(
      "Because of what comes before the first ray. {}. But given a program that was built for the K40, it must first "
      "compile that program's PTX, which takes {}.",
      lead, time_text(duel.compiling));
}

std::string crossover_point(const SmallJobDuel& duel) {
  const std::optional<XY> compiling = duel.crossover(duel.compiling), scatter = duel.crossover(duel.start_up_scatter);
  if (!compiling) return "Crossover, predicted: compiling PTX changes the winner at no number of rays.";
  return fmt::format(
      "Crossover, predicted: while the P100 has to compile, the K40 wins below {} rays, a job that takes it {}. With "
      "code for both, {}.",
      count_text(compiling->x), time_text(compiling->y),
      scatter ? fmt::format("a lucky start can still put it ahead below {} rays", count_text(scatter->x))
              : "the P100 wins every job");
}

Answer duel_answer(const Record& record, const Model& model) {
  const SmallJobDuel duel = duel_on_small_job(record, model);
  const bool is_one_off = duel.compiling_again < duel.compiling / 10;
  Answer out{"Why can a small job finish sooner on a K40 than on a P100?",
             duel_verdict(duel),
             {fmt::format("Each cause, for a map with {} rays", count_text(static_cast<double>(duel.job->rays))),
              {{"Compiling PTX, first run", duel.compiling},
               {"Compiling PTX, with the driver's cache", duel.compiling_again},
               {"Start-up, on either card", duel.start_up},
               {"Its scatter from run to run", duel.start_up_scatter},
               {"The P100's idle SMs", duel.idle_sms, true},
               {"The P100's smaller L1", duel.caches, true},
               {"Against these: the P100's lead", duel.lead(), true}}},
             {},
             ""};
  out.points = {
      fmt::format(
          "The driver's cache {}: later runs lose {}. The cache is lost with a new driver or build, and where the home "
          "folder is read-only or new, as in most containers.",
          is_one_off ? "makes compiling a one-off" : "does not make compiling a one-off here",
          time_text(duel.compiling_again)),
      fmt::format("Idle SMs waste {} of the P100's time and its smaller L1 {}. The lead is what is left after both, so "
                  "{}.",
                  percent_text(duel.idle_sms / duel.p100), percent_text(duel.caches / duel.p100),
                  duel.lead() > 0 ? "neither lets the K40 win" : "they help the K40 to win"),
      crossover_point(duel),
      "What to do: build for each card that you use (scripts/build, or -DCMAKE_CUDA_ARCHITECTURES=\"35;60\"), compare "
      "the solver's time in summary.json and not the process's, and let --backend auto keep small jobs on the CPU."};
  out.basis =
      fmt::format("{} {}; the two cards are predicted from it, and neither was run.",
                  duel.source == &record ? "Measured on this machine's"
                                         : "From the recorded sweep that ships with rfsim, not from this machine. "
                                           "It was measured on an",
                  duel.source->machine.name());
  if (duel.cache_source != duel.source && duel.source == &record)
    out.basis += " The run with the driver's cache is from the recorded sweep that ships with rfsim.";
  return out;
}

std::string largest_parts(const JobTime& time) {
  std::multimap<double, std::string, std::greater<>> parts = {{time.host_ms, "the host"}};
  for (const auto& [pass, ms] : time.pass_ms) parts.emplace(ms, pass);
  std::string text;
  for (size_t shown = 0; const auto& [ms, name] : parts) {
    if (shown++ < 3)
      text += fmt::format("{}{} {}", text.empty() ? "" : ", ", name, percent_text(ms / time.solver_ms()));
  }
  return text;
}

Answer own_job_answer(const Record& record, const Model& model) {
  Answer out{"Which machine should run this job?", "", {"The whole job, from a cold start"}, {}, ""};
  const Job* job = record.job(kOwnJob);
  const std::vector<JobForecast> forecasts = forecast_job(record, model);
  for (const std::string mode : {"gpu", "cpu"}) {
    if (const ColdRun* run = record.cold_run({kOwnJob}, mode))
      out.picture.bars.push_back({mode == "gpu" ? "This machine's GPU" : "This machine's CPU", median(run->wall_ms)});
  }
  if (forecasts.empty()) {
    out.verdict = job ? "No figure is given for other machines, since the model does not know " +
                            model.jobs.unmodelled(*job) + "."
                      : "This sweep timed only a part of the job. Run it again for a forecast.";
    return out;
  }
  const auto fitting = std::ranges::find_if(forecasts, &JobForecast::fits);
  const JobForecast& best = fitting == forecasts.end() ? forecasts.front() : *fitting;
  out.verdict = fmt::format("Predicted: the {} finishes it first among the cards, in {}, of which the solver takes {}.",
                            best.card->name, time_text(best.whole_ms), time_text(best.time.solver_ms()));
  if (const ColdRun* cpu = record.cold_run({kOwnJob}, "cpu"); cpu && median(cpu->wall_ms) < best.whole_ms)
    out.verdict += fmt::format(" This machine's CPU, measured at {}, beats them all.", time_text(median(cpu->wall_ms)));
  for (const JobForecast& f : forecasts)
    out.picture.bars.push_back({f.card->name + (f.fits ? "" : " (too little memory)"), f.whole_ms, true});
  out.points.push_back(
      fmt::format("The solver's largest parts on the {}: {}.", best.card->name, largest_parts(best.time)));
  if (job->rays == 0 && record.cold_run({kOwnJob}, "cpu") && job->expected.total("FinishPass").launches > 0)
    out.points.emplace_back("The scene leaves the rays to the solver, which lets a GPU trace more of them than a CPU.");
  out.basis =
      job->run() ? "Each pass was measured on this machine's GPU, and carried to the others by the model."
                 : fmt::format(
                       "The job had a dry run, scaled down, on this machine's CPU. What each pass costs comes from the "
                       "recorded sweep that ships with rfsim, measured on an {}.",
                       recorded_sweep().machine.name());
  return out;
}

}  // namespace

Answer answer(const Record& record, const Model& model) {
  return record.is_own_job() ? own_job_answer(record, model) : duel_answer(record, model);
}

std::string Answer::text() const {
  return question + "\n" + wrap(verdict) + "\n" + picture.text() + "\n" + text_list(points) + wrap(basis);
}

std::string Answer::html() const {
  return fmt::format(
      "<h2>{}</h2>\n<p class=\"verdict\">{}</p>\n<div class=\"picture\">{}</div>\n{}<p class=\"note\">{}</p>\n",
      html_text(question), html_text(verdict), picture.svg(), html_list(points), html_text(basis));
}

}  // namespace rfsim::bench
