#pragma once

#include "sim/map/kernel/departure.hpp"
#include "sim/map/kernel/fold_pass.hpp"
#include "sim/map/lit_edges.hpp"

namespace rfsim {

/// Sources that are traced together, and what has been found for them so far, [source, cell].
struct SourceGroup {
  std::vector<uint32_t> transmitters;
  std::vector<Source> sources;
  std::vector<LitEdges> lit_edges;  ///< What the sources point into.
  Buffer<Source> on_device;

  Buffer<DirectGain> direct;
  Buffer<Slices> streets;  ///< Empty without a last street.

  // Of the rays without a guide.
  Buffer<RoundStatistics> statistics;
  Buffer<DelaySums> delays;
  uint32_t rounds_done = 0;

  // Of the guided rays; empty without any.
  Buffer<Slices> slices;
  Buffer<DelaySums> guided_delays;
  Buffer<float> kernel_weights;  ///< Empty without a density kernel.
  double stage_weights = 0;
  std::vector<double> shares_beyond_depth;  ///< By source, once it is done.

  // Empty without clutter.
  Buffer<uint64_t> taken_bins;  ///< See Round::taken.
  Buffer<TakenSums> taken;

  // Of a shared trace, which has one source; else empty.
  bool is_shared = false;
  Buffer<Vec3f> direct_departures, street_departures;
  Buffer<Departures> ray_departures;

  [[nodiscard]] ExactSums taken_sums(size_t source) const {
    const auto cells = static_cast<uint32_t>(taken.size() / sources.size());
    return {cells > 0 ? taken_bins.data() + source * cells * ExactSums::kBins : nullptr, cells};
  }

  [[nodiscard]] Tallies tallies(const MapSurface& surface) const {
    return {.sources = on_device.data(),
            .cells = surface.cells(),
            .cell_area_m2 = surface.sampled_area_m2(),
            .rounds = rounds_done,
            .stage_weights = stage_weights,
            .direct = direct.data(),
            .statistics = statistics.data(),
            .slices = slices.data(),
            .delays = {delays.data(), guided_delays.data()},
            .streets = streets.data(),
            .kernel_weights = kernel_weights.data(),
            .taken = taken.data()};
  }
};

}  // namespace rfsim
