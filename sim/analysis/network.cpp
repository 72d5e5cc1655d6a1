#include "rfsim/results.hpp"

#include <tbb/parallel_for.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <numeric>

namespace rfsim {
namespace {

constexpr float kNoSignalValue = std::numeric_limits<float>::quiet_NaN();

struct NetworkCarrier {
  double power_mw, noise_mw;
  double rsrp_offset_db;  ///< RSRP is the power of one subcarrier (3GPP TS 36.214, 5.1.1).
  double low_hz, high_hz;

  /// The share of this carrier's power that falls in the band of another.
  [[nodiscard]] double share_within(const NetworkCarrier& other) const {
    return std::max(0.0, std::min(high_hz, other.high_hz) - std::max(low_hz, other.low_hz)) / (high_hz - low_hz);
  }
};

std::vector<NetworkCarrier> network_carriers(const Scene& scene) {
  std::vector<NetworkCarrier> carriers;
  for (const Transmitter& tx : scene.transmitters) {
    carriers.push_back({std::pow(10.0, tx.power_dbm / 10),
                        std::pow(10.0, noise_power_dbm(tx.bandwidth_hz, scene.network.noise_figure_db) / 10),
                        -10 * std::log10(occupied_subcarriers(tx.bandwidth_hz, scene.network.subcarrier_spacing_hz)),
                        tx.frequency_hz - tx.bandwidth_hz / 2, tx.frequency_hz + tx.bandwidth_hz / 2});
  }
  return carriers;
}

// Works on a run of cells one transmitter at a time, which reads memory in order however many there are.
void serve_cells(const Scene& scene, const MapResults& map, const std::vector<NetworkCarrier>& carriers, size_t first,
                 size_t count, NetworkMaps& network) {
  const size_t cells = map.grid.cells();
  const std::vector<float>& predicted = map.expected_gain.empty() ? map.path_gain : map.expected_gain;
  int32_t* best = &network.best_server[first];
  std::vector<double> signal_mw(count), interference_mw(count);
  for (size_t tx = 0; tx < carriers.size(); ++tx) {
    const float* gain = &predicted[tx * cells + first];
    for (size_t i = 0; i < count; ++i) {
      const double power_mw = carriers[tx].power_mw * gain[i];
      if (power_mw <= signal_mw[i]) continue;
      signal_mw[i] = power_mw;
      best[i] = static_cast<int32_t>(tx);
    }
  }
  for (size_t tx = 0; tx < carriers.size(); ++tx) {
    const float* gain = &predicted[tx * cells + first];
    for (size_t i = 0; i < count; ++i) {
      if (best[i] < 0 || best[i] == static_cast<int32_t>(tx) || gain[i] == 0) continue;
      interference_mw[i] += carriers[tx].power_mw * gain[i] * carriers[tx].share_within(carriers[best[i]]);
    }
  }
  for (size_t i = 0; i < count; ++i) {
    if (best[i] < 0) continue;
    const size_t cell = first + i, source = best[i] * cells + cell;
    const NetworkCarrier& carrier = carriers[best[i]];
    const double gain_db = 10 * std::log10(double{predicted[source]});
    const double power_dbm = gain_db + scene.transmitters[best[i]].power_dbm;
    if (map.path_gain[source] > 0) {
      network.path_gain_db[cell] = static_cast<float>(10 * std::log10(double{map.path_gain[source]}));
      network.error_db[cell] = map.error_db[source];
    }
    if (!map.expected_gain.empty()) {
      network.expected_gain_db[cell] = static_cast<float>(gain_db);
      network.prediction_error_db[cell] = map.prediction_error_db[source];
    }
    network.power_dbm[cell] = static_cast<float>(power_dbm);
    network.rsrp_dbm[cell] = static_cast<float>(power_dbm + carrier.rsrp_offset_db);
    network.sinr_db[cell] =
        static_cast<float>(power_dbm - 10 * std::log10(carrier.noise_mw + scene.network.load * interference_mw[i]));
    network.line_of_sight[cell] = map.line_of_sight[source];
    if (!map.delay_spread_ns.empty()) network.delay_spread_ns[cell] = map.delay_spread_ns[source];
  }
}

/// The standard normal quantile, by Newton's method, which converges from the middle for every share.
double normal_quantile(double share) {
  double z = 0;
  for (int step = 0; step < 30; ++step)
    z -= (std::erfc(-z / std::numbers::sqrt2) / 2 - share) * std::sqrt(2 * std::numbers::pi) * std::exp(z * z / 2);
  return z;
}

}  // namespace

double occupied_subcarriers(double bandwidth_hz, double spacing_hz) {
  // The guard against rounding keeps 20 MHz at exactly 100 blocks. A narrower band than one block is one carrier.
  return std::max(1.0, 12 * std::floor(0.9 * bandwidth_hz / (12 * spacing_hz) + 1e-9));
}

double noise_power_dbm(double bandwidth_hz, double noise_figure_db) {
  constexpr double kBoltzmannMilliwattsPerHertzKelvin = 1.380649e-20, kNoiseTemperatureKelvin = 290;
  return 10 * std::log10(kBoltzmannMilliwattsPerHertzKelvin * kNoiseTemperatureKelvin * bandwidth_hz) + noise_figure_db;
}

NetworkMaps network_maps(const Scene& scene, const MapResults& map) {
  const size_t cells = map.grid.cells();
  NetworkMaps network;
  network.best_server.assign(cells, -1);
  network.line_of_sight.assign(cells, 0);
  std::vector<std::vector<float>*> layers{&network.path_gain_db, &network.error_db, &network.power_dbm,
                                          &network.rsrp_dbm, &network.sinr_db};
  if (!map.delay_spread_ns.empty()) layers.push_back(&network.delay_spread_ns);
  if (!map.expected_gain.empty()) {
    layers.insert(layers.end(), {&network.expected_gain_db, &network.prediction_error_db});
    network.deviations = normal_quantile(scene.network.location_probability);
  }
  tbb::parallel_for(size_t{0}, layers.size(), [&](size_t layer) { layers[layer]->assign(cells, kNoSignalValue); });

  const std::vector<NetworkCarrier> carriers = network_carriers(scene);
  constexpr size_t kRun = 2048;
  tbb::parallel_for(size_t{0}, cells, kRun, [&](size_t first) {
    serve_cells(scene, map, carriers, first, std::min(kRun, cells - first), network);
  });
  return network;
}

double Distribution::share_at_least(int level_db) const {
  if (cells == 0) return 0;
  const auto first = counts.begin() + (std::clamp(level_db, kLowestDb, kHighestDb) - kLowestDb);
  return static_cast<double>(std::accumulate(first, counts.end(), uint64_t{0})) / static_cast<double>(cells);
}

Coverage coverage_of(const std::vector<float>& layer_db, const std::vector<uint8_t>& indoor) {
  Coverage coverage;
  for (size_t cell = 0; cell < layer_db.size(); ++cell) {
    Distribution& distribution = indoor[cell] != 0 ? coverage.indoor : coverage.outdoor;
    ++distribution.cells;
    if (std::isnan(layer_db[cell])) continue;
    const double level = std::clamp<double>(layer_db[cell], Distribution::kLowestDb, Distribution::kHighestDb);
    ++distribution.counts[static_cast<size_t>(level - Distribution::kLowestDb)];
  }
  return coverage;
}

Coverage assured_coverage(const NetworkMaps& network, const std::vector<float>& layer_db,
                          const std::vector<uint8_t>& indoor) {
  if (network.deviations == 0) return coverage_of(layer_db, indoor);
  std::vector<float> levels(layer_db.size());
  for (size_t cell = 0; cell < levels.size(); ++cell) levels[cell] = network.assured(layer_db, cell);
  return coverage_of(levels, indoor);
}

}  // namespace rfsim
