// A solve from its beginning to its results, in one go or step by step.

#include <utility>

#include "base/stopwatch.hpp"
#include "sim/analysis/link_profile.hpp"
#include "sim/device/progress.hpp"
#include "sim/paths/solver.hpp"
#include "sim/simulator_state.hpp"

namespace rfsim {
namespace {

Solve& solve_under_way(SimulatorState& state, uint64_t number) {
  if (!state.solve || state.solves_begun != number)
    throw InputError("this trace has ended: it was finished or failed, or its simulator has gone on to other work");
  return *state.solve;
}

/// Does a part of a solve, and books it. The solve cannot go on from a part that was cut short.
void carry_on(SimulatorState& state, uint64_t number, const std::function<Work(Solve&)>& part) {
  Solve& solve = solve_under_way(state, number);
  solve.pulse.start();
  try {
    state.book(solve.results, [&] { return part(solve); });
  } catch (...) {
    state.solve.reset();
    throw;
  }
  solve.pulse.stop();
}

}  // namespace

Solve::Solve(SimulatorState& state, const SolveControl& control)
    : plan(make_plan(state.scene, {.is_cpu = state.backend->is_host()})),
      pulse(*state.backend, control),
      parts(plan.map && !state.scene.receivers.empty() ? 2 : 1),
      map_control(part_of(pulse.control(), 0, parts)),
      results(state.begin_results()) {
  pulse.stop();
  if (plan.map) map.emplace(plan, *state.world, map_control, state.traces);
}

uint64_t SimulatorState::begin_solve(const SolveControl& control) {
  solve.reset();
  // Who solves one scene twice is timing it, or checking that it repeats.
  if (std::exchange(has_solved, true) || !control.keeps_traces) traces.clear();
  solve = std::make_unique<Solve>(*this, control);
  return ++solves_begun;
}

Results SimulatorState::begin_results() {
  const StartUp& start_up = backend->start_up();
  Results results;
  results.backend = backend->is_host() ? "cpu" : "gpu";
  results.device = start_up.device;
  results.triangles = world->geometry().triangles.size();
  results.warnings = warnings;
  results.warnings.append(start_up.warnings);
  results.timing_ms.device_init = start_up.context_ms + start_up.module_ms;
  return results;
}

void SimulatorState::book(Results& results, const std::function<Work()>& job) {
  Timings& timing = results.timing_ms;
  const auto other_ms = [&] { return timing.download + world->build_ms() + world->upload_ms(); };
  backend->take_work();
  const double other_before = other_ms();
  const Stopwatch clock;
  Work work{.launch = results.launch};
  work += job();
  work += backend->take_work();

  timing.build = world->build_ms();
  timing.upload = world->upload_ms();
  timing.trace += clock.elapsed_ms() - (other_ms() - other_before);
  timing.ray_kernel += work.ray_kernel_ms;
  timing.cell_passes += work.other_passes_ms;
  results.segments += work.segments;
  results.ray_segments += work.ray_segments;
  results.launch = work.launch;
}

bool Trace::advance() {
  if (solve_under_way(*state_, number_).map->is_finished()) return false;
  carry_on(*state_, number_, [](Solve& solve) {
    solve.map->advance();
    return Work{};
  });
  return true;
}

MapAccuracy Trace::accuracy() {
  MapAccuracy accuracy;
  carry_on(*state_, number_, [&](Solve& solve) {
    accuracy = solve.map->accuracy();
    return Work{};
  });
  return accuracy;
}

MapResults Trace::layers(size_t height) {
  solve_under_way(*state_, number_).map->check_has_come_to(height);
  MapResults map;
  carry_on(*state_, number_, [&](Solve& solve) {
    map = solve.map->layers(height);
    return Work{};
  });
  return map;
}

Results Trace::finish() {
  carry_on(*state_, number_, [&](Solve& solve) {
    const Scene& scene = state_->scene;
    World& world = *state_->world;
    Work work;
    if (solve.map) {
      while (!solve.map->is_finished()) solve.map->advance();
      work = solve.map->finish(solve.results);
    }
    if (!scene.receivers.empty())
      work +=
          solve_paths(solve.plan, world, part_of(solve.pulse.control(), solve.parts - 1, solve.parts), solve.results);
    if (scene.link_profiles) solve.results.profiles = link_profiles(scene, world);
    return work;
  });
  return std::move(std::exchange(state_->solve, nullptr)->results);
}

}  // namespace rfsim
