#include "sim/scene/carriers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "rfsim/results.hpp"
#include "sim/scene/keys.hpp"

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

}  // namespace

double occupied_subcarriers(double bandwidth_hz, double spacing_hz) {
  // The guard against rounding keeps 20 MHz at exactly 100 blocks. A narrower band than one block is one carrier.
  return std::max(1.0, 12 * std::floor(0.9 * bandwidth_hz / (12 * spacing_hz) + 1e-9));
}

std::string Carrier::name() const {
  return choices_of(keys::transmitter(), "technology")[static_cast<size_t>(technology)];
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

}  // namespace rfsim
