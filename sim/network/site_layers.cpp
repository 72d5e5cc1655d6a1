#include "sim/network/site_layers.hpp"

#include <algorithm>
#include <cstring>

#include "sim/map/kernel/passes.hpp"
#include "sim/physics/antenna.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {
namespace {

struct WindowHeader {
  CellWindow cells;
  MapAccuracy accuracy;
  uint64_t rounds, search_cut_short;
};

WindowHeader header_of(const MapWindow& window) {
  return {window.cells, window.accuracy.front(), window.rounds, window.search_cut_short.front()};
}

/// Without layers.
MapWindow window_of(const Site& site, const WindowHeader& header) {
  MapWindow window;
  window.cells = header.cells;
  window.transmitters = site.transmitters;
  window.rounds = static_cast<uint32_t>(header.rounds);
  window.accuracy.assign(site.transmitters.size(), header.accuracy);
  window.search_cut_short.assign(site.transmitters.size(), static_cast<uint8_t>(header.search_cut_short));
  return window;
}

size_t words_for(size_t bytes) {
  return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
}

template <class T>
size_t words_of(const Buffer<T>& layer) {
  return words_for(layer.size() * sizeof(T));
}

}  // namespace

MapWindow apply_antennas(const Scene& scene, const Site& site, const MapWindow& trace, World& world) {
  if (!site.shared) {
    MapWindow window = trace;
    window.transmitters = site.transmitters;
    return window;
  }
  Processor& backend = world.backend();
  const Phase phase(backend, "antennas");
  const size_t cells = trace.cells.cells(), count = site.transmitters.size();
  const bool any_beams =
      std::ranges::any_of(site.transmitters, [&](uint32_t i) { return !scene.transmitters[i].antenna.beams.empty(); });
  MapWindow window = window_of(site, header_of(trace));
  window.add_layers(backend, {.delay_spread = trace.delay_spread_ns.size() > 0,
                              .expected = trace.expectations.size() > 0,
                              .beams = any_beams,
                              .clutter = trace.bare_gain.size() > 0});
  for (size_t i = 0; i < count; ++i) {
    const Antenna& antenna = scene.transmitters[site.transmitters[i]].antenna;
    Uploads uploads(backend);
    const std::vector<AntennaModel> beams = beam_models(antenna, uploads.copy(antenna_table(antenna)));
    const AntennaPass pass{.departures = trace.departures.data(),
                           .site = pointers_to<Input>(trace),
                           .expectations = trace.expectations.data(),
                           .traced = antenna_model(site.shared->antenna(), nullptr),
                           .blend = level_blend(scene),
                           .rounds = static_cast<float>(trace.rounds),
                           .beams = uploads.copy(beams),
                           .beam_count = static_cast<uint32_t>(beams.size()),
                           .layers = pointers_to<Output>(window, i * cells)};
    world.run(MapPass{pass}, {cells});
  }
  return window;
}

std::vector<uint64_t> pack_window(const MapWindow& window) {
  const WindowHeader header = header_of(window);
  size_t size = words_for(sizeof header), at = size;
  for_each_transmitter_layer([&](TransmitterRecord, const auto& layer) { size += 1 + words_of(layer); }, window);
  std::vector<uint64_t> words(size);
  std::memcpy(words.data(), &header, sizeof header);
  const auto pack = [&]<class T>(TransmitterRecord, const Buffer<T>& layer) {
    words[at++] = layer.size();
    layer.read(reinterpret_cast<T*>(words.data() + at), layer.size());
    at += words_of(layer);
  };
  for_each_transmitter_layer(pack, window);
  return words;
}

MapWindow unpack_window(const std::vector<uint64_t>& words, const Site& site, Processor& backend) {
  WindowHeader header;
  std::memcpy(static_cast<void*>(&header), words.data(), sizeof header);
  MapWindow window = window_of(site, header);
  size_t at = words_for(sizeof header);
  const auto unpack = [&]<class T>(TransmitterRecord, Buffer<T>& layer) {
    const size_t count = words.at(at++);
    layer = {backend, reinterpret_cast<const T*>(words.data() + at), count};
    at += words_of(layer);
  };
  for_each_transmitter_layer(unpack, window);
  return window;
}

}  // namespace rfsim
