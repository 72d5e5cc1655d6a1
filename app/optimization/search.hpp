#pragma once

#include "rfsim/simulator.hpp"

namespace rfsim {

/// The networks that a search has found, as lists of transmitters.
struct SearchResult {
  std::vector<Transmitter> best;
  std::vector<Transmitter> with_common_tilt;  ///< Empty unless tilts were chosen.
  double common_tilt_deg = 0;
  double score = 0;  ///< Of the best, on the search's own samples.
};

/// Throws InputError if the settings leave nothing to choose in this scene, or ask what it cannot give.
void check_can_optimize(const Scene& scene, const OptimizeSettings& settings);

/// Chooses sites greedily and then by swaps, and antennas one at a time from the best common tilt on. `totals` gets
/// the work of its trace.
SearchResult search_network(Simulator& simulator, const OptimizeSettings& settings, const SolveControl& control,
                            Results& totals);

}  // namespace rfsim
