#include <algorithm>

#include "sim/cpu/cpu_backend.hpp"
#include "sim/network/fold.hpp"

namespace rfsim {

NetworkMaps network_maps(const Scene& scene, const MapResults& map) {
  if (map.path_gain.empty() && map.network) return *map.network;
  const MapGrid& grid = map.grid;
  if (map.path_gain.size() != scene.transmitters.size() * grid.cells())
    throw InputError("the map has no layer for each of the scene's transmitters");
  Scene as_mapped;
  as_mapped.transmitters = scene.transmitters;
  as_mapped.network = scene.network;
  as_mapped.map_delay_spread = !map.delay_spread_ns.empty();
  as_mapped.prediction = map.expected_gain.empty() ? Prediction::traced : Prediction::expected;

  constexpr uint32_t kCellsPerStrip = 1 << 18;
  CpuBackend host;
  NetworkMaps network;
  MapGrid strip = grid;
  for (uint32_t row = 0; row < grid.rows; row += strip.rows) {
    strip.rows = std::min(kCellsPerStrip / grid.columns + 1, grid.rows - row);
    NetworkFold fold(as_mapped, strip, host, nullptr, false);
    const size_t first_cell = size_t{row} * grid.columns;
    for (uint32_t i = 0; i < scene.transmitters.size(); ++i)
      fold.add(i, pointers_to<Input>(map, i * grid.cells() + first_cell), {0, 0, strip.columns, strip.rows});
    fold.finish(network, grid.cells(), first_cell);
  }
  return network;
}

}  // namespace rfsim
