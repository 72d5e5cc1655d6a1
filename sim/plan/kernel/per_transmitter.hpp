#pragma once
// The table of the layers that each transmitter has, as [transmitter, y, x]. MapResults says what they mean.

#include <cstdint>

namespace rfsim {

/// Which of the optional layers a map has.
struct LayerOptions {
  bool delay_spread = false, expected = false, beams = false, clutter = false;

  /// One of the members above, or null for a layer that every map has.
  using Need = bool LayerOptions::*;
  [[nodiscard]] bool meet(Need need) const { return need == nullptr || this->*need; }
};

/// The layers, in any kind of array. A layer that the map lacks is empty or null.
template <template <class> class Array>
struct PerTransmitter {
  Array<float> path_gain{}, error_db{}, delay_spread_ns{}, expected_gain{}, prediction_error_db{};
  Array<float> mean_beam_gain{}, mean_beam_path_gain{}, bare_gain{};
  Array<uint8_t> line_of_sight{};
  Array<uint16_t> beam{};
};

// The kinds of array that passes take.
template <class T>
using Output = T*;
template <class T>
using Input = const T*;

struct TransmitterRecord {
  const char* name = nullptr;  ///< Of its .npy file and its Python array; null for neither.
  LayerOptions::Need need = nullptr;
};

/// Calls `visit(record, layer...)` with the same layer of each of `sets`, which are MapResults or PerTransmitter.
/// A stopped run stores its sites' layers in this order.
template <class Visit, class... Sets>
void for_each_transmitter_layer(const Visit& visit, Sets&... sets) {
  using Record = TransmitterRecord;
  visit(Record{"path_gain"}, sets.path_gain...);
  visit(Record{"path_gain_error_db"}, sets.error_db...);
  visit(Record{nullptr, &LayerOptions::delay_spread}, sets.delay_spread_ns...);
  visit(Record{"expected_gain", &LayerOptions::expected}, sets.expected_gain...);
  visit(Record{nullptr, &LayerOptions::expected}, sets.prediction_error_db...);
  visit(Record{nullptr, &LayerOptions::beams}, sets.mean_beam_gain...);
  visit(Record{nullptr, &LayerOptions::beams}, sets.mean_beam_path_gain...);
  visit(Record{nullptr, &LayerOptions::clutter}, sets.bare_gain...);
  visit(Record{}, sets.line_of_sight...);
  visit(Record{nullptr, &LayerOptions::beams}, sets.beam...);
}

/// Where the layers of a set lie, from one item on.
template <template <class> class Pointer, class Set>
PerTransmitter<Pointer> pointers_to(const Set& set, uint64_t first = 0) {
  PerTransmitter<Pointer> pointers;
  const auto point = [&](TransmitterRecord, auto& pointer, const auto& layer) {
    if (layer.size() > 0) pointer = layer.data() + first;
  };
  for_each_transmitter_layer(point, pointers, set);
  return pointers;
}

}  // namespace rfsim
