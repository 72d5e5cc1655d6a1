#include "sim/plan/spectrum.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "rfsim/results.hpp"

namespace rfsim {
namespace {

Radio radio_of(const Transmitter& transmitter, const NetworkSettings& network) {
  const auto milliwatts = [](double dbm) { return std::pow(10.0, dbm / 10); };
  const auto [technology, spacing_hz, subcarriers] = carrier_of(transmitter, network);
  const double blocks = std::ceil(subcarriers / 12);
  // A channel too narrow for one block is a single carrier, which fills it.
  const double occupied_hz = subcarriers < 12 ? transmitter.bandwidth_hz : subcarriers * spacing_hz;
  const double block_noise_dbm =
      noise_power_dbm(occupied_hz / blocks, network.site_noise_figure_db + network.uplink_margin_db);
  // The ceilings of TR 36.942 Table A.1, and otherwise those at 30 and 22 dB of TR 38.803 section 5.2.7.
  const bool is_lte = technology == Technology::lte;
  return {.channel = 0,
          .fed_dbm = static_cast<float>(transmitter.fed_dbm()),
          .fed_mw = static_cast<float>(milliwatts(transmitter.fed_dbm())),
          .rsrp_offset_db = static_cast<float>(-10 * std::log10(subcarriers)),
          .noise_mw = milliwatts(noise_power_dbm(occupied_hz, network.noise_figure_db)),
          .down = {0.6F, is_lte ? 4.4F : 5.98F},
          .up = {0.4F, is_lte ? 2.F : 2.93F},
          .down_mhz = static_cast<float>(occupied_hz / 1e6 * network.downlink_share.value_or(1)),
          .up_block_mhz = static_cast<float>(occupied_hz / blocks / 1e6 * (1 - network.downlink_share.value_or(0))),
          .blocks = static_cast<float>(blocks),
          .up_sinr_per_gain = milliwatts(network.handset_power_dbm - transmitter.feeder_loss_db - block_noise_dbm)};
}

}  // namespace

double noise_power_dbm(double bandwidth_hz, double noise_figure_db) {
  constexpr double kBoltzmannMilliwattsPerHertzKelvin = 1.380649e-20, kNoiseTemperatureKelvin = 290;
  return 10 * std::log10(kBoltzmannMilliwattsPerHertzKelvin * kNoiseTemperatureKelvin * bandwidth_hz) + noise_figure_db;
}

Spectrum::Spectrum(const Scene& scene) {
  const auto edges = [](const Transmitter& tx) {
    return std::pair{tx.frequency_hz - tx.bandwidth_hz / 2, tx.frequency_hz + tx.bandwidth_hz / 2};
  };
  std::map<std::pair<double, double>, uint32_t> numbers;
  for (const Transmitter& transmitter : scene.transmitters) numbers[edges(transmitter)] = 0;
  double top_hz = 0;
  for (auto& [channel, number] : numbers) {
    number = static_cast<uint32_t>(channels.size());
    channels.push_back({channel.first, channel.second});
    // Neighbours that only touch may overlap by rounding.
    if (bands.empty() || channel.first > top_hz - 1) bands.push_back({number, number, 0});
    top_hz = std::max(top_hz, channel.second);
    bands.back().end_channel = number + 1;
    bands.back().frequency_hz = (channels[bands.back().first_channel].low_hz + top_hz) / 2;
  }
  for (const Transmitter& transmitter : scene.transmitters)
    radios.emplace_back(radio_of(transmitter, scene.network)).channel = numbers[edges(transmitter)];
}

std::vector<Spectrum::Band> Spectrum::bands_shown() const {
  constexpr size_t kMostShown = 8;
  return bands.size() > 1 && bands.size() <= kMostShown ? bands : std::vector<Band>{};
}

}  // namespace rfsim
