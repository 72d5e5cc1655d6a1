#pragma once
// What a trace gives. It stays in the back end's memory, so that it can be reduced there, and only what is wanted
// fetched.

#include "sim/device/processor.hpp"
#include "sim/kernel/expectation.hpp"
#include "sim/map/kernel/departure.hpp"
#include "sim/plan/kernel/cell_window.hpp"

namespace rfsim {

/// The finished layers of some transmitters, as [transmitter, row, column]; see MapResults for their meaning.
/// Outside the window those transmitters have no signal.
struct MapWindow {
  CellWindow cells;
  std::vector<uint32_t> transmitters;  ///< Indices into the scene's.
  uint32_t rounds = 0;
  std::vector<MapAccuracy> accuracy{};  ///< By transmitter.
  Buffer<float> path_gain, error_db;
  Buffer<float> delay_spread_ns;  ///< Empty unless the scene asks for it.
  Buffer<uint8_t> line_of_sight;
  Buffer<float> expected_gain{}, prediction_error_db{};   ///< Empty unless the scene predicts them.
  Buffer<uint16_t> beam{};                                ///< Empty unless one of these transmitters has beams.
  Buffer<float> mean_beam_gain{}, mean_beam_path_gain{};  ///< The same.
  std::vector<uint8_t> search_cut_short{};                ///< By transmitter: it lights more edges than a map keeps.

  // A shared trace has one set of layers, for its stand-in, with these in place of the expected ones.
  Buffer<CellDepartures> departures{};
  Buffer<Expectation> expectations{};
};

}  // namespace rfsim
