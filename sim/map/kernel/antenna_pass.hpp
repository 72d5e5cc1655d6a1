#pragma once
// From a site's shared trace to the layers of one of its transmitters.

#include "sim/kernel/expectation.hpp"
#include "sim/map/kernel/departure.hpp"
#include "sim/plan/kernel/per_transmitter.hpp"

namespace rfsim {

/// An antenna's gain over that of the one that was traced, averaged over a cell's departures, in parts.
struct HeardShares {
  float direct = 0, rest = 0;
  float rest_squares = 0;  ///< The same sum of the gain's square.

  RF_HD HeardShares(const CellDepartures& cell, const AntennaModel& antenna, const AntennaModel& traced) {
    if (cell.direct.weight > 0) direct = cell.direct.weight * gain_across(cell, antenna) / gain_across(cell, traced);
    for (const Departure& each : cell.rest.of) {
      if (each.weight == 0) break;
      const Vec3f direction = each.bearing.direction();
      const float gain = beam_gain(antenna, direction) / beam_gain(traced, direction);
      rest += each.weight * gain;
      rest_squares += each.weight * square(gain);
    }
  }

  [[nodiscard]] RF_HD float total() const { return direct + rest; }

  /// From the sampling error of the traced gain to this antenna's. Few departures carry what a narrow beam hears,
  /// and about as many were picked as there were `rounds`.
  [[nodiscard]] RF_HD float error_db(const CellDepartures& cell, float traced_db, float rounds) const {
    constexpr float kDbPerUnit = 4.3429448F, kMostGrowth = 9;
    if (!(total() > 1e-18F)) return traced_db;
    const float of_direct = cell.direct.weight > 0 ? square(direct / cell.direct.weight / total()) : 1;
    const float rest_weight = 1 - cell.direct.weight;
    if (!(rest_weight > 1e-6F && rest > 0)) return traced_db;
    const float mean_square = rest_squares / square(total()) / rest_weight;
    const float variance = max_of(mean_square - square(rest / total() / rest_weight), 0.F);
    const float growth = cell.direct_doubt * of_direct + (1 - cell.direct_doubt) * mean_square;
    return std::sqrt(square(traced_db) * min_of(growth, max_of(kMostGrowth, 1 / square(traced_db))) +
                     square(kDbPerUnit) * min_of(square(rest_weight) * variance / max_of(rounds, 1.F), 1.F));
  }

 private:
  /// A cell near its site spans many degrees.
  RF_HD static float gain_across(const CellDepartures& cell, const AntennaModel& antenna) {
    constexpr float kStepRad = 0.03F, kMostSteps = 6;
    const float cells_away = max_of(length(cell.toward), 1e-3F);
    const auto steps = static_cast<int>(min_of(1 + 1 / (kStepRad * cells_away), kMostSteps));
    if (antenna.shape == ElementShape::isotropic && antenna.elements() == 1) return 1;
    const Vec3f middle = cell.direct.bearing.direction();
    if (steps == 1) return beam_gain(antenna, middle);
    // The bearing is a mean by power already, so it stands in for the centre only where the two differ by a roof.
    const bool is_straight = dot(middle, cell.toward) > cells_away - 0.1F / cells_away;
    const auto offset = [&](int step) { return (static_cast<float>(step) + 0.5F) / static_cast<float>(steps) - 0.5F; };
    float sum = 0, weights = 0;
    for (int i = 0; i < steps * steps; ++i) {
      const Vec3f way =
          (is_straight ? cell.toward : middle * cells_away) + Vec3f{offset(i % steps), offset(i / steps), 0};
      const float squared = dot(way, way);
      if (squared < 1e-8F) continue;
      sum += beam_gain(antenna, way * inverse_sqrt(squared)) / squared;
      weights += 1 / squared;
    }
    return sum / weights;
  }
};

/// What one beam brings to one cell.
struct BeamLevel {
  float path_gain;
  float level;  ///< The predicted gain.
  float prediction_error_db;
};

/// `expectation` is null if the prediction is traced, and `share` is from HeardShares.
RF_HD BeamLevel beam_level(const CellDepartures& cell, float traced_gain, float share, const Expectation* expectation,
                           const LevelBlend& blend, const AntennaModel& antenna) {
  const float gain = traced_gain * share;
  if (expectation == nullptr) return {gain, gain, 0};
  const ExpectedLevel expected =
      expectation->level(blend, gain, blend.gain_in_clutter(antenna, ray_between(Vec3f{}, cell.toward).direction));
  return {gain, static_cast<float>(expected.gain), expected.error_db};
}

/// Items are cells.
struct AntennaPass {
  static constexpr int kMaxRegisters = 128;

  const CellDepartures* departures = nullptr;
  PerTransmitter<Input> site;                 ///< As traced.
  const Expectation* expectations = nullptr;  ///< Null if the prediction is traced.
  AntennaModel traced;
  LevelBlend blend;
  float rounds = 0;
  const AntennaModel* beams = nullptr;
  uint32_t beam_count = 1;
  PerTransmitter<Output> layers;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const CellDepartures& cell = departures[item];
    const bool is_bare = beams->shape == ElementShape::isotropic && beams->elements() == 1;
    BeamLevel best{0, -1, 0};
    float sum = 0, traced_sum = 0, taken_share = 0;
    for (uint32_t i = 0; i < beam_count; ++i) {
      const HeardShares heard(cell, beams[i], traced);
      const BeamLevel found = beam_level(cell, site.path_gain[item], is_bare ? 1 : heard.total(),
                                         expectations == nullptr ? nullptr : expectations + item, blend, beams[i]);
      sum += found.level;
      traced_sum += found.path_gain;
      // In sight, most of what clutter took had left along the straight line.
      const bool is_direct = site.line_of_sight[item] != 0 && cell.direct.weight > 0;
      taken_share += is_bare ? 1 : (is_direct ? heard.direct / cell.direct.weight : heard.total());
      if (found.level <= best.level) continue;
      best = found;
      const float error = is_bare ? site.error_db[item] : heard.error_db(cell, site.error_db[item], rounds);
      layers.error_db[item] = found.path_gain > 0 ? error : 0;
      if (layers.beam != nullptr) layers.beam[item] = static_cast<uint16_t>(i);
    }
    layers.path_gain[item] = best.path_gain;
    layers.line_of_sight[item] = site.line_of_sight[item];
    if (layers.delay_spread_ns != nullptr) layers.delay_spread_ns[item] = site.delay_spread_ns[item];
    if (layers.bare_gain != nullptr) {
      const float taken = site.bare_gain[item] - site.path_gain[item];
      layers.bare_gain[item] = (traced_sum + taken * taken_share) / static_cast<float>(beam_count);
    }
    if (layers.beam != nullptr) {
      layers.mean_beam_gain[item] = sum / static_cast<float>(beam_count);
      layers.mean_beam_path_gain[item] = traced_sum / static_cast<float>(beam_count);
    }
    if (expectations == nullptr) return;
    layers.expected_gain[item] = best.level;
    layers.prediction_error_db[item] = best.prediction_error_db;
  }
};

}  // namespace rfsim
