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
  /// What a few more interactions than the depth would add to a cell, over its gain, on average. 0 without guided rays.
  double share_beyond_depth = 0;

  [[nodiscard]] double share_on_target() const {
    return cells == 0 ? 1 : static_cast<double>(cells_on_target) / static_cast<double>(cells);
  }
  /// Adds the counts of other cells, or of another trace.
  MapAccuracy& operator+=(const MapAccuracy& other) {
    rays += other.rays;
    cells += other.cells;
    cells_on_target += other.cells_on_target;
    cells_unknown += other.cells_unknown;
    share_beyond_depth = max_of(share_beyond_depth, other.share_beyond_depth);
    return *this;
  }
};

/// Each is [y, x] and describes the cell's best server: the transmitter with the highest RSRP, the first of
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

  std::vector<float> sinr_error_db{};  ///< From the transmitters' sampling errors, taken as independent.
  std::vector<int32_t> best_beam{};    ///< -1 for none. Empty unless some antenna has beams.
  std::vector<float> throughput_mbps{}, uplink_mbps{};  ///< Of one user who has the server to itself.
  std::vector<float> field_v_m{};                       ///< RMS, of all transmitters together, and always traced.
  std::vector<uint8_t> overlap{};  ///< How many of the strongest lie within `overlap_db` on the server's channel.
  /// [rank, y, x]: the few transmitters with the highest RSRP, from the best server on.
  std::vector<int32_t> strongest{};
  std::vector<float> strongest_rsrp_dbm{};
  /// The same for each band's transmitters alone, if there are from two to eight bands. Channels that overlap are one.
  std::vector<NetworkMaps> bands{};
  double frequency_hz = 0;  ///< The middle of such a band.

  /// What the location probability's share of measurements in a cell reaches, of a layer of levels.
  [[nodiscard]] float assured(const std::vector<float>& layer_db, size_t cell) const {
    return deviations == 0 ? layer_db[cell]
                           : layer_db[cell] - static_cast<float>(deviations) * prediction_error_db[cell];
  }
};

/// An upper estimate of the SINR that outdoor cells would lose if no site's trace were cut off.
struct LeftOut {
  double traced_share = 1;  ///< Of sites times cells.
  double median_db = 0, percentile_95_db = 0;
};

/// Where the traces of a map's sites came from.
struct SiteCounts {
  uint32_t traced = 0;
  uint32_t reused = 0;   ///< From the simulator's last solve.
  uint32_t resumed = 0;  ///< From a run that was stopped.
};

/// What rays and cells gave for each transmitter.
struct MapResults {
  MapGrid grid;
  size_t transmitters = 0;
  // [tx, y, x], and empty unless the map keeps layers per transmitter.
  std::vector<float> path_gain;        ///< Linear; 0 is no signal.
  std::vector<float> error_db;         ///< Two of it span the converged gain 19 times in 20; 0 without a signal.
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

  // [tx, y, x], and empty unless some antenna has beams. The other layers are then those of the best one.
  std::vector<uint16_t> beam{};
  std::vector<float> mean_beam_gain{};  ///< The predicted gain, averaged over the beams.

  std::vector<uint32_t> building{};  ///< [y, x]: the object above each cell, or kNone. Empty unless asked for.
  /// Set if the solver has worked it out on the way: for several transmitters, or without their layers. An Outcome has
  /// it for each of `more_heights`, and has taken it out of the first map.
  std::optional<NetworkMaps> network{};
  LeftOut left_out{};
  SiteCounts sites{};
  /// [y, x]: of the highest geometry at each cell's centre, above the ground. Empty unless asked for.
  std::vector<float> building_height_m{};
  std::vector<float> mean_beam_path_gain{};  ///< As `mean_beam_gain`, of the traced gain.
  /// The traced gain with what clutter took from it, averaged over any beams. Empty without clutter.
  std::vector<float> bare_gain{};
};

/// What stands between the ends of a link, seen from the side. In metres, with heights as z plus the Earth's bulge.
struct LinkProfile {
  uint32_t transmitter = 0, receiver = 0;
  double run_m = 0, from_z = 0, to_z = 0, wavelength_m = 0;
  /// In the middle of even steps along the run: the terrain, and the top of all geometry. NaN where there is none.
  std::vector<double> ground_z, top_z;
  size_t tightest = 0;  ///< The step with the least clearance in Fresnel radii.

  [[nodiscard]] double share_at(size_t step) const {
    return (static_cast<double>(step) + 0.5) / static_cast<double>(top_z.size());
  }
  [[nodiscard]] double line_z(size_t step) const { return from_z + share_at(step) * (to_z - from_z); }
  /// Of the first zone.
  [[nodiscard]] double fresnel_radius_m(size_t step) const;
  /// Of the line above the geometry, at right angles to it; negative if it is blocked, and NaN over nothing.
  [[nodiscard]] double clearance_m(size_t step) const;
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
  std::vector<LinkProfile> profiles{};       ///< Empty unless the scene asks for them.
  std::vector<MapResults> more_heights{};    ///< One for each of the scene's.
};

/// From the layers per transmitter. A map without those has its own `network`, which is returned.
NetworkMaps network_maps(const Scene& scene, const MapResults& map);

/// The subcarriers that share a transmitter's power: whole resource blocks of 12 in 90% of the bandwidth.
double occupied_subcarriers(double bandwidth_hz, double spacing_hz);

/// Thermal noise at 290 K in a receiver of this bandwidth and noise figure.
double noise_power_dbm(double bandwidth_hz, double noise_figure_db);

}  // namespace rfsim
