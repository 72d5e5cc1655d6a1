#pragma once

#include "io/picture/map_views.hpp"

namespace rfsim {

/// Calls `visit(name, shape, values)` for each array of a view that users get. The names lack its suffix.
template <class Visit>
void for_each_map_array(const MapView& view, const Visit& visit) {
  const MapResults& map = view.map;
  const NetworkMaps& network = view.network;
  const std::vector<uint64_t> best{map.grid.rows, map.grid.columns};
  const auto flat = [&](const char* name, const auto& values) {
    if (!values.empty()) visit(name, best, values);
  };
  const auto stacked = [&](const char* name, const auto& values) {
    if (!values.empty()) visit(name, std::vector<uint64_t>{values.size() / map.grid.cells(), best[0], best[1]}, values);
  };
  flat("best_server", network.best_server);
  flat("best_beam", network.best_beam);
  flat("power_dbm", network.power_dbm);
  flat("rsrp_dbm", network.rsrp_dbm);
  flat("sinr_db", network.sinr_db);
  flat("throughput_mbps", network.throughput_mbps);
  flat("uplink_mbps", network.uplink_mbps);
  flat("field_v_m", network.field_v_m);
  flat("overlap", network.overlap);
  flat("sampling_error_db", network.error_db);
  flat("sinr_error_db", network.sinr_error_db);
  flat("line_of_sight", network.line_of_sight);
  flat("delay_spread_ns", network.delay_spread_ns);
  flat("prediction_error_db", network.prediction_error_db);
  if (view.is_band()) return;
  flat("indoor", map.indoor);
  flat("building_height_m", map.building_height_m);
  stacked("strongest", network.strongest);
  stacked("strongest_rsrp_dbm", network.strongest_rsrp_dbm);
  stacked("path_gain", map.path_gain);
  stacked("path_gain_error_db", map.error_db);
  stacked("expected_gain", map.expected_gain);
}

}  // namespace rfsim
