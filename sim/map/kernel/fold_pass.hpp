#pragma once
// From the sums of rounds to each cell's gain and error. Items are (source, cell).

#include "sim/map/kernel/direct_pass.hpp"

namespace rfsim {

/// The rounds so far, by Welford's recurrence. They are always taken in order, so batching changes no bit.
struct RoundStatistics {
  double mean, squared_deviations;
};

struct DelaySums {
  double excess[2];
};

/// As many as the fewest rounds, so that none is empty and their spread gives the error after smoothing.
inline constexpr uint32_t kSlices = 8;

/// Independent estimates of a cell's diffracted power: round i goes to slice i modulo kSlices.
struct Slices {
  float gain[kSlices];
};

/// The diffracted power of a cell, and what else it holds.
struct DiffractedCell {
  Slices slices;
  float mean, error;
  float other_gain;

  [[nodiscard]] RF_HD float total() const { return mean + other_gain; }

  RF_HD void summarize() {
    mean = error = 0;
    for (const float gain : slices.gain) mean += gain / kSlices;
    if (!(mean > 1e-30F)) return;
    // Relative, because the square of a small gain is below a float's range.
    const float inverse = 1 / mean;
    for (const float gain : slices.gain) error += square(gain * inverse - 1);
    error = mean * std::sqrt(error / (kSlices * (kSlices - 1)));
  }
};

/// Adds a batch of rounds, [source][round], to the statistics, and clears their sums.
struct FoldPass {
  const Round* rounds = nullptr;
  uint32_t rounds_per_source = 0;
  uint32_t rounds_before = 0;
  uint32_t cells = 0;
  RoundStatistics* statistics = nullptr;  ///< For rays from transmitters.
  Slices* slices = nullptr;               ///< For rays from edges, instead.
  DelaySums* delays = nullptr;            ///< Null if not wanted.

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint32_t cell = static_cast<uint32_t>(item) % cells;
    const Round* round = rounds + static_cast<uint32_t>(item) / cells * rounds_per_source;
    RoundStatistics state = rounds_before == 0 || statistics == nullptr ? RoundStatistics{} : statistics[item];
    for (uint32_t done = rounds_before; done < rounds_before + rounds_per_source; ++done, ++round) {
      const double per_ray = 1.0 / max_of(round->lattice.count, 1U);
      const double value = round->sums.take(0, cell) * per_ray;
      if (statistics == nullptr) {
        slices[item].gain[done % kSlices] += static_cast<float>(value);
      } else {
        const double deviation = value - state.mean;
        state.mean += deviation / (done + 1);
        state.squared_deviations += deviation * (value - state.mean);
      }
      if (delays == nullptr) continue;
      for (uint32_t i = 0; i < 2; ++i) delays[item].excess[i] += round->sums.take(i + 1, cell) * per_ray;
    }
    if (statistics != nullptr) statistics[item] = state;
  }
};

/// What the rounds so far have found, [source, cell].
struct Tallies {
  const Source* sources = nullptr;
  uint32_t cells = 0;
  double cell_area_m2 = 0;
  uint32_t rounds = 0;  ///< 0 if no ray was launched.
  const DirectGain* direct = nullptr;
  const RoundStatistics* statistics = nullptr;
  const Slices* slices = nullptr;   ///< Null without rays from edges.
  const DelaySums* delays[2] = {};  ///< Of rays from transmitters and from edges; null if not kept.
  const Slices* streets = nullptr;  ///< Gains, from StreetPass and GatherPass; null without.

  [[nodiscard]] RF_HD double scale(uint64_t item) const {
    return sources[static_cast<uint32_t>(item) / cells].gain_per_term(cell_area_m2);
  }

  [[nodiscard]] RF_HD double gain_without_edges(uint64_t item) const {
    return direct[item].mean + (rounds > 0 ? scale(item) * statistics[item].mean : 0);
  }

