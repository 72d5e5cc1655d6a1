#pragma once
// What a trace gives. It stays in the back end's memory, so that it can be reduced there, and only what is wanted
// fetched.

#include "sim/device/processor.hpp"
#include "sim/kernel/expectation.hpp"
#include "sim/map/kernel/departure.hpp"
#include "sim/plan/kernel/cell_window.hpp"
#include "sim/plan/kernel/per_transmitter.hpp"

namespace rfsim {

/// The finished layers of some transmitters, as [transmitter, row, column]. Elsewhere they have no signal.
struct MapWindow : PerTransmitter<Buffer> {
  CellWindow cells{};
  std::vector<uint32_t> transmitters{};  ///< Indices into the scene's.
  uint32_t rounds = 0;
  std::vector<MapAccuracy> accuracy{};      ///< By transmitter.
  std::vector<uint8_t> search_cut_short{};  ///< By transmitter: it lights more edges than a map keeps.

  // A shared trace has one set of layers, for its stand-in, with these in place of the expected ones.
  Buffer<CellDepartures> departures{};
  Buffer<Expectation> expectations{};

  /// Allocates those of the layers that it does not have yet.
  void add_layers(Processor& backend, LayerOptions options) {
    const auto add = [&](TransmitterRecord record, auto& layer) {
      if (options.meet(record.need) && layer.size() == 0) layer = {backend, transmitters.size() * cells.cells()};
    };
    for_each_transmitter_layer(add, *this);
  }
};

}  // namespace rfsim
