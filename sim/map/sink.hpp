#pragma once
// Where a map solver's results go. They arrive in the back end's memory, so a sink can reduce them there, or fetch
// only what it wants.

#include "sim/backend/processor.hpp"

namespace rfsim {

/// A rectangle of a map's cells.
struct CellWindow {
  uint32_t first_column = 0, first_row = 0, columns = 0, rows = 0;

  [[nodiscard]] size_t cells() const { return size_t{columns} * rows; }
};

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
  Buffer<float> expected_gain{}, prediction_error_db{};  ///< Empty unless the scene predicts them.
};

class MapSink {
 public:
  virtual ~MapSink() = default;

  /// Once for the whole map, before any window.
  virtual void take_indoor(const Buffer<uint8_t>& indoor) = 0;
  /// Each transmitter is in one window. They come site by site, which need not be the scene's order.
  virtual void take(const MapWindow& window) = 0;
};

}  // namespace rfsim
