#include <fmt/core.h>

#include "app/optimization/search.hpp"
#include "app/solve_outcome.hpp"
#include "base/stopwatch.hpp"
#include "io/sections/optimize_section.hpp"
#include "sim/device/progress.hpp"
#include "sim/network/goal.hpp"
#include "sim/scene/motion.hpp"

namespace rfsim {
namespace {

Outcome search_and_score(Simulator& simulator, const Scene& given, const OptimizeSettings& settings,
                         SolveControl control) {
  Results totals;
  const SearchResult found = search_network(simulator, settings, part_of(control, 0, 2), totals);
  control = part_of(control, 1, 2);
  control.keeps_traces = true;
  control.store = nullptr;

  Scene scene = given;
  ++scene.solver.seed;
  scene.optimize.reset();
  // They were taken of the network as it was.
  scene.measurements.reset();
  const auto solve_with = [&](const std::vector<Transmitter>& transmitters, size_t part, bool map_alone) {
    Scene own = scene;
    own.transmitters = transmitters;
    if (map_alone) own.receivers.clear();
    if (map_alone) own.time.reset();
    own.link_profiles = own.link_profiles && !map_alone;
    simulator.set_scene(std::move(own));
    return solve_outcome(simulator, part_of(control, part, 3));
  };
  const auto score_of = [&](const Outcome& outcome) {
    return goal_score(given, settings, *outcome.network, goal_weights(scene, settings, outcome.results.map->indoor));
  };
  Optimization report;
  const auto judge = [&](const std::vector<Transmitter>& transmitters, size_t part) {
    Outcome outcome = solve_with(transmitters, part, true);
    const double score = score_of(outcome);
    if (part == 0) report.network_before = std::move(*outcome.network);
    add_work(totals, outcome.results);
    return score;
  };
  report.settings = settings;
  report.transmitters_before = given.transmitters;
  report.score_before = judge(given.transmitters, 0);
  if (!found.with_common_tilt.empty()) report.score_with_common_tilt = judge(found.with_common_tilt, 1);
  report.common_tilt_deg = found.common_tilt_deg;
  report.search_score = found.score;
  report.search_seed = given.solver.seed;

  Outcome outcome = solve_with(found.best, 2, false);
  report.score_after = score_of(outcome);
  add_solve(outcome.results, std::move(totals));
  if (!settings.sites && report.score_after < report.score_before) {
    outcome.results.warnings.add("optimization_no_gain", {},
                                 fmt::format("on a fresh trace the new network scores {:.4g} and the old one {:.4g}; "
                                             "widen the bounds in 'optimize:', or raise solver.rays",
                                             report.score_after, report.score_before));
  }
  outcome.optimization = std::move(report);
  return outcome;
}

}  // namespace

Outcome optimize_outcome(Simulator& simulator, const SolveControl& control) {
  const Stopwatch watch;
  const OptimizeSettings settings = optimize_settings(simulator.scene());
  check_can_optimize(simulator.scene(), settings);
  Outcome outcome = keeping_scene(simulator, [&](Scene start) {
    stop_looking(start);
    simulator.set_scene(start);
    return search_and_score(simulator, start, settings, control);
  });
  outcome.results.timing_ms.total = watch.elapsed_ms();
  return outcome;
}

}  // namespace rfsim
