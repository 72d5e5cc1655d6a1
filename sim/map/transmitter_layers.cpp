#include "sim/map/transmitter_layers.hpp"

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "geometry/large_array.hpp"
#include "sim/plan/memory.hpp"

namespace rfsim {

TransmitterLayers::TransmitterLayers(const Scene& scene, const MapPlan& plan, Processor& backend)
    : backend_(backend), layers_(plan.keeps_layers) {
  map_.grid = plan.grid;
  map_.transmitters = scene.transmitters.size();
  map_.rounds.resize(map_.transmitters);
  map_.accuracy.resize(map_.transmitters);
  if (!layers_) return;
  // Fresh memory takes longer to touch than to fill, and the host is idle while a GPU works.
  const size_t size = map_.transmitters * map_.grid.cells();
  const bool is_idle = !backend_.is_host();
  const auto make_room = [&, options = layer_options(scene)](TransmitterRecord record, auto& whole) {
    if (!options.meet(record.need)) return;
    room_.push_back(std::async(is_idle ? std::launch::async : std::launch::deferred, [&whole, size, is_idle] {
      reserve_large(whole, size);
      if (is_idle) fault_in_on_all_threads(whole.data(), size * sizeof *whole.data());
      whole.resize(size);
    }));
  };
  for_each_transmitter_layer(make_room, map_);
}

bool TransmitterLayers::has_room() const {
  return std::ranges::none_of(room_, [](const std::future<void>& each) {
    return each.wait_for(std::chrono::seconds(0)) == std::future_status::timeout;
  });
}

template <class T>
void TransmitterLayers::fetch(const MapWindow& window, const Buffer<T>& layer, std::vector<T>& whole) {
  if (layer.size() == 0) return;
  const MapGrid& grid = map_.grid;
  const CellWindow& cells = window.cells;
  // Each read waits for the back end, so rows that follow each other in the whole are read as one.
  size_t read = 0, start = 0, count = 0;
  for (const uint32_t transmitter : window.transmitters) {
    for (uint32_t row = cells.first_row; row < cells.first_row + cells.rows; ++row) {
      const size_t place = transmitter * grid.cells() + size_t{row} * grid.columns + cells.first_column;
      if (place != start + count) {
        layer.read(whole.data() + start, count, read);
        read += count;
        start = place;
        count = 0;
      }
      count += cells.columns;
    }
  }
  layer.read(whole.data() + start, count, read);
}

void TransmitterLayers::take(const MapWindow& window) {
  for (const uint32_t transmitter : window.transmitters) map_.rounds[transmitter] = window.rounds;
  for (size_t i = 0; i < window.accuracy.size(); ++i) map_.accuracy[window.transmitters[i]] = window.accuracy[i];
  if (!layers_) return;
  constexpr size_t kMostValuesWaiting = size_t{1} << 24;
  waiting_.push_back(window);
  values_waiting_ += window.path_gain.size();
  if (values_waiting_ > kMostValuesWaiting || has_room()) fetch_waiting();
}

void TransmitterLayers::fetch_waiting() {
  if (waiting_.empty() && room_.empty()) return;
  backend_.wait();
  const Phase phase(backend_, "download");
  const Stopwatch clock;
  for (std::future<void>& each : std::exchange(room_, {})) each.get();
  for (const MapWindow& window : std::exchange(waiting_, {})) {
    for_each_transmitter_layer([&](TransmitterRecord, const auto& layer, auto& whole) { fetch(window, layer, whole); },
                               window, map_);
  }
  values_waiting_ = 0;
  download_ms_ += clock.elapsed_ms();
}

const MapResults& TransmitterLayers::so_far() {
  fetch_waiting();
  return map_;
}

MapResults TransmitterLayers::finish() {
  fetch_waiting();
  return std::move(map_);
}

}  // namespace rfsim
