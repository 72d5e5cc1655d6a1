#pragma once
// How much each cell counts, and how well a network meets a goal.

#include "rfsim/results.hpp"

namespace rfsim {

/// Such a job has no reference signal, so people are shown its received power in place of RSRP.
bool is_wifi_job(const Scene& scene);

/// The RSRP, or for Wi-Fi the power.
const std::vector<float>& main_level_dbm(const Scene& scene, const NetworkMaps& network);

/// That level from which a cell counts as served: the lowest class, if any is given.
double usable_level_dbm(const Scene& scene);

/// In each cell of the grid; empty without a population.
std::vector<float> people_in_cells(const Scene& scene, const MapGrid& grid);

/// Its people or else 1, and 0 for the cells that the goal is not about.
std::vector<float> goal_weights(const Scene& scene, const OptimizeSettings& settings,
                                const std::vector<uint8_t>& indoor);

/// The weighted mean throughput in Mbit/s, or the percentage that reaches the threshold.
double goal_score(const Scene& scene, const OptimizeSettings& settings, const NetworkMaps& network,
                  const std::vector<float>& weights);

}  // namespace rfsim
