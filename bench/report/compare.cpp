#include "bench/report/compare.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <ostream>

#include "bench/report/figures.hpp"
#include "bench/report/report.hpp"
#include "bench/report/table.hpp"
#include "bench/sweep.hpp"
#include "io/format/output_file.hpp"
#include "io/results/result_folder.hpp"

namespace rfsim::bench {
namespace {

/// Rounding differs between processors and moves a few rays onto other paths; more than this is other work.
constexpr double kSegmentTolerance = 0.01;
/// Smaller differences in time are called a draw.
constexpr double kDraw = 1.05;

const Point* same_point(const Record& record, const Work& work) {
  return record.point(work, record.main_setup());
}

bool are_alike(const SceneFacts& a, const SceneFacts& b) {
  if (a.fingerprint_method == b.fingerprint_method) return a.fingerprint == b.fingerprint;
  return a.triangles == b.triangles && a.cells == b.cells && a.transmitters == b.transmitters;
}

/// `ratio` is a's time over b's, ordered by x.
std::string tell_crossings(const std::vector<XY>& ratio, const std::string& a, const std::string& b, const char* unit) {
  std::vector<XY> decided = ratio;
  std::erase_if(decided, [](XY p) { return p.y < kDraw && p.y > 1 / kDraw; });
  const std::string range =
      fmt::format("from {} to {} {}", count_text(ratio.front().x), count_text(ratio.back().x), unit);
  if (decided.empty()) return "the two are within 5% " + range;
  const auto winner = [&](XY p) { return p.y < 1 ? a : b; };
  std::string text;
  double lead = 1;
  for (size_t i = 0; i < decided.size(); ++i) {
    lead = std::max({lead, decided[i].y, 1 / decided[i].y});
    if (i == 0 || (decided[i - 1].y < 1) == (decided[i].y < 1)) continue;
    std::vector<XY> step = {decided[i - 1], decided[i]};
    if (step[0].y > 1) step = {{step[0].x, 1 / step[0].y}, {step[1].x, 1 / step[1].y}};
    text += fmt::format(", and {} overtakes it at about {} {}", winner(decided[i]),
                        count_text(rises_through(step, 1).value_or(step[1].x)), unit);
  }
  if (!text.empty()) return winner(decided.front()) + " starts ahead" + text;
  return fmt::format("no crossover {}; {} leads by up to {:.3g} times", range, winner(decided.front()), lead);
}

Table shared_points_table(const std::vector<NamedRecord>& sweeps) {
  Table table{"Ray kernel, measured", "", {"work"}};
  for (const NamedRecord& sweep : sweeps) table.header.push_back(sweep.name);
  const Record& first = sweeps.front().record;
  for (const Point& point : first.points) {
    if (same_point(first, point.work) != &point) continue;
    std::vector<std::string> row = {describe(point.work)};
    for (const NamedRecord& sweep : sweeps) {
      const Point* p = same_point(sweep.record, point.work);
      row.push_back(p ? time_text(p->kernel_ms()) : "-");
    }
    if (std::count(row.begin(), row.end(), "-") + 2 < std::ssize(row)) table.rows.push_back(row);
  }
  return table;
}

std::string overlay_html(std::vector<NamedRecord> sweeps, const std::vector<std::string>& sentences) {
  const Work reference = sweeps.front().record.reference;
  Chart by_rays{"Measured throughput against rays: " + reference.scene, "rays", "segments per second"};
  Chart whole{"Measured whole job, from a cold start: " + reference.scene, "rays", "seconds"};
  Chart by_city{fmt::format("Growing city: {} rays", count_text(reference.rays)), "triangles", "segments per second"};
  Chart by_detail{fmt::format("Growing detail: {} rays", count_text(reference.rays)), "triangles",
                  "segments per second"};
  std::vector<std::string> machines;
  for (NamedRecord& sweep : sweeps) {
    Record& record = sweep.record;
    record.reference = reference;
    by_rays.series.push_back(throughput_by_rays(record, record.main_setup(), sweep.name));
    whole.series.push_back(whole_job_by_rays(record, record.machine.gpu ? "gpu" : "cpu", sweep.name));
    by_city.series.push_back(throughput_by_size(record, "city", record.main_setup(), sweep.name));
    by_detail.series.push_back(throughput_by_size(record, "detail", record.main_setup(), sweep.name));
    machines.push_back(fmt::format("{} ({}): {}", sweep.name, sweep.file, describe(record.machine)));
  }
  return html_page("rfsim sweeps compared", html_list(machines) + "<h2>Crossovers</h2>\n" + html_list(sentences) +
                                                "<div class=\"charts\">\n" + by_rays.svg() + whole.svg() +
                                                by_city.svg() + by_detail.svg() + "</div>\n" +
                                                shared_points_table(sweeps).html());
}

std::vector<NamedRecord> read_sweeps(const std::vector<std::filesystem::path>& files) {
  std::vector<NamedRecord> sweeps;
  for (const std::filesystem::path& given : files) {
    const std::filesystem::path file = std::filesystem::is_directory(given) ? given / "sweep.json" : given;
    Record record = read_record(file);
    const std::string name = fmt::format("{}: {}", sweeps.size() + 1, record.machine.name().substr(0, 26));
    sweeps.push_back({file.string(), "#" + name, std::move(record)});
  }
  return sweeps;
}

}  // namespace

void require_like_work(const NamedRecord& a, const NamedRecord& b) {
  const auto refuse = [&](const std::string& why) {
    throw InputError(fmt::format("{} and {} cannot be compared: {}", a.file, b.file, why));
  };
  bool shared = false;
  for (const Point& p : a.record.points) {
    const Point* q = same_point(b.record, p.work);
    if (!q || same_point(a.record, p.work) != &p) continue;
    shared = true;
    if (!are_alike(*a.record.scene(p.work.scene), *b.record.scene(p.work.scene))) {
      refuse(fmt::format("their scenes named {} differ in geometry, transmitters, map or mechanisms", p.work.scene));
    }
    const double difference = std::abs(static_cast<double>(p.segments) - static_cast<double>(q->segments));
    if (difference > kSegmentTolerance * static_cast<double>(p.segments) + 100) {
      refuse(fmt::format("for {}, one traced {} segments and the other {}", describe(p.work), p.segments, q->segments));
    }
  }
  if (!shared) refuse("they have no point with the same scene, rays and depth");
}

std::vector<std::string> crossovers(const NamedRecord& a, const NamedRecord& b) {
  std::vector<std::string> sentences;
  const auto tell = [&](const std::string& axis, const std::vector<XY>& ratio, const char* unit) {
    if (ratio.size() > 1) sentences.push_back(axis + ": " + tell_crossings(ratio, a.name, b.name, unit) + ".");
  };
  std::vector<XY> warm, cold;
  for (const Point* p : a.record.along_rays(a.record.main_setup())) {
    const auto rays = static_cast<double>(p->work.rays);
    if (const Point* q = same_point(b.record, p->work)) warm.push_back({rays, p->kernel_ms() / q->kernel_ms()});
    const ColdRun* run_a = a.record.cold_run(p->work, a.record.machine.gpu ? "gpu" : "cpu");
    const ColdRun* run_b = b.record.cold_run(p->work, b.record.machine.gpu ? "gpu" : "cpu");
    if (run_a && run_b) cold.push_back({rays, median(run_a->wall_ms) / median(run_b->wall_ms)});
  }
  tell("Ray kernel on " + a.record.reference.scene, warm, "rays");
  tell("Whole job on " + a.record.reference.scene, cold, "rays");
  for (const std::string family : {"city", "detail"}) {
    std::vector<XY> ratio;
    for (const Point* p : a.record.along_scenes(family, a.record.main_setup())) {
      const auto triangles = static_cast<double>(a.record.scene(p->work.scene)->triangles);
      if (const Point* q = same_point(b.record, p->work)) ratio.push_back({triangles, p->kernel_ms() / q->kernel_ms()});
    }
    tell(fmt::format("Growing {}, {} rays", family, count_text(a.record.reference.rays)), ratio, "triangles");
  }
  if (!a.record.scenes.empty() && !b.record.scenes.empty() &&
      a.record.scenes.front().fingerprint_method != b.record.scenes.front().fingerprint_method) {
    sentences.push_back(fmt::format(
        "{} and {} come from different releases of rfsim, so their scenes are matched by their counts of triangles, "
        "cells, transmitters and segments alone.",
        a.name, b.name));
  }
  return sentences;
}

}  // namespace rfsim::bench

