#pragma once
// In which directions a cell's power left its site. With these, one trace serves any antenna.

#include "geometry/kernel/portable.hpp"
#include "sim/kernel/complex.hpp"
#include "sim/kernel/random.hpp"
#include "sim/map/kernel/exact_sums.hpp"

namespace rfsim {

/// A direction in 32 bits.
struct alignas(4) Bearing {
  uint16_t azimuth;  ///< From +x towards +y, in 2^-16 turns.
  int16_t rise;      ///< Its z, of INT16_MAX.

  /// Of a vector of any length.
  RF_HD static Bearing of(Vec3f vector) {
    const float longest = max_of(max_of(std::abs(vector.x), std::abs(vector.y)), std::abs(vector.z));
    if (!(longest > 1e-36F)) return {0, 0};
    const Vec3f unit = normalized(vector / longest);
    return {static_cast<uint16_t>(std::lrint(std::atan2(unit.y, unit.x) * (0x1p15F / kPi<float>))),
            static_cast<int16_t>(std::lrint(unit.z * INT16_MAX))};
  }

  [[nodiscard]] RF_HD Vec3f direction() const {
    const float z = static_cast<float>(rise) / INT16_MAX;
    const Complex<float> level = phasor(static_cast<float>(static_cast<int16_t>(azimuth)) * (kPi<float> * 0x1p-15F)) *
                                 std::sqrt(max_of((1 - z) * (1 + z), 0.F));
    return {level.re, level.im, z};
  }

  [[nodiscard]] RF_HD float turn_to(Bearing other) const { return static_cast<int16_t>(other.azimuth - azimuth); }

  /// In square radians. A rise counts threefold, since most antennas are narrower in it.
  [[nodiscard]] RF_HD float squared_gap(Bearing other) const {
    return square(turn_to(other) * (kPi<float> * 0x1p-15F)) + square(static_cast<float>(other.rise - rise) * 0x3p-15F);
  }
};

/// What one stage's rays bring to each cell, by where they left. Each patch of directions goes to one of a few slots at
/// random, so that a strong path seldom hides a faint one. A slot adds up its terms, and keeps the bearing of one, with
/// a chance in proportion to the term and whatever their order (Efraimidis and Spirakis' weighted sampling).
struct DepartureSlots {
  static constexpr uint32_t kBits = 4, kPerCell = 1 << kBits;

  uint64_t* picks = nullptr;  ///< [cell, slot], and 0 for none. Null if no departures are kept.
  uint64_t* bins = nullptr;   ///< [cell, slot, bin]
  uint32_t key = 0;           ///< The stage's.

  [[nodiscard]] RF_HD ExactSums sum_of(size_t place) const { return {bins + place * ExactSums::kBins, 1}; }

  RF_HD void add(uint32_t cell, Bearing bearing, float term, uint32_t term_key) const {
    constexpr uint32_t kPatch = 0xFC00F800;  // 11 degrees round, and 2 up.
    if (!(term > 0)) return;
    const size_t place =
        size_t{cell} * kPerCell + (scramble((bits_as<uint32_t>(bearing) & kPatch) ^ key) >> (32 - kBits));
    sum_of(place).add(0, 0, term);
    const float priority = term / (0x1p-25F - std::log(1 - unit_float(term_key)));
    atomic_raise(picks + place, uint64_t{bits_as<uint32_t>(priority)} << 32 | bits_as<uint32_t>(bearing));
  }
};

struct alignas(8) Departure {
  float weight;
  Bearing bearing;

  /// What it costs to treat the two as one. A faint but distant one counts for much: it may lie in an antenna's beam.
  [[nodiscard]] RF_HD float cost_of_joining(Departure other) const {
    return min_of(weight, other.weight) * square(bearing.squared_gap(other.bearing));
  }

  RF_HD void join(Departure other) {
    weight += other.weight;
    const float share = other.weight / weight;
    bearing = {
        static_cast<uint16_t>(bearing.azimuth + std::lrint(share * bearing.turn_to(other.bearing))),
        static_cast<int16_t>(bearing.rise + std::lrint(share * static_cast<float>(other.bearing.rise - bearing.rise)))};
  }
};

/// Any number of departures, gathered into a few. Unused ones weigh nothing, and come last.
struct Departures {
  static constexpr int kMost = 16;
  Departure of[kMost];

  RF_HD void add(Departure added) {
    constexpr float kSameGap = 4e-4F;  // About a degree of azimuth.
    if (!(added.weight > 1e-36F)) return;
    int lightest = 0;
    for (int i = 0; i < kMost; ++i) {
      if (of[i].weight == 0) {
        of[i] = added;
        return;
      }
      if (of[i].bearing.squared_gap(added.bearing) < kSameGap) return of[i].join(added);
      if (of[i].weight < of[lightest].weight) lightest = i;
    }
    // Trying every pair would take five times as long.
    float cost = 0, cost_of_room = 0;
    const int partner = cheapest_partner(added, -1, cost),
              absorbing = cheapest_partner(of[lightest], lightest, cost_of_room);
    if (cost <= cost_of_room) return of[partner].join(added);
    of[absorbing].join(of[lightest]);
    of[lightest] = added;
  }

  [[nodiscard]] RF_HD float total() const {
    float sum = 0;
    for (const Departure& each : of) sum += each.weight;
    return sum;
  }

 private:
  RF_HD int cheapest_partner(Departure one, int own_place, float& least) const {
    int best = -1;
    for (int i = 0; i < kMost; ++i) {
      const float cost = of[i].cost_of_joining(one);
      if (i == own_place || (best >= 0 && cost >= least)) continue;
      best = i;
      least = cost;
    }
    return best;
  }
};

/// All that an antenna needs to know of a cell. The weights are shares of its gain.
struct CellDepartures {
  Departure direct;  ///< Or over the roofs.
  Departures rest;
  Vec3f toward;        ///< From the site to the cell's centre, in cells.
  float direct_doubt;  ///< The share of the gain's variance that is the direct path's.
};

}  // namespace rfsim
