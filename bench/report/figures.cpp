#include "bench/report/figures.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "bench/model/outlook.hpp"
#include "bench/model/verdict.hpp"

namespace rfsim::bench {
namespace {

constexpr const char* kThroughputLabel = "segments per second";

void add_throughput(Series& series, double x, const Point& point) {
  series.points.push_back({x, point.segments_per_s()});
  series.spreads.push_back(point.noise());
}

bool is_plain(const Setup& setup) {
  return setup.policy == Policy::adaptive && setup.launches == 0 && !setup.flushed && setup.l1_kb == 0;
}

std::string on_reference(const std::string& title, const Record& record) {
  return fmt::format("{}: {}", title, record.reference.scene);
}

}  // namespace

Series throughput_by_rays(const Record& record, const Setup& setup, const std::string& name) {
  Series series{name};
  for (const Point* p : record.along_rays(setup)) add_throughput(series, p->work.rays, *p);
  return series;
}

Series throughput_by_size(const Record& record, const std::string& family, const Setup& setup,
                          const std::string& name) {
  Series series{name};
  for (const Point* p : record.along_scenes(family, setup)) {
    add_throughput(series, record.scene(p->work.scene)->triangles, *p);
  }
  return series;
}

Series whole_job_by_rays(const Record& record, const std::string& mode, const std::string& name) {
  Series series{name};
  for (const ColdRun& run : record.cold_runs) {
    if (run.mode == mode && run.work.scene == record.reference.scene && !run.wall_ms.empty()) {
      series.points.push_back({static_cast<double>(run.work.rays), median(run.wall_ms) / 1e3});
    }
  }
  std::sort(series.points.begin(), series.points.end(), [](XY a, XY b) { return a.x < b.x; });
  return series;
}

Chart rays_chart(const Record& record) {
  Chart chart{on_reference("Measured throughput against rays", record), "rays", kThroughputLabel};
  for (const Setup& setup : record.setups()) {
    if (is_plain(setup)) chart.series.push_back(throughput_by_rays(record, setup, describe(setup)));
  }
  std::reverse(chart.series.begin(), chart.series.end());
  return chart;
}

Chart size_chart(const Record& record) {
  Chart chart{fmt::format("Measured throughput against scene size: {} rays", count_text(record.reference.rays)),
              "triangles", kThroughputLabel};
  for (const Setup& setup : {Setup{.gpu = true}, Setup{.gpu = true, .flushed = true}, record.all_threads()}) {
    for (const std::string family : {"city", "detail"}) {
      chart.series.push_back(throughput_by_size(record, family, setup, family + ": " + describe(setup)));
    }
  }
  return chart;
}

TileChart regime_chart(const Record& record) {
  TileChart chart{"Regimes, with the measured kernel time and the solver's share of a cold job", "rays", "triangles"};
  chart.kinds = regime_names();
  std::vector<const Point*> points;
  std::set<uint64_t> rays, triangles;
  for (const Point& p : record.points) {
    if (!p.measured() || p.setup != record.main_setup() || p.work.depth != record.reference.depth) continue;
    if (record.scene(p.work.scene)->family == "detail" || !(p.on_axis("regimes") || p.on_axis("rays"))) continue;
    points.push_back(&p);
    rays.insert(p.work.rays);
    triangles.insert(record.scene(p.work.scene)->triangles);
  }
  for (const uint64_t count : rays) chart.columns.push_back(count_text(count));
  for (const uint64_t count : triangles) chart.rows.push_back(count_text(count));
  const auto place = [](const std::set<uint64_t>& values, uint64_t value) {
    return static_cast<size_t>(std::distance(values.begin(), values.find(value)));
  };
  for (const Point* p : points) {
    const Verdict verdict = judge(record, *p);
    chart.tiles.push_back({place(rays, p->work.rays), place(triangles, record.scene(p->work.scene)->triangles),
                           static_cast<size_t>(verdict.regime), time_text(p->kernel_ms()),
                           percent_text(share_of_cold_job(record, *p)), verdict.name() + ": " + verdict.evidence});
  }
  return chart;
}

Chart working_set_chart(const Record& record) {
  Chart chart{fmt::format("Working set of {} rays, and cache sizes", count_text(record.reference.rays)), "triangles",
              "bytes"};
  for (const std::string family : {"city", "detail"}) {
    chart.series.push_back({"touched: growing " + family, touched_by_size(record, family)});
  }
  Series whole{"whole BVH"};
  for (const SceneFacts& scene : record.scenes) {
    if (scene.family == "city") whole.points.push_back({double(scene.triangles), double(scene.bvh_bytes)});
  }
  std::sort(whole.points.begin(), whole.points.end(), [](XY a, XY b) { return a.x < b.x; });
  chart.series.push_back(whole);
  for (const Card* card : {find_card(record.cards, "K40"), find_card(record.cards, "P100"),
                           record.machine.gpu ? &*record.machine.gpu : find_card(record.cards, "H100")}) {
    if (!card) continue;
    chart.levels.push_back({fmt::format("{} L1, {}", card->name, bytes_text(card->l1_bytes())), card->l1_bytes()});
    chart.levels.push_back({fmt::format("{} {}L2, {}", card->name, card->l2_partitions > 1 ? "usable " : "",
                                        bytes_text(card->usable_l2_bytes())),
                            card->usable_l2_bytes()});
  }
  return chart;
}

Chart policy_chart(const Record& record) {
  Chart chart{on_reference("Measured launch policies", record), "rays", kThroughputLabel};
  for (const Policy policy : {Policy::adaptive, Policy::fixed_grid, Policy::thread_per_ray}) {
    chart.series.push_back(throughput_by_rays(record, {.gpu = true, .policy = policy}, policy_name(policy)));
  }
  chart.series.push_back(throughput_by_rays(record, {.gpu = true, .flushed = true}, "adaptive, L2 flushed"));
  return chart;
}

Chart launches_chart(const Record& record) {
  Chart chart{on_reference("The same work in more launches, measured", record), "launches", kThroughputLabel};
  Series series{count_text(record.reference.rays) + " rays"};
  for (const Point& p : record.points) {
    if (p.measured() && p.setup.launches != 0) add_throughput(series, p.launch.launches, p);
  }
  chart.series.push_back(series);
  return chart;
}

Chart depth_chart(const Record& record) {
  Chart chart{on_reference("Measured throughput against depth", record), "interactions per path", kThroughputLabel};
  Series series{describe(record.main_setup())};
  for (uint32_t depth = 1; depth <= 64; ++depth) {
    const Point* p = record.point({record.reference.scene, record.reference.rays, depth}, record.main_setup());
    if (p) add_throughput(series, depth, *p);
  }
  chart.series.push_back(series);
  return chart;
}

Chart whole_job_chart(const Record& record) {
  return {on_reference("Measured whole job, from a cold start", record),
          "rays",
          "seconds",
          {whole_job_by_rays(record, "gpu", "GPU"), whole_job_by_rays(record, "cpu", describe(record.all_threads())),
           whole_job_by_rays(record, "jit", "GPU, PTX compiled at start")}};
}

Chart cards_chart(const Record& record, const Model& model) {
  Chart chart{on_reference("Predicted throughput of each card", record), "rays", kThroughputLabel};
  for (const Card& card : record.cards) {
    Series series{card.name, {}, Series::Style::predicted};
    for (const Profile* p : profiles_along_rays(record)) {
      series.points.push_back({double(p->work.rays), p->warps * p->segments / model.time_ms(*p, card) * 1e3});
    }
    chart.series.push_back(series);
  }
  return chart;
}

Chart duel_chart(const Record& record, const Model& model) {
  Chart chart{"Predicted kernel time of a K40 over a P100's", "rays", "ratio"};
  chart.levels.push_back({"below this line the K40 wins", 1});
  const Card *k40 = find_card(record.cards, "K40"), *p100 = find_card(record.cards, "P100");
  const std::vector<const Point*> cities = record.along_scenes("city", record.main_setup());
  if (!k40 || !p100 || cities.size() < 2) return chart;
  for (const Point* city : {cities.front(), cities.back()}) {
    for (const Policy policy : {Policy::adaptive, Policy::fixed_grid}) {
      Series series{city->work.scene + ", " + policy_name(policy), {}, Series::Style::predicted};
      for (const Profile* p : profiles_along_rays(record, city->work.scene)) {
        series.points.push_back(
            {double(p->work.rays), model.time_ms(*p, *k40, policy) / model.time_ms(*p, *p100, policy)});
      }
      chart.series.push_back(series);
    }
  }
  return chart;
}

Chart validation_chart(const Model& model) {
  Chart chart{"Predicted over measured kernel time", "measured milliseconds", "ratio"};
  chart.levels.push_back({"", 1});
  for (const char* name : {"fitted", "unseen scene sizes", "unseen SM partitions"}) {
    chart.series.push_back({name, {}, Series::Style::dots});
  }
  for (const Check& check : model.checks) {
    chart.series[static_cast<size_t>(check.role)].points.push_back({check.point->kernel_ms(), 1 + check.error()});
  }
  return chart;
}

}  // namespace rfsim::bench