  [[nodiscard]] RF_HD DiffractedCell diffracted(uint64_t item) const {
    DiffractedCell cell{};
    if (slices == nullptr && streets == nullptr) return cell;
    if (streets != nullptr) cell.slices = streets[item];
    const double factor = scale(item) * kSlices / rounds;
    for (uint32_t i = 0; i < kSlices && slices != nullptr; ++i)
      cell.slices.gain[i] += static_cast<float>(slices[item].gain[i] * factor);
    cell.other_gain = static_cast<float>(gain_without_edges(item));
    cell.summarize();
    return cell;
  }
};

/// Lays out the diffracted power for smoothing.
struct DiffractedPass {
  Tallies tallies;
  DiffractedCell* cells = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    cells[item] = tallies.diffracted(item);
  }
};

/// Joins the launched rays' shares to the direct one.
struct FinishPass {
  Tallies tallies;
  const DiffractedCell* smoothed = nullptr;  ///< Null to take the diffracted power as it fell.
  float* path_gain = nullptr;
  float* error_db = nullptr;
  float* delay_spread_ns = nullptr;
  uint8_t* line_of_sight = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const DirectGain direct = tallies.direct[item];
    const DiffractedCell raw = tallies.diffracted(item);
    const DiffractedCell diffracted = smoothed != nullptr ? smoothed[item] : raw;
    const double rounds = tallies.rounds;
    const double gain = tallies.gain_without_edges(item) + diffracted.mean;
    double variance = square(double{direct.standard_error}) + square(double{diffracted.error});
    if (rounds > 0) {
      variance += square(tallies.scale(item)) * tallies.statistics[item].squared_deviations / (rounds * (rounds - 1));
    }
    // Smoothing also blurs true detail, which no spread between rounds shows; so what it moved counts as error.
    variance += square(min_of(std::abs(double{diffracted.mean} - raw.mean), gain));
    path_gain[item] = static_cast<float>(gain);
    constexpr double kDbPerUnit = 4.342944819032518;
    error_db[item] = path_gain[item] > 0 ? static_cast<float>(kDbPerUnit * std::sqrt(variance) / gain) : 0;
    line_of_sight[item] = direct.visible >= 0.5F ? 1 : 0;
    if (delay_spread_ns != nullptr) delay_spread_ns[item] = delay_spread(item);
  }

 private:
  [[nodiscard]] RF_HD float delay_spread(uint64_t item) const {
    const double gain = tallies.gain_without_edges(item) + tallies.diffracted(item).mean;
    const auto moment = [&](int i) {
      double sum = tallies.direct[item].excess[i];
      for (const DelaySums* delays : tallies.delays) {
        if (delays != nullptr) sum += tallies.scale(item) * delays[item].excess[i] / tallies.rounds;
      }
      return sum / gain;
    };
    constexpr double kNsPerUnit = kExcessUnitM / 0.299792458;
    return gain > 0 ? static_cast<float>(kNsPerUnit * std::sqrt(max_of(moment(1) - square(moment(0)), 0.0))) : 0;
  }
};

/// Counts, for one source, the cells that the accuracy target is about, and those that meet it. Items are rows.
struct AccuracyPass {
  uint32_t columns = 0;
  const float* path_gain = nullptr;
  const float* error_db = nullptr;
  const uint8_t* indoor = nullptr;  ///< Null to count indoor cells too.
  float floor = 0, target_db = 0;
  uint64_t* counts = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t row) const {
    uint64_t counted = 0, accurate = 0;
    for (uint64_t cell = row * columns; cell < (row + 1) * columns; ++cell) {
      if (path_gain[cell] < floor || (indoor != nullptr && indoor[cell] != 0)) continue;
      ++counted;
      accurate += error_db[cell] <= target_db ? 1 : 0;
    }
    atomic_add(counts, counted);
    atomic_add(counts + 1, accurate);
  }
};

}  // namespace rfsim