namespace rfsim {

void compare_sweeps(const std::vector<std::filesystem::path>& files, const std::filesystem::path& out,
                    std::ostream& results) {
  if (files.empty()) throw InputError("--compare needs at least one sweep.json");
  const std::vector<bench::NamedRecord> sweeps = bench::read_sweeps(files);
  std::vector<std::string> sentences;
  for (size_t i = 0; i < sweeps.size(); ++i) {
    for (size_t j = i + 1; j < sweeps.size(); ++j) {
      bench::require_like_work(sweeps[i], sweeps[j]);
      for (std::string& sentence : bench::crossovers(sweeps[i], sweeps[j])) sentences.push_back(std::move(sentence));
    }
  }
  ResultFolder folder(out, "compare", {files.begin(), files.end()});
  if (sweeps.size() == 1) {
    const bench::Record& record = sweeps.front().record;
    const bench::Model model = bench::fit_model(record);
    write_file(folder.staging() / "report.html", bench::report_html(record, model));
    results << bench::terminal_text(record, model);
  } else {
    write_file(folder.staging() / "report.html", bench::overlay_html(sweeps, sentences));
    results << bench::shared_points_table(sweeps).text() << "\nCrossovers\n" << bench::text_list(sentences);
  }
  folder.commit();
  results << "\nWrote " << (out / "report.html").string() << '\n';
}

}  // namespace rfsim
