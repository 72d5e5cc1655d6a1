#include "sim/network/layer_table.hpp"

#include "sim/map/kernel/serve_pass.hpp"

namespace rfsim {

const std::vector<LayerRecord>& layer_table() {
  using enum LayerLook::Colors;
  using enum LayerRecord::Trait;
  using enum LayerRecord::RankingPlane;
  using Network = NetworkMaps;
  using Pass = ServePass;
  // A record's first line says where the layer is, and its second how it is shown.
  // clang-format off
  static const std::vector<LayerRecord> table{
      {"expected_gain_db", &Network::expected_gain_db, Pass::kExpectedGain, kNoArray,
       {"Expected path gain", kLevels, "dB", 0.1}, {}, &LayerOptions::expected},
      {"path_gain_db", &Network::path_gain_db, Pass::kPathGain, kTraced | kNoArray,
       {"Path gain", kLevels, "dB", 0.1}},
      {"power_dbm", &Network::power_dbm, Pass::kPower, kMainForWifi | kInSteps,
       {"Received power", kLevels, "dBm", 0.1}, {-100, -90, -80, -70, -60}},
      {"rsrp_dbm", &Network::rsrp_dbm, kBestRank, kMain | kInSteps | kNotForWifi | kDrawnAssured,
       {"RSRP", kLevels, "dBm", 0.1}, {-120, -110, -100, -90, -80}},
      {"sinr_db", &Network::sinr_db, Pass::kSinr, kMain | kInSteps,
       {"SINR", kLevels, "dB", 0.1}, {-5, 0, 5, 10, 20}},
      {"throughput_mbps", &Network::throughput_mbps, Pass::kThroughput, kMain | kNotForWifi,
       {"Throughput", kEven, "Mbit/s", 0.1}, {1, 10, 30, 100, 300}},
      {"uplink_mbps", &Network::uplink_mbps, Pass::kUplink, kNotForWifi,
       {"Uplink throughput", kEven, "Mbit/s", 0.1}, {0.1, 1, 3, 10, 30}},
      {"field_v_m", &Network::field_v_m, Pass::kField, kTraced,
       {"Field strength", kDecades, "V/m", 0.001}, {0.1, 1, 3, 6}},
      {"delay_spread_ns", &Network::delay_spread_ns, Pass::kDelaySpread, kTraced,
       {"RMS delay spread", kEven, "ns", 1}, {}, &LayerOptions::delay_spread},
      {"sampling_error_db", &Network::error_db, Pass::kError, kTraced,
       {"Standard error", kEven, "dB", 0.01, {}, "path_gain_error_db"}},
      {"sinr_error_db", &Network::sinr_error_db, Pass::kSinrError},
      {"prediction_error_db", &Network::prediction_error_db, Pass::kPredictionError, {},
       {"Spread of measurements", kEven, "dB", 0.1}, {}, &LayerOptions::expected},
      {"best_server", &Network::best_server, kBestRank, kMain | kInSteps,
       {"Best server", kServers}},
      {"best_beam", &Network::best_beam, Pass::kBestBeam, {},
       {"Best beam", kBeams}, {}, &LayerOptions::beams},
      {"overlap", &Network::overlap, Pass::kOverlap, {},
       {"Overlapping cells", kRanks}},
      {"line_of_sight", &Network::line_of_sight, Pass::kLineOfSight, kGeometric,
       {"Line of sight", kLabels, "", 1, {{{"out of sight", 0x6c7fa8}, {"in sight", 0xfde725}}}}},
      {"strongest", &Network::strongest, kAllRanks},
      {"strongest_rsrp_dbm", &Network::strongest_rsrp_dbm, kAllRanks},
      {"indoor", &MapResults::indoor, kNoPlane, kGeometric,
       {"Indoor pixels", kLabels, "", 1, {{{"outdoor", 0xffffff}, {"indoor", 0xc9c9c9}}}}},
      {"building_height_m", &MapResults::building_height_m},
      {"building", &MapResults::building, kNoPlane, kNoArray},
  };
  // clang-format on
  return table;
}

}  // namespace rfsim
