#pragma once
// How much each cell counts, and how well a network meets a goal.

#include "rfsim/results.hpp"

namespace rfsim {

/// In each cell of the grid; empty without a population.
std::vector<float> people_in_cells(const Scene& scene, const MapGrid& grid);

/// Its people or else 1, and 0 for the cells that the goal is not about.
std::vector<float> goal_weights(const Scene& scene, const OptimizeSettings& settings,
                                const std::vector<uint8_t>& indoor);

/// The weighted mean throughput in Mbit/s, or the percentage that reaches the threshold.
double goal_score(const OptimizeSettings& settings, const NetworkMaps& network, const std::vector<float>& weights);

}  // namespace rfsim
