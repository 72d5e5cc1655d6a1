#include "bench/report/report.hpp"

#include <fmt/format.h>

#include <map>

#include "bench/model/outlook.hpp"
#include "bench/model/verdict.hpp"
#include "bench/report/answer.hpp"
#include "bench/report/figures.hpp"
#include "bench/report/findings.hpp"
#include "bench/report/l1_fit.hpp"
#include "bench/report/tables.hpp"
#include "io/format/escape.hpp"

namespace rfsim::bench {
namespace {

constexpr const char* kSweepStyle = R"(
body { font: 15px/1.5 Helvetica, Arial, sans-serif; color: #222; background: #fff; max-width: 1280px; margin: 0 auto;
       padding: 8px 24px 48px; }
h2 { border-bottom: 1px solid #ccc; margin-top: 2em; }
h3 { font-size: 15px; margin: 1.6em 0 .4em; }
p, ul { max-width: 58em; }
li { margin: .3em 0; }
.charts { display: grid; gap: 16px; grid-template-columns: repeat(auto-fill, minmax(min(100%, 560px), 1fr)); }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 18px 3px 0; text-align: left; white-space: nowrap; border-bottom: 1px solid #eee; }
th { border-color: #999; }
.verdict { font-size: 18px; }
.picture { max-width: 860px; }
.note { color: #555; font-size: 13px; }
.predicted { border-left: 4px dashed #e69f00; padding-left: 16px; }
summary { cursor: pointer; margin-top: 2em; font-weight: bold; }
)";

/// What was not measured, with like reasons counted together.
std::vector<std::string> omissions(const Record& record) {
  std::vector<std::string> sentences = record.left_out;
  if (!record.complete)
    sentences.insert(sentences.begin(), "The sweep was stopped early; these are its finished points.");
  std::map<std::string, std::vector<std::string>> skipped;
  for (const Point& p : record.points) {
    if (!p.skipped.empty()) skipped[p.skipped].push_back(describe(p.work) + " on " + describe(p.setup));
  }
  for (const ColdRun& run : record.cold_runs) {
    if (!run.skipped.empty()) skipped[run.skipped].push_back(describe(run.work) + ", whole job on " + run.mode);
  }
  for (const auto& [reason, points] : skipped) {
    sentences.push_back(fmt::format("Skipped {}{}: {}.", points.front(),
                                    points.size() > 1 ? fmt::format(", and {} more", points.size() - 1) : "", reason));
  }
  return sentences;
}

std::string html_section(const std::string& title, const std::string& charts, const std::vector<Table>& tables) {
  std::string body = charts.empty() ? "" : "<div class=\"charts\">\n" + charts + "</div>\n";
  for (const Table& table : tables) body += table.rows.empty() ? "" : table.html();
  return body.empty() ? "" : "<h2>" + html_text(title) + "</h2>\n" + body;
}

std::string csv_number(double value) {
  return fmt::format("{:.6g}", value);
}

using CsvRow = std::vector<std::pair<const char*, std::string>>;

CsvRow csv_row(const Record& record, const Point& p, const Check* check) {
  const SceneFacts* scene = record.scene(p.work.scene);
  const Profile* profile = record.profile(p.work);
  const bool timed = p.measured(), gpu = timed && p.setup.gpu;
  const Verdict verdict = timed ? judge(record, p) : Verdict{};
  const HitRates rates = gpu && profile ? hit_rates(*profile, card_of_point(record, p), p.setup.flushed) : HitRates{};
  const auto known = [](bool is_known, double value) { return is_known ? csv_number(value) : ""; };
  return {{"axes", csv_field(fmt::format("{}", fmt::join(p.axes, " ")))},
          {"scene", csv_field(p.work.scene)},
          {"triangles", scene ? std::to_string(scene->triangles) : ""},
          {"rays", std::to_string(p.work.rays)},
          {"depth", std::to_string(p.work.depth)},
          {"backend", p.setup.gpu ? "gpu" : "cpu"},
          {"threads", known(!p.setup.gpu, p.setup.threads)},
          {"sms", known(gpu, p.launch.sms)},
          {"policy", p.setup.gpu ? policy_name(p.setup.policy) : ""},
          {"block", known(gpu, p.launch.block)},
          {"grid", gpu ? std::to_string(p.launch.grid) : ""},
          {"launches", known(timed, p.launch.launches)},
          {"cache", p.setup.flushed ? "flushed" : "warm"},
          {"samples", std::to_string(p.trace_ms.size())},
          {"ray_kernel_ms", known(timed, median(p.ray_kernel_ms))},
          {"spread", known(p.trace_ms.size() > 1, p.noise())},
          {"cell_passes_ms", known(timed, median(p.cell_passes_ms))},
          {"trace_ms", known(timed, median(p.trace_ms))},
          {"download_ms", known(timed, median(p.download_ms))},
          {"segments", timed ? std::to_string(p.segments) : ""},
          {"segments_per_s", known(timed, p.segments_per_s())},
          {"occupancy", known(gpu, p.launch.occupancy)},
          {"waves", known(gpu, p.launch.waves)},
          {"sm_share", known(gpu, p.launch.sm_share)},
          {"active_lanes", gpu && profile ? csv_number(profile->active_lanes) : ""},
          {"bvh_bytes", scene ? std::to_string(scene->bvh_bytes) : ""},
          {"touched_bytes", profile ? csv_number(profile->touched_bytes) : ""},
          {"predicted_l1_hit_rate", known(gpu && profile, rates.l1)},
          {"predicted_l2_hit_rate", known(gpu && profile, rates.l2)},
          {"predicted_ray_kernel_ms", check ? csv_number(check->predicted_ms) : ""},
          {"checksum", csv_field(p.checksum)},
          {"verdict", csv_field(timed ? verdict.name() : "skipped")},
          {"evidence", csv_field(timed ? verdict.evidence : p.skipped)},
          {"l1_kb", gpu ? csv_number(card_of_point(record, p).l1_kb) : ""}};
}

}  // namespace

std::string html_page(const std::string& title, const std::string& body) {
  return fmt::format(
      "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
      "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
      "<title>{0}</title>\n<style>{1}</style>\n</head>\n<body>\n<h1>{0}</h1>\n{2}</body>\n</html>\n",
      html_text(title), kSweepStyle, body);
}

std::string html_list(const std::vector<std::string>& sentences) {
  std::string out = "<ul>\n";
  for (const std::string& sentence : sentences) out += "<li>" + html_text(sentence) + "</li>\n";
  return out + "</ul>\n";
}

std::string text_list(const std::vector<std::string>& sentences) {
  std::string out;
  for (const std::string& sentence : sentences) out += wrap("- " + sentence, 2);
  return out;
}

std::string describe(const Machine& machine) {
  const std::string gpu = !machine.gpu ? "no GPU"
                                       : fmt::format("{} ({} SMs, driver {}, CUDA runtime {}, {} code)",
                                                     machine.gpu->name, machine.gpu->sms, machine.driver,
                                                     machine.runtime, machine.native_code ? "native" : "JIT-compiled");
  return fmt::format("{} ({} threads) and {}. rfsim {}, built with {}.", machine.cpu, machine.threads, gpu,
                     machine.version, machine.build_flags);
}

std::string terminal_text(const Record& record, const Model& model) {
  std::string out = answer(record, model).text() + "\n";
  for (const Table& table :
       {forecast_table(record, model), job_error_table(record, model), jobs_by_card_table(record, model),
        l1_table(record, model), overview_table(record), counter_table(record)}) {
    if (!table.rows.empty()) out += table.text() + "\n";
  }
  out += "Further findings, on the transmitter's rays alone\n" + text_list(findings(record, model));
  const std::vector<std::string> left_out = omissions(record);
  return left_out.empty() ? out : out + "\nLeft out\n" + text_list(left_out);
}

std::string report_html(const Record& record, const Model& model) {
  std::string body = answer(record, model).html();
  body += html_section("Whole jobs", "",
                       {forecast_table(record, model), job_error_table(record, model), pass_table(record, model),
                        jobs_by_card_table(record, model)});
  body += html_section("Cache fit", l1_chart(record, model, "city").svg() + l1_chart(record, model, "detail").svg(),
                       {l1_table(record, model)});
  body += "<h2>Further findings, on the transmitter's rays alone</h2>\n" + html_list(findings(record, model));
  if (const auto left_out = omissions(record); !left_out.empty()) body += "<h3>Left out</h3>\n" + html_list(left_out);
  body += html_section("The transmitter's rays alone",
                       rays_chart(record).svg() + size_chart(record).svg() + regime_chart(record).svg() +
                           working_set_chart(record).svg() + depth_chart(record).svg(),
                       {overview_table(record)});
  body += html_section("Launches", policy_chart(record).svg() + launches_chart(record).svg(),
                       {pass_search_table(record), launch_table(record)});
  body += html_section("Start-up", whole_job_chart(record).svg(), {start_up_table(record), cold_table(record)});
  body += "<div class=\"predicted\">\n";
  if (!record.is_own_job()) {
    body +=
        html_section("Predictions for those rays", cards_chart(record, model).svg() + duel_chart(record, model).svg(),
                     {card_table(record, model)});
  }
  body += html_section("How far to trust them", validation_chart(model).svg(),
                       {model_error_table(model), counter_table(record)});
  body += "</div>\n<details><summary>All points</summary>\n" + all_points_table(record).html() + "</details>\n";
  body += "<p class=\"note\">" + html_text(describe(record.machine)) + "</p>\n";
  return html_page("rfsim sweep on " + record.machine.name(), body);
}

std::string points_csv(const Record& record, const Model& model) {
  std::map<const Point*, const Check*> checks;
  for (const Check& check : model.checks) checks[check.point] = &check;
  std::string out;
  for (const auto& column : csv_row(record, Point{}, nullptr)) out += std::string(column.first) + ',';
  out.back() = '\n';
  for (const Point& point : record.points) {
    for (const auto& column : csv_row(record, point, checks[&point])) out += column.second + ',';
    out.back() = '\n';
  }
  return out;
}

}  // namespace rfsim::bench
