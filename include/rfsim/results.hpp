#pragma once
// What a solve returns, and what a planner reads off it.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "paths.hpp"
#include "scene.hpp"

namespace rfsim {

/// What one transmitter's map reached, by its stated errors. The cells are those that may lie above the scene's
/// `target_floor_db`, and outdoors unless the transmitter is indoors.
struct MapAccuracy {
  uint64_t rays = 0;
  double target_error_db = 0;  ///< The scene's, or else 1 dB.
  uint64_t cells = 0, cells_on_target = 0;
  uint64_t cells_unknown = 0;  ///< Too little reached them: their error is above 3 dB.

  [[nodiscard]] double share_on_target() const {
    return cells == 0 ? 1 : static_cast<double>(cells_on_target) / static_cast<double>(cells);
  }
};

/// What rays and cells gave for each transmitter.
struct MapResults {
  MapGrid grid;
  size_t transmitters = 0;
  // [tx, y, x]
  std::vector<float> path_gain;        ///< Linear; 0 is no signal.
  std::vector<float> error_db;         ///< One standard error; 0 where there is no signal.
  std::vector<float> delay_spread_ns;  ///< Empty unless the scene asks for it.
  std::vector<uint8_t> line_of_sight;  ///< 1 where at least half of the cell sees the transmitter.
  // [y, x]
  std::vector<uint8_t> indoor;  ///< 1 where the cell's centre has geometry above it.
  // [tx]
  std::vector<uint32_t> rounds;
  // [tx, y, x], and empty unless the scene's prediction is `expected`.
  std::vector<float> expected_gain;        ///< Linear: what a measurement is likely to read.
  std::vector<float> prediction_error_db;  ///< One standard deviation of measurements about that.
  // [tx]
  std::vector<MapAccuracy> accuracy{};
};

/// How the ray kernel was launched. On the CPU only `threads` and `launches` are set.
struct LaunchReport {
  uint32_t threads = 0;
  uint64_t launches = 0;
  uint32_t block = 0, grid = 0;
  double rays_per_thread = 0;
  uint32_t sms = 0;            ///< Available to this run.
  uint32_t blocks_per_sm = 0;  ///< That can be resident at once.
  uint32_t registers = 0;      ///< Per thread.
  double occupancy = 0;        ///< Theoretical: resident threads over an SM's limit.
  double waves = 0;            ///< The grid over the blocks that can be resident.
  double fill = 0;             ///< Share of the resident threads that had work, at most 1.
  double sm_share = 0;         ///< Share of the SMs that got a block.
};

/// Milliseconds. `load`, `write` and `total` are filled in by whoever does those.
struct Timings {
  double load = 0, build = 0, device_init = 0, upload = 0, trace = 0, download = 0, write = 0, total = 0;
  double ray_kernel = 0, cell_passes = 0;  ///< Parts of `trace`; by device events on a GPU.
};

struct Results {
  std::string backend;  ///< `cpu` or `gpu`.
  std::string device;   ///< The processor's name.
  uint64_t triangles = 0;
  uint64_t rays = 0;          ///< Launched from all transmitters.
  uint64_t segments = 0;      ///< Ray segments traced.
  uint64_t ray_segments = 0;  ///< Those of them that the ray kernel traced.
  LaunchReport launch;
  Timings timing_ms;
  Warnings warnings;  ///< From loading, preparing and solving.
  std::optional<MapResults> map;
  std::shared_ptr<const PathResults> paths;  ///< Null without receivers.
};

/// Each is [y, x] and describes the cell's best server: the transmitter received with the most power, the first of
/// equals. Where there is no signal the floats are NaN. The server, its power, RSRP and SINR follow the scene's
/// prediction; the path gain and its error are always traced.
struct NetworkMaps {
  std::vector<int32_t> best_server;  ///< -1 for none.
  std::vector<float> path_gain_db, error_db, power_dbm, rsrp_dbm, sinr_db;
  std::vector<float> delay_spread_ns;  ///< Empty unless the map has it.
  std::vector<uint8_t> line_of_sight;
  std::vector<float> expected_gain_db, prediction_error_db;  ///< Empty unless the map has them.
  /// How many of those errors lie between the expected level and the one reached at the location probability.
  double deviations = 0;

  /// What the location probability's share of measurements in a cell reaches, of a layer of levels.
  [[nodiscard]] float assured(const std::vector<float>& layer_db, size_t cell) const {
    return deviations == 0 ? layer_db[cell]
                           : layer_db[cell] - static_cast<float>(deviations) * prediction_error_db[cell];
  }
};

NetworkMaps network_maps(const Scene& scene, const MapResults& map);

/// The subcarriers that share a transmitter's power: whole resource blocks of 12 in 90% of the bandwidth.
double occupied_subcarriers(double bandwidth_hz, double spacing_hz);

/// Thermal noise at 290 K in a receiver of this bandwidth and noise figure.
double noise_power_dbm(double bandwidth_hz, double noise_figure_db);

/// How a layer in dB is distributed over some of the cells, in steps of 1 dB.
struct Distribution {
  static constexpr int kLowestDb = -400, kHighestDb = 200;

  uint64_t cells = 0;  ///< With or without a signal.
  /// Cells from each whole dB up to the next; the first and last also hold all beyond them.
  std::vector<uint64_t> counts = std::vector<uint64_t>(kHighestDb - kLowestDb + 1);

  /// The share of `cells` at or above a level; with kLowestDb, of those that have a signal.
  [[nodiscard]] double share_at_least(int level_db) const;
};

struct Coverage {
  Distribution outdoor, indoor;
};

Coverage coverage_of(const std::vector<float>& layer_db, const std::vector<uint8_t>& indoor);
/// The same for one of the network's layers, at the location probability.
Coverage assured_coverage(const NetworkMaps& network, const std::vector<float>& layer_db,
                          const std::vector<uint8_t>& indoor);

}  // namespace rfsim
