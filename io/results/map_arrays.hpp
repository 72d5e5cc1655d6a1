#pragma once

#include "rfsim/job.hpp"

namespace rfsim {

/// Calls `visit(name, shape, values)` for each array of a map that users get.
template <class Visit>
void for_each_map_array(const MapResults& map, const NetworkMaps& network, const Visit& visit) {
  const std::vector<uint64_t> each{map.transmitters, map.grid.rows, map.grid.columns},
      best{map.grid.rows, map.grid.columns};
  visit("path_gain", each, map.path_gain);
  visit("path_gain_error_db", each, map.error_db);
  visit("indoor", best, map.indoor);
  visit("best_server", best, network.best_server);
  visit("power_dbm", best, network.power_dbm);
  visit("rsrp_dbm", best, network.rsrp_dbm);
  visit("sinr_db", best, network.sinr_db);
  visit("line_of_sight", best, network.line_of_sight);
  if (!network.delay_spread_ns.empty()) visit("delay_spread_ns", best, network.delay_spread_ns);
  if (map.expected_gain.empty()) return;
  visit("expected_gain", each, map.expected_gain);
  visit("prediction_error_db", best, network.prediction_error_db);
}

}  // namespace rfsim
