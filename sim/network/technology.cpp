#include "sim/network/technology.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "rfsim/results.hpp"

namespace rfsim {
namespace {

/// The resource blocks of each bandwidth in MHz, at one spacing.
struct BlockTable {
  double spacing_hz;
  std::map<double, double> blocks;
};

/// The usual spacing comes first.
std::vector<BlockTable> block_tables(Technology technology, double frequency_hz) {
  // 3GPP TS 36.101 Table 5.6-1.
  if (technology == Technology::lte) return {{15e3, {{1.4, 6}, {3, 15}, {5, 25}, {10, 50}, {15, 75}, {20, 100}}}};
  // TS 38.101-2 Table 5.3.2-1.
  if (frequency_hz > 24e9) {
    return {{120e3, {{50, 32}, {100, 66}, {200, 132}, {400, 264}}},
            {60e3, {{50, 66}, {100, 132}, {200, 264}}},
            {480e3, {{400, 66}, {800, 124}, {1600, 248}}},
            {960e3, {{400, 33}, {800, 62}, {1600, 124}, {2000, 148}}}};
  }
  // TS 38.101-1 Table 5.3.2-1.
  // clang-format off
  std::vector<BlockTable> tables{
      {15e3, {{3, 15}, {5, 25}, {10, 52}, {15, 79}, {20, 106}, {25, 133}, {30, 160}, {35, 188}, {40, 216}, {45, 242},
              {50, 270}}},
      {30e3, {{5, 11}, {10, 24}, {15, 38}, {20, 51}, {25, 65}, {30, 78}, {35, 92}, {40, 106}, {45, 119}, {50, 133},
              {60, 162}, {70, 189}, {80, 217}, {90, 245}, {100, 273}}},
      {60e3, {{10, 11}, {15, 18}, {20, 24}, {25, 31}, {30, 38}, {35, 44}, {40, 51}, {45, 58}, {50, 65}, {60, 79},
              {70, 93}, {80, 107}, {90, 121}, {100, 135}}}};
  // clang-format on
  constexpr double kLowestTddBandHz = 2.3e9;
  if (frequency_hz >= kLowestTddBandHz) std::swap(tables[0], tables[1]);
  return tables;
}

std::optional<Carrier> standard_carrier(const Transmitter& transmitter, Technology technology,
                                        std::optional<double> spacing_hz) {
  for (const BlockTable& table : block_tables(technology, transmitter.frequency_hz)) {
    const auto found = table.blocks.find(std::round(transmitter.bandwidth_hz) / 1e6);
    if (found != table.blocks.end() && spacing_hz.value_or(table.spacing_hz) == table.spacing_hz)
      return Carrier{technology, table.spacing_hz, 12 * found->second};
  }
  return std::nullopt;
}

/// The likeliest first. Wi-Fi's bands have none.
std::vector<Technology> technologies_to_try(const Transmitter& transmitter) {
  if (transmitter.technology == Technology::other) return {};
  if (transmitter.technology != Technology::automatic) return {transmitter.technology};
  const auto within = [ghz = transmitter.frequency_hz / 1e9](double low, double high) {
    return ghz >= low && ghz <= high;
  };
  if (within(0.41, 2.399) || within(2.496, 3)) return {Technology::lte, Technology::nr};
  if (within(3, 4.999) || within(24.25, 52.6)) return {Technology::nr};
  return {};
}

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

double occupied_subcarriers(double bandwidth_hz, double spacing_hz) {
  // The guard against rounding keeps 20 MHz at exactly 100 blocks. A narrower band than one block is one carrier.
  return std::max(1.0, 12 * std::floor(0.9 * bandwidth_hz / (12 * spacing_hz) + 1e-9));
}

double noise_power_dbm(double bandwidth_hz, double noise_figure_db) {
  constexpr double kBoltzmannMilliwattsPerHertzKelvin = 1.380649e-20, kNoiseTemperatureKelvin = 290;
  return 10 * std::log10(kBoltzmannMilliwattsPerHertzKelvin * kNoiseTemperatureKelvin * bandwidth_hz) + noise_figure_db;
}

std::vector<std::string> technology_names() {
  return {"other", "lte", "nr", "auto"};
}

std::optional<std::string> carrier_fault(const Transmitter& transmitter) {
  const bool is_named = transmitter.technology == Technology::lte || transmitter.technology == Technology::nr;
  if (!is_named || standard_carrier(transmitter, transmitter.technology, transmitter.subcarrier_spacing_hz))
    return std::nullopt;
  std::vector<std::string> allowed;
  for (const BlockTable& table : block_tables(transmitter.technology, transmitter.frequency_hz)) {
    std::vector<double> widths;
    widths.reserve(table.blocks.size());
    for (const auto& entry : table.blocks) widths.push_back(entry.first);
    allowed.push_back(fmt::format("{:g} MHz at {:g} kHz", fmt::join(widths, ", "), table.spacing_hz / 1e3));
  }
  const auto spacing = transmitter.subcarrier_spacing_hz;
  return fmt::format("{} has no carrier of {:g} MHz{} in this band, only {}; 'technology: other' takes any",
                     transmitter.technology == Technology::lte ? "LTE" : "NR", transmitter.bandwidth_hz / 1e6,
                     spacing ? fmt::format(" at {:g} kHz", *spacing / 1e3) : "", fmt::join(allowed, "; "));
}

Carrier carrier_of(const Transmitter& transmitter, const NetworkSettings& network) {
  std::optional<double> spacing_hz = transmitter.subcarrier_spacing_hz;
  // Saved scenes spell out the network's default, so only another spacing is a choice.
  if (!spacing_hz && network.subcarrier_spacing_hz != NetworkSettings{}.subcarrier_spacing_hz)
    spacing_hz = network.subcarrier_spacing_hz;
  for (const Technology technology : technologies_to_try(transmitter)) {
    std::optional<Carrier> found = standard_carrier(transmitter, technology, spacing_hz);
    if (!found && transmitter.technology == technology)
      found = standard_carrier(transmitter, technology, transmitter.subcarrier_spacing_hz);
    if (found) return *found;
  }
  const double own_hz = spacing_hz.value_or(network.subcarrier_spacing_hz);
  return {Technology::other, own_hz, occupied_subcarriers(transmitter.bandwidth_hz, own_hz)};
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
