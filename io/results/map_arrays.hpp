#pragma once

#include "io/format/npy.hpp"
#include "io/picture/map_views.hpp"
#include "sim/network/layer_table.hpp"

namespace rfsim {

/// A layer as users get it in a .npy file and in Python.
struct MapArray {
  std::string name;  ///< Without its view's suffix.
  ArrayShape shape;
  bool is_in_steps;  ///< It also gets a file of all time steps.
};

/// Calls `visit(array, values)` for each of a view. The values are float, int32_t or uint8_t.
template <class Visit>
void for_each_map_array(const MapView& view, const Visit& visit) {
  const MapGrid& grid = view.map.grid;
  const auto offer = [&]<class T>(const char* name, const std::vector<T>& values, bool is_stack, bool is_in_steps) {
    if (name == nullptr || values.empty()) return;
    MapArray array{name, {grid.rows, grid.columns}, is_in_steps};
    if (is_stack) array.shape.insert(array.shape.begin(), values.size() / grid.cells());
    if constexpr (std::is_same_v<T, float> || std::is_same_v<T, int32_t> || std::is_same_v<T, uint8_t>)
      visit(array, values);
  };
  for (const LayerRecord& record : layer_table()) {
    if (record.is(LayerRecord::kNoArray)) continue;
    const auto offer_layer = [&](const auto& values) {
      offer(record.name, values, record.plane == LayerRecord::kAllRanks, record.is(LayerRecord::kInSteps));
    };
    record.visit(offer_layer, view.network);
    if (!view.is_band()) record.visit(offer_layer, view.map);
  }
  if (view.is_band()) return;
  for_each_transmitter_layer(
      [&](TransmitterRecord record, const auto& values) { offer(record.name, values, true, false); }, view.map);
}

}  // namespace rfsim
