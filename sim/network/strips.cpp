#include "sim/network/strips.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <variant>

#include "rfsim/backend.hpp"
#include "sim/network/layer_table.hpp"

namespace rfsim {
namespace {

using AnyLayer = std::variant<std::vector<float>*, std::vector<int32_t>*, std::vector<uint32_t>*,
                              std::vector<uint16_t>*, std::vector<uint8_t>*>;

/// With those of its network and its bands.
std::vector<AnyLayer> all_layers_of(MapResults& map) {
  std::vector<AnyLayer> layers;
  const auto add = [&](auto& layer) { layers.emplace_back(&layer); };
  for_each_transmitter_layer([&](TransmitterRecord, auto& layer) { add(layer); }, map);
  for (const LayerRecord& record : layer_table()) {
    record.visit(add, map);
    if (!map.network) continue;
    record.visit(add, *map.network);
    for (NetworkMaps& band : map.network->bands) record.visit(add, band);
  }
  return layers;
}

/// Into the first strip. A layer at a time, which frees the strips' memory as it goes.
void join_layers(std::vector<MapResults>& strips, size_t all_cells) {
  std::vector<std::vector<AnyLayer>> layers(strips.size());
  std::ranges::transform(strips, layers.begin(), all_layers_of);
  for (size_t index = 0; index < layers.front().size(); ++index) {
    const auto join = [&]<class Values>(Values* whole) {
      const size_t planes = whole->size() / strips.front().grid.cells();
      Values joined;
      joined.reserve(planes * all_cells);
      for (size_t plane = 0; plane < planes; ++plane) {
        for (size_t i = 0; i < strips.size(); ++i) {
          const auto* first = std::get<Values*>(layers[i][index])->data() + plane * strips[i].grid.cells();
          joined.insert(joined.end(), first, first + strips[i].grid.cells());
        }
      }
      for (const auto& of_strip : layers) *std::get<Values*>(of_strip[index]) = Values();
      *whole = std::move(joined);
    };
    std::visit(join, layers.front()[index]);
  }
}

void add_strip_figures(MapResults& whole, const MapResults& strip) {
  for (size_t i = 0; i < whole.transmitters; ++i) {
    whole.rounds[i] = std::min(whole.rounds[i], strip.rounds[i]);
    whole.accuracy[i] += strip.accuracy[i];
  }
  whole.left_out.median_db = std::max(whole.left_out.median_db, strip.left_out.median_db);
  whole.left_out.percentile_95_db = std::max(whole.left_out.percentile_95_db, strip.left_out.percentile_95_db);
}

}  // namespace

uint32_t strips_needed(const MemoryNeeds& needs, size_t device_bytes) {
  // The context, the guides, the radials and the lit edges. A small card's jobs seldom need all of it.
  constexpr double kMostSetAside = 1.6e9;
  if (device_bytes == 0) return 1;
  const auto present = static_cast<double>(device_bytes);
  const double room = present - needs.geometry - std::min(kMostSetAside, (present - needs.geometry) / 2);
  if (room <= 0) {
    throw OutOfDeviceMemory(fmt::format("the scene's geometry needs about {:.1f} GB, and the GPU has {:.1f}",
                                        needs.geometry / 1e9, present / 1e9));
  }
  return static_cast<uint32_t>(std::clamp(std::ceil(needs.working / room), 1.0, 1e9));
}

MapGrid strip_of(const MapGrid& grid, uint32_t index, uint32_t count) {
  const auto first_row = [&](uint32_t i) { return static_cast<uint32_t>(uint64_t{grid.rows} * i / count); };
  return part_of(grid, {0, first_row(index), grid.columns, first_row(index + 1) - first_row(index)});
}

MapResults join_strips(std::vector<MapResults> strips) {
  if (strips.size() == 1) return std::move(strips.front());
  MapGrid grid = strips.front().grid;
  for (size_t i = 1; i < strips.size(); ++i) grid.rows += strips[i].grid.rows;
  MapResults& whole = strips.front();
  // A strip goes without only if it has layers per transmitter, from which the network's follow.
  const bool all_have_networks =
      std::ranges::all_of(strips, [](const auto& strip) { return strip.network.has_value(); });
  double traced_cells = 0;
  for (MapResults& strip : strips) {
    if (!all_have_networks) strip.network.reset();
    traced_cells += strip.left_out.traced_share * static_cast<double>(strip.grid.cells());
    if (&strip != &whole) add_strip_figures(whole, strip);
  }
  join_layers(strips, grid.cells());
  whole.grid = grid;
  whole.left_out.traced_share = traced_cells / static_cast<double>(grid.cells());
  return std::move(whole);
}

}  // namespace rfsim
