#pragma once
// The passes that turn two trial runs into a source's guides. The first run sketches the map. The second finds, for
// each tile of the lattice, how much its rays add to cells relative to what those cells hold. Rays then go to tiles
// by the root of the sum of squares, which gives the least total relative variance (Neyman allocation, 1934).

#include "sim/map/kernel/direct_pass.hpp"

namespace rfsim {

/// Starts the trial's cells with what needs no launched rays. Items are (source, cell).
struct TrialStartPass {
  const Source* sources = nullptr;
  MapSurface surface;
  const DirectGain* direct = nullptr;
  const uint8_t* indoor = nullptr;
  TrialCell* trial_cells = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    // An outdoor mast is planned for the streets, and indoor cells would draw most rays: they are the noisiest.
    constexpr float kIndoorWorth = 0.1F;
    const Source& source = sources[static_cast<uint32_t>(item) / surface.cells()];
    const bool outdoors = indoor[static_cast<uint32_t>(item) % surface.cells()] == 0;
    trial_cells[item] = {static_cast<float>(direct[item].mean / source.gain_per_term(surface.sampled_area_m2())),
                         outdoors || source.site.indoors ? 1 : kIndoorWorth};
  }
};

/// Adds the sums of a first trial to it, and clears them.
struct TrialSumPass {
  const Round* rounds = nullptr;
  uint32_t rounds_per_source = 0;
  uint32_t cells = 0;
  TrialCell* trial_cells = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const Round* round = rounds + static_cast<uint32_t>(item) / cells * rounds_per_source;
    double sum = 0;
    for (uint32_t i = 0; i < rounds_per_source; ++i) sum += round[i].sums.take(0, static_cast<uint32_t>(item) % cells);
    trial_cells[item].mean += static_cast<float>(sum / max_of(round->lattice.count * rounds_per_source, 1U));
  }
};

/// Gives each tile a weight from its own worth and its neighbours', since a few trial rays miss much. Items are
/// (source, tile).
struct TileWeightPass {
  uint32_t bands = 0, columns = 0;
  const uint64_t* worth = nullptr;
  uint64_t* weights = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint32_t column = item % columns, band = item / columns % bands;
    // A tile has only a few trial rays, so its eight neighbours have nearly half of the say.
    constexpr float kOwnExtra = 10;
    float sum = kOwnExtra * static_cast<float>(worth[item]);
    for (uint32_t row = max_of(band, 1U) - 1; row < min_of(band + 2, bands); ++row) {
      const uint64_t* tiles = worth + (item / columns - band + row) * columns;
      for (uint32_t step = 0; step < 3; ++step)
        sum += static_cast<float>(tiles[(column + columns + step - 1) % columns]);
    }
    weights[item] = static_cast<uint64_t>(64 * std::sqrt(sum));
  }
};

/// Inverts the running sum of the tiles' weights. Items are (source, knot).
struct KnotPass {
  uint32_t tiles = 0, bits = 0;
  const uint64_t* running_weights = nullptr;
  uint32_t* knots = nullptr;
  /// At most this share of the rays is guided; the rest find what the trial missed.
  static constexpr double kMostGuided = 0.75;
  /// A trial with few deposits has missed most. At the weight of some 300 lone ones, the share is halved.
  static constexpr double kHalfTrustedWeight = 2e8;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint32_t intervals = 1U << bits;
    const uint64_t source = item / (intervals + 1);
    const auto knot = static_cast<uint32_t>(item - source * (intervals + 1));
    const uint64_t* sums = running_weights + source * tiles;
    const uint64_t before = source == 0 ? 0 : sums[-1];
    const auto total = static_cast<double>(sums[tiles - 1] - before);
    const double per_weight = kMostGuided / (total + kHalfTrustedWeight), per_tile = (1 - total * per_weight) / tiles;
    const auto share_before = [&](uint32_t tile) {
      return tile == 0 ? 0 : static_cast<double>(sums[tile - 1] - before) * per_weight + tile * per_tile;
    };
    const double wanted = static_cast<double>(knot) / intervals;
    uint32_t tile = 0;
    for (uint32_t end = tiles; end - tile > 1;) {
      const uint32_t middle = (tile + end) / 2;
      (share_before(middle) <= wanted ? tile : end) = middle;
    }
    const double within = (wanted - share_before(tile)) / (share_before(tile + 1) - share_before(tile));
    knots[item] = knot == intervals ? 0 : static_cast<uint32_t>((tile + within) / tiles * 0x1p32);
  }
};

}  // namespace rfsim
