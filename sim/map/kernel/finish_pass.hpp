#pragma once
// From what is known of each cell to its gain and noise. Items are (source, cell).

#include "sim/map/kernel/fold_pass.hpp"
#include "sim/plan/kernel/per_transmitter.hpp"

namespace rfsim {

/// Standard errors of a cell's gain.
struct CellNoise {
  float of_rays;    ///< As their rounds' spread has it.
  float of_rest;    ///< Of the cell's own points, and what smoothing and trimming moved.
  float of_kernel;  ///< What it may have moved, where the map has much detail.
  float fall_db;    ///< By which the gain would fall without its largest slice.
  bool is_reached;  ///< By enough rays for their spread to say something.
};

/// Joins the launched rays' shares to the direct one.
struct FinishPass {
  Tallies tallies;
  const SampledCell* smoothed = nullptr;  ///< Null to take the power as it fell.
  PerTransmitter<Output> layers;
  CellNoise* noise = nullptr;
  bool trims = false;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    // The spread of eight skewed estimates is mostly too small.
    constexpr double kSkewOfGuided = 1.4;
    const DirectGain direct = tallies.direct[item];
    const SampledCell raw = tallies.sampled(item), sampled = smoothed != nullptr ? smoothed[item] : raw;
    const float kept = trims ? trimmed_mean(sampled) : sampled.mean;
    const double rounds = tallies.rounds, gain = tallies.unguided_gain(item) + kept;
    const double of_rounds =
        rounds > 0 ? square(tallies.scale(item)) * tallies.statistics[item].squared_deviations / (rounds * (rounds - 1))
                   : 0;
    const double spread = std::sqrt(of_rounds + square(double{sampled.error}));
    const double of_rays = of_rounds + square(kSkewOfGuided * sampled.error);
    // Smoothing, trimming and the density kernel are biases, which no spread between rounds shows.
    const double moved = min_of(std::abs(double{kept} - raw.mean), gain);
    const double blurred =
        tallies.kernel_weights == nullptr ? 0 : sampled.mean * tallies.kernel_weights[item] / tallies.stage_weights;
    const double variance = square(double{direct.standard_error}) + square(moved);
    layers.path_gain[item] = static_cast<float>(gain);
    noise[item] = {static_cast<float>(std::sqrt(of_rays)), static_cast<float>(std::sqrt(variance)),
                   static_cast<float>(blurred), fall_db(sampled), 2 * spread < gain - direct.mean};
    if (layers.bare_gain != nullptr)
      layers.bare_gain[item] = static_cast<float>(gain + tallies.gain_taken_by_clutter(item));
    layers.line_of_sight[item] = direct.visible >= 0.5F ? 1 : 0;
    if (layers.delay_spread_ns != nullptr)
      layers.delay_spread_ns[item] = delay_spread(item, tallies.unguided_gain(item) + raw.mean);
  }

 private:
  /// One lucky ray among slices that otherwise agree would be a bright speck. Its slice is held to twice the next.
  RF_HD static float trimmed_mean(const SampledCell& cell) {
    constexpr float kWidestAgreement = 8;
    float largest = 0, second = 0, least = kFar;
    for (const float gain : cell.slices.gain) {
      second = max_of(second, min_of(gain, largest));
      largest = max_of(gain, largest);
      least = min_of(gain, least);
    }
    const float most = 2 * (second + cell.other_gain);
    if (largest <= most || second > kWidestAgreement * least) return cell.mean;
    float sum = 0;
    for (const float gain : cell.slices.gain) sum += min_of(gain, most);
    return sum / kSlices;
  }

  RF_HD static float fall_db(const SampledCell& cell) {
    if (!(2 * cell.error > cell.total())) return 0;
    float largest = 0, rest = 0;
    for (const float gain : cell.slices.gain) {
      rest += min_of(gain, largest);
      largest = max_of(gain, largest);
    }
    constexpr float kLeastLeft = 0.01F;  // Of a cell that one ray lights.
    return -10 * std::log10(max_of((cell.other_gain + rest / (kSlices - 1)) / cell.total(), kLeastLeft));
  }

  [[nodiscard]] RF_HD float delay_spread(uint64_t item, double gain) const {
    const auto moment = [&](int i) {
      double sum = tallies.direct[item].excess[i];
      const double weights[2] = {static_cast<double>(tallies.rounds), kSlices * tallies.stage_weights};
      for (int kind = 0; kind < 2; ++kind) {
        if (weights[kind] > 0) sum += tallies.scale(item) * tallies.delays[kind][item].excess[i] / weights[kind];
      }
      return sum / gain;
    };
    constexpr double kNsPerUnit = kExcessUnitM / 0.299792458;
    return gain > 0 ? static_cast<float>(kNsPerUnit * std::sqrt(max_of(moment(1) - square(moment(0)), 0.0))) : 0;
  }
};

}  // namespace rfsim
