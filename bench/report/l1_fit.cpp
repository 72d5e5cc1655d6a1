#include "bench/report/l1_fit.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "bench/model/outlook.hpp"

namespace rfsim::bench {
namespace {

/// Times are over those with all of L1.
struct L1Cost {
  const Point* point;
  double triangles, measured, predicted;
};

std::set<uint32_t, std::greater<>> l1_sizes(const Record& record) {
  std::set<uint32_t, std::greater<>> sizes;
  for (const Setup& setup : record.setups()) {
    if (setup.l1_kb != 0) sizes.insert(setup.l1_kb);
  }
  return sizes;
}

/// Nothing unless the scene was profiled, and measured with this L1 and with all of it.
std::optional<L1Cost> l1_cost(const Record& record, const Model& model, const Work& work, uint32_t kb) {
  const Point *point = record.point(work, {.gpu = true, .l1_kb = kb}), *whole = record.point(work, {.gpu = true});
  const Profile* profile = record.profile(work);
  if (!point || !whole || !profile) return std::nullopt;
  return L1Cost{point, static_cast<double>(record.scene(work.scene)->triangles),
                point->kernel_ms() / whole->kernel_ms(),
                model.time_ms(*profile, card_of_point(record, *point)) / model.time_ms(*profile, *record.machine.gpu)};
}

std::vector<L1Cost> l1_costs(const Record& record, const Model& model, const std::string& family, uint32_t kb) {
  std::vector<L1Cost> costs;
  for (const Point* point : record.along_scenes(family, {.gpu = true, .l1_kb = kb})) {
    if (const auto cost = l1_cost(record, model, point->work, kb)) costs.push_back(*cost);
  }
  return costs;
}

}  // namespace

Table l1_table(const Record& record, const Model& model) {
  Table table{"What a smaller L1 costs the ray kernel: measured / predicted",
              "Shared memory is carved out of L1 and left unused. A star marks a "
              "scene whose rays touch more than that L1 holds.",
              {"scene", "fitted to", "touched", "warps on an SM"}};
  const auto sizes = l1_sizes(record);
  for (const uint32_t kb : sizes) table.header.push_back(fmt::format("{} KB", kb));
  for (const SceneFacts& scene : record.scenes) {
    const Work work = record.reference_on(scene.name);
    const Point* whole = record.point(work, {.gpu = true});
    std::vector<std::string> cells;
    std::set<uint32_t> warps;
    for (const uint32_t kb : sizes) {
      const auto cost = l1_cost(record, model, work, kb);
      if (!cost) break;
      for (const Point* p : {whole, cost->point}) warps.insert(p->launch.blocks_per_sm * p->launch.block / 32);
      cells.push_back(fmt::format("{:+.1f}% / {:+.1f}%{}", 100 * (cost->measured - 1), 100 * (cost->predicted - 1),
                                  record.profile(work)->touched_bytes > kb * 1024.0 ? " *" : ""));
    }
    if (cells.empty() || cells.size() != sizes.size()) continue;
    cells.insert(cells.begin(),
                 {scene.name, scene.held_out ? "no" : "yes", bytes_text(record.profile(work)->touched_bytes),
                  warps.size() == 1 ? std::to_string(*warps.begin())
                                    : fmt::format("{} to {}", *warps.begin(), *warps.rbegin())});
    table.rows.push_back(cells);
  }
  std::ranges::stable_sort(table.rows, {}, [&](const std::vector<std::string>& row) {
    return std::pair(record.scene(row.front())->family, record.scene(row.front())->triangles);
  });
  return table;
}

Chart l1_chart(const Record& record, const Model& model, const std::string& family) {
  Chart chart{"The cost of a smaller L1: growing " + family, "triangles", "time over that with all of L1"};
  for (const uint32_t kb : l1_sizes(record)) {
    Series measured{fmt::format("{} KB, measured", kb)};
    Series predicted{fmt::format("{} KB, predicted", kb), {}, Series::Style::predicted};
    predicted.shares_colour = true;
    for (const L1Cost& cost : l1_costs(record, model, family, kb)) {
      measured.points.push_back({cost.triangles, cost.measured});
      predicted.points.push_back({cost.triangles, cost.predicted});
    }
    chart.series.insert(chart.series.end(), {measured, predicted});
  }
  return chart;
}

std::string l1_finding(const Record& record, const Model& model) {
  if (l1_sizes(record).empty()) return "";
  const uint32_t kb = *l1_sizes(record).rbegin();
  std::vector<L1Cost> costs;
  for (const char* family : {"city", "detail", "user"})
    std::ranges::copy(l1_costs(record, model, family, kb), std::back_inserter(costs));
  if (costs.empty()) return "";
  const L1Cost worst = std::ranges::max(costs, {}, &L1Cost::measured);
  const double triangles = outgrows_at(record, "city", kb * 1024.0);
  return fmt::format("Shrinking L1 from {:.0f} to {} KB costs at most {} ({}, where {} was predicted).{}",
                     record.machine.gpu->l1_kb, kb, percent_text(worst.measured - 1), worst.point->work.scene,
                     percent_text(worst.predicted - 1),
                     triangles > 0 && std::isfinite(triangles)
                         ? fmt::format(" A city falls out of {} KB at {} triangles.", kb, count_text(triangles))
                         : "");
}

}  // namespace rfsim::bench
