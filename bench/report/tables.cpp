#include "bench/report/tables.hpp"

#include <fmt/core.h>

#include <cmath>

#include "bench/model/verdict.hpp"
#include "bench/record/statistics.hpp"

namespace rfsim::bench {
namespace {

std::string time_with_noise(const Point& point) {
  if (point.trace_ms.size() < 2) return time_text(point.kernel_ms());
  return fmt::format("{} +-{}", time_text(point.kernel_ms()), percent_text(point.noise()));
}

std::string on_gpu(const Point& point, const std::string& text) {
  return point.setup.gpu ? text : "-";
}

std::string lanes_text(const Profile* profile) {
  return profile ? fmt::format("{:.1f}", profile->active_lanes) : "-";
}

std::string touched_text(const Profile* profile) {
  return profile ? bytes_text(profile->touched_bytes) : "-";
}

}  // namespace

Table overview_table(const Record& record) {
  const Setup setup = record.main_setup();
  Table table{fmt::format("Measured on {} ({})", record.machine.name(), describe(setup)),
              "Medians and spreads of the ray kernel, warm. Lanes (active, of 32) and touched bytes come from the "
              "GPU's traversal, replayed on the host for a sample of warps.",
              {"scene", "rays", "time", "segments/s", "fill", "lanes", "BVH", "touched", "verdict"}};
  std::vector<const Point*> points = record.along_rays(setup);
  for (const char* family : {"city", "detail"}) {
    for (const Point* p : record.along_scenes(family, setup)) points.push_back(p);
  }
  for (const Point* p : points) {
    const Profile* profile = record.profile(p->work);
    table.rows.push_back({p->work.scene, count_text(p->work.rays), time_with_noise(*p), count_text(p->segments_per_s()),
                          on_gpu(*p, percent_text(p->launch.fill)), lanes_text(profile),
                          bytes_text(record.scene(p->work.scene)->bvh_bytes), touched_text(profile),
                          judge(record, *p).name()});
  }
  return table;
}

Table all_points_table(const Record& record) {
  Table table{"Every point (measured)",
              "",
              {"work", "setup", "ray kernel", "cell passes", "download", "segments/s", "occupancy", "waves", "SMs used",
               "lanes", "touched", "verdict", "evidence"}};
  for (const Point& p : record.points) {
    if (!p.measured()) continue;
    const Profile* profile = record.profile(p.work);
    const Verdict verdict = judge(record, p);
    table.rows.push_back({describe(p.work), describe(p.setup), time_with_noise(p), time_text(median(p.cell_passes_ms)),
                          time_text(median(p.download_ms)), count_text(p.segments_per_s()),
                          on_gpu(p, percent_text(p.launch.occupancy)), on_gpu(p, fmt::format("{:.2f}", p.launch.waves)),
                          on_gpu(p, percent_text(p.launch.sm_share)), on_gpu(p, lanes_text(profile)),
                          touched_text(profile), verdict.name(), verdict.evidence});
  }
  return table;
}

Table start_up_table(const Record& record) {
  const Machine& machine = record.machine;
  Table table{"Start-up (measured)",
              machine.gpu ? fmt::format("Once per process: context creation {}, module load {}.",
                                        time_text(machine.context_ms), time_text(machine.module_ms))
                          : "",
              {"scene", "triangles", "BVH", "load", "BVH build", "upload"}};
  for (const SceneFacts& s : record.scenes) {
    table.rows.push_back({s.name, std::to_string(s.triangles), bytes_text(s.bvh_bytes), time_text(s.load_ms),
                          time_text(s.build_ms), time_text(s.upload_ms)});
  }
  return table;
}

Table cold_table(const Record& record) {
  Table table{"Whole jobs in a new process (measured)",
              "Device start-up overlaps loading and building, so the parts do not add up. jit is the GPU with PTX "
              "compiled at start-up and the driver's cache empty; cached is the next run.",
              {"work", "on", "whole job", "device start-up", "load + build", "solver", "write", "auto"}};
  for (const ColdRun& run : record.cold_runs) {
    if (run.wall_ms.empty()) continue;
    const Timings& t = run.timing_ms;
    table.rows.push_back({describe(run.work), run.mode, time_text(median(run.wall_ms)), time_text(t.device_init),
                          time_text(t.load + t.build), time_text(t.trace), time_text(t.write),
                          run.chosen_by_auto ? "chosen" : ""});
  }
  return table;
}

Table launch_table(const Record& record) {
  Table table{"Launch policies (measured)",
              "Times are relative to the adaptive launch; above 1 is slower. The winner of each search is timed again, "
              "so that a lucky sample does not count.",
              {"work", "adaptive", "block x grid", "best found", "block x grid", "fixed grid", "thread per ray"}};
  for (const Point& best : record.points) {
    const Point* adaptive = record.point(best.work, {.gpu = true});
    if (!best.measured() || best.setup.policy != Policy::searched || !adaptive) continue;
    const auto relative = [&](Policy policy) {
      const Point* p = record.point(best.work, {.gpu = true, .policy = policy});
      return p ? fmt::format("{:.3f}", p->kernel_ms() / adaptive->kernel_ms()) : "-";
    };
    const auto shape = [](const Point& p) { return fmt::format("{} x {}", p.launch.block, p.launch.grid); };
    table.rows.push_back({describe(best.work), time_with_noise(*adaptive), shape(*adaptive), relative(Policy::searched),
                          shape(best), relative(Policy::fixed_grid), relative(Policy::thread_per_ray)});
  }
  return table;
}

Table model_error_table(const Model& model) {
  Table table{"Error of the predicted kernel time", "", {"points", "count", "median", "90th percentile", "worst"}};
  const auto add = [&](const char* name, Role role) {
    const std::vector<double> errors = model.errors({role});
    if (errors.empty()) return;
    table.rows.push_back({name, std::to_string(errors.size()), percent_text(median(errors)),
                          percent_text(quantile(errors, 0.9)), percent_text(quantile(errors, 1))});
  };
  for (const CoefficientField& field : kCoefficientFields)
    table.note +=
        fmt::format("{} {} {:.3g}", table.note.empty() ? "Coefficients:" : ",", field.name, model.cost.*field.value);
  add("fitted", Role::fitted);
  add("unseen scene sizes", Role::other_scene);
  add("unseen SM partitions", Role::partition);
  return table;
}

Table counter_table(const Record& record) {
  Table table{"Predicted hit rates against ncu",
              "",
              {"work", "L1 predicted", "L1 ncu", "L2 predicted", "L2 ncu", "lanes predicted", "lanes ncu"}};
  std::vector<double> l1_errors, l2_errors;
  for (const Counters& counters : record.counters) {
    const Profile* profile = record.profile(counters.work);
    if (!profile || !record.machine.gpu) continue;
    const HitRates rates = hit_rates(*profile, *record.machine.gpu, true);
    l1_errors.push_back(100 * std::abs(rates.l1 - counters.l1_hit_rate));
    l2_errors.push_back(100 * std::abs(rates.l2 - counters.l2_hit_rate));
    table.rows.push_back({describe(counters.work), percent_text(rates.l1), percent_text(counters.l1_hit_rate),
                          percent_text(rates.l2), percent_text(counters.l2_hit_rate), lanes_text(profile),
                          fmt::format("{:.1f}", counters.active_lanes)});
  }
  table.note = fmt::format(
      "Caches start empty. Nothing is fitted to these. Median error: {:.1f} points in L1 and {:.1f} in L2; worst: "
      "{:.1f} and {:.1f}.",
      median(l1_errors), median(l2_errors), quantile(l1_errors, 1), quantile(l2_errors, 1));
  return table;
}

}  // namespace rfsim::bench
