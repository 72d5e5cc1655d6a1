#pragma once
// From the sums of rounds to what is known of each cell. Items are (source, cell).

#include "sim/map/kernel/direct_pass.hpp"

namespace rfsim {

/// The rounds so far, by Welford's recurrence. They are always taken in order, so batching changes no bit.
struct RoundStatistics {
  double mean, squared_deviations;
};

struct DelaySums {
  double excess[2];
};

/// What clutter took from the rays of a cell, summed as the rounds' means and as the stages' slices are.
struct TakenSums {
  float of_rounds, of_stages;
};

/// Independent estimates of a part of a cell's gain.
struct Slices {
  float gain[kSlices];
};

/// What guided rays and the last street bring to a cell, and what else it holds.
struct SampledCell {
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

/// Adds a batch of rounds, [source][round], to the statistics.
struct FoldPass {
  const Round* rounds = nullptr;
  uint32_t rounds_per_source = 0;
  uint32_t rounds_before = 0;
  uint32_t cells = 0;
  RoundStatistics* statistics = nullptr;
  DelaySums* delays = nullptr;  ///< Null if not wanted.
  TakenSums* taken = nullptr;   ///< Null without clutter.

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint32_t cell = static_cast<uint32_t>(item) % cells;
    const Round* round = rounds + static_cast<uint32_t>(item) / cells * rounds_per_source;
    if (taken != nullptr)
      taken[item].of_rounds += static_cast<float>(round->taken.take(0, cell) / max_of(round->lattice.count, 1U));
    RoundStatistics state = rounds_before == 0 ? RoundStatistics{} : statistics[item];
    for (uint32_t done = rounds_before; done < rounds_before + rounds_per_source; ++done, ++round) {
      const double per_ray = 1.0 / max_of(round->lattice.count, 1U);
      const double value = round->sums.read(0, cell) * per_ray, deviation = value - state.mean;
      state.mean += deviation / (done + 1);
      state.squared_deviations += deviation * (value - state.mean);
      if (delays == nullptr) continue;
      for (uint32_t i = 0; i < 2; ++i) delays[item].excess[i] += round->sums.read(i + 1, cell) * per_ray;
    }
    statistics[item] = state;
  }
};

/// The same for one bundle of a stage, whose rounds each go to a slice. It clears their sums. Items are (cell, round).
struct FoldStagePass {
  ExactSums sums;  ///< The first round's.
  uint32_t first_slice = 0;
  double weight_per_ray = 0;
  Slices* slices = nullptr;
  DelaySums* delays = nullptr;
  const uint8_t* uses_kernel = nullptr;  ///< Null without a density kernel.
  float* kernel_weights = nullptr;       ///< Take `blur_weight` where the stage used the density kernel.
  float blur_weight = 0;  ///< The stage's weight times the share by which the density kernel may move a cell.
  ExactSums taken_sums{};
  TakenSums* taken = nullptr;  ///< Null without clutter.

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const auto cell = static_cast<uint32_t>(item >> sums.bundle_bits),
               member = static_cast<uint32_t>(item - (uint64_t{cell} << sums.bundle_bits));
    const auto take = [&](uint32_t round, uint32_t moment) {
      return ExactSums{sums.bins + round, sums.cells, sums.bundle_bits}.take(moment, cell) * weight_per_ray;
    };
    slices[cell].gain[first_slice + member] += static_cast<float>(take(member, 0));
    if (member > 0) return;
    if (taken != nullptr) taken[cell].of_stages += static_cast<float>(taken_sums.take(0, cell) * weight_per_ray);
    if (uses_kernel != nullptr && first_slice == 0 && uses_kernel[cell] != 0) kernel_weights[cell] += blur_weight;
    if (delays == nullptr) return;
    for (uint32_t round = 0; round < 1U << sums.bundle_bits; ++round) {
      for (uint32_t i = 0; i < 2; ++i) delays[cell].excess[i] += take(round, i + 1);
    }
  }
};

/// What the rounds so far have found, [source, cell].
struct Tallies {
  const Source* sources = nullptr;
  uint32_t cells = 0;
  double cell_area_m2 = 0;
  uint32_t rounds = 0;       ///< Of rays that are not guided.
  double stage_weights = 0;  ///< Summed.
  const DirectGain* direct = nullptr;
  const RoundStatistics* statistics = nullptr;
  const Slices* slices = nullptr;         ///< Null without guided rays.
  const DelaySums* delays[2] = {};        ///< Of rays without and with a guide; null if not kept.
  const Slices* streets = nullptr;        ///< Gains, from StreetPass; null without.
  const float* kernel_weights = nullptr;  ///< See FoldStagePass; null without a density kernel.
  const TakenSums* taken = nullptr;       ///< Null without clutter.

  [[nodiscard]] RF_HD double scale(uint64_t item) const {
    return sources[static_cast<uint32_t>(item) / cells].gain_per_term(cell_area_m2);
  }

  [[nodiscard]] RF_HD double unguided_gain(uint64_t item) const {
    return direct[item].mean + (rounds > 0 ? scale(item) * statistics[item].mean : 0);
  }

  [[nodiscard]] RF_HD double gain_taken_by_clutter(uint64_t item) const {
    const double of_rounds = rounds > 0 ? double{taken[item].of_rounds} / rounds : 0;
    const double of_stages = stage_weights > 0 ? taken[item].of_stages / (kSlices * stage_weights) : 0;
    return direct[item].taken + scale(item) * (of_rounds + of_stages);
  }

  [[nodiscard]] RF_HD SampledCell sampled(uint64_t item) const {
    SampledCell cell{};
    cell.other_gain = static_cast<float>(unguided_gain(item));
    if (slices == nullptr && streets == nullptr) return cell;
    if (streets != nullptr) cell.slices = streets[item];
    const double factor = stage_weights > 0 ? scale(item) / stage_weights : 0;
    for (uint32_t i = 0; i < kSlices && slices != nullptr; ++i)
      cell.slices.gain[i] += static_cast<float>(slices[item].gain[i] * factor);
    cell.summarize();
    return cell;
  }
};

}  // namespace rfsim
