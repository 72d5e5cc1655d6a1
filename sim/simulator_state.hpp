#pragma once

#include "sim/device/pulse.hpp"
#include "sim/network/map_trace.hpp"

namespace rfsim {

/// A solve that has been begun.
struct Solve {
  Solve(SimulatorState& state, const SolveControl& control);

  Plan plan;
  Pulse pulse;
  size_t parts;  ///< The map and the paths each have half of the progress.
  SolveControl map_control;
  Results results;
  std::optional<MapTrace> map;
};

/// What a simulator shares with its trace.
struct SimulatorState {
  std::shared_ptr<Processor> backend;
  Scene scene;
  std::shared_ptr<World> world;
  Warnings warnings;
  TraceCache traces;
  bool has_solved = false;  ///< This scene.
  std::unique_ptr<Solve> solve;
  uint64_t solves_begun = 0;

  /// Ends the one before. Returns its number.
  uint64_t begin_solve(const SolveControl& control);

  /// What every solve reports of its back end, its geometry and its warnings.
  Results begin_results();
  /// Runs a job, and adds its times and its work. The job returns any work that it took from the back end's tally.
  void book(Results& results, const std::function<Work()>& job);
};

}  // namespace rfsim
