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

template <class Window, class Visit>
void for_window_layers(Window& window, const Visit& visit) {
  for (auto* layer : {&window.path_gain, &window.error_db, &window.delay_spread_ns, &window.expected_gain,
                      &window.prediction_error_db, &window.mean_beam_gain, &window.mean_beam_path_gain})
    visit(*layer);
  visit(window.line_of_sight);
  visit(window.beam);
}

size_t words_for(size_t bytes) {
  return (bytes + sizeof(uint64_t) - 1) / sizeof(uint64_t);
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
  const size_t cells = trace.cells.cells(), count = site.transmitters.size(), items = count * cells;
  const bool any_beams =
      std::ranges::any_of(site.transmitters, [&](uint32_t i) { return !scene.transmitters[i].antenna.beams.empty(); });
  const size_t expected_items = trace.expectations.size() * count, beam_items = any_beams ? items : 0;
  MapWindow window{.cells = trace.cells,
                   .transmitters = site.transmitters,
                   .rounds = trace.rounds,
                   .accuracy = std::vector(count, trace.accuracy.front()),
                   .path_gain = {backend, items},
                   .error_db = {backend, items},
                   .delay_spread_ns = {backend, trace.delay_spread_ns.size() * count},
                   .line_of_sight = {backend, items},
                   .expected_gain = {backend, expected_items},
                   .prediction_error_db = {backend, expected_items},
                   .beam = {backend, beam_items},
                   .mean_beam_gain = {backend, beam_items},
                   .mean_beam_path_gain = {backend, beam_items},
                   .search_cut_short = std::vector(count, trace.search_cut_short.front())};
  for (size_t i = 0; i < count; ++i) {
    const Antenna& antenna = scene.transmitters[site.transmitters[i]].antenna;
    const auto part = [&](const auto& layer) { return layer.size() == 0 ? nullptr : layer.data() + i * cells; };
    Uploads uploads(backend);
    const std::vector<AntennaModel> beams = beam_models(antenna, uploads.copy(antenna_table(antenna)));
    const AntennaPass pass{.departures = trace.departures.data(),
                           .traced_gain = trace.path_gain.data(),
                           .traced_error_db = trace.error_db.data(),
                           .traced_delay_spread_ns = trace.delay_spread_ns.data(),
                           .traced_line_of_sight = trace.line_of_sight.data(),
                           .expectations = trace.expectations.data(),
                           .traced = antenna_model(site.shared->antenna(), nullptr),
                           .blend = level_blend(scene),
                           .rounds = static_cast<float>(trace.rounds),
                           .beams = uploads.copy(beams),
                           .beam_count = static_cast<uint32_t>(beams.size()),
                           .path_gain = part(window.path_gain),
                           .error_db = part(window.error_db),
                           .delay_spread_ns = part(window.delay_spread_ns),
                           .line_of_sight = part(window.line_of_sight),
                           .expected_gain = part(window.expected_gain),
                           .prediction_error_db = part(window.prediction_error_db),
                           .beam = part(window.beam),
                           .mean_beam_gain = part(window.mean_beam_gain),
                           .mean_beam_path_gain = part(window.mean_beam_path_gain)};
    world.run(MapPass{pass}, {cells});
  }
  return window;
}

std::vector<uint64_t> pack_window(const MapWindow& window) {
  const WindowHeader header{window.cells, window.accuracy.front(), window.rounds, window.search_cut_short.front()};
  size_t size = words_for(sizeof header), at = size;
  for_window_layers(window, [&](const auto& layer) { size += 1 + words_for(layer.size() * sizeof *layer.data()); });
  std::vector<uint64_t> words(size);
  std::memcpy(words.data(), &header, sizeof header);
  for_window_layers(window, [&](const auto& layer) {
    words[at++] = layer.size();
    layer.read(reinterpret_cast<decltype(layer.data())>(words.data() + at), layer.size());
    at += words_for(layer.size() * sizeof *layer.data());
  });
  return words;
}

MapWindow unpack_window(const std::vector<uint64_t>& words, const Site& site, Processor& backend) {
  WindowHeader header;
  std::memcpy(static_cast<void*>(&header), words.data(), sizeof header);
  MapWindow window;
  window.cells = header.cells;
  window.transmitters = site.transmitters;
  window.rounds = static_cast<uint32_t>(header.rounds);
  window.accuracy.assign(site.transmitters.size(), header.accuracy);
  window.search_cut_short.assign(site.transmitters.size(), static_cast<uint8_t>(header.search_cut_short));
  size_t at = words_for(sizeof header);
  for_window_layers(window, [&](auto& layer) {
    const size_t count = words.at(at++);
    layer = {backend, reinterpret_cast<const std::remove_pointer_t<decltype(layer.data())>*>(words.data() + at), count};
    at += words_for(count * sizeof *layer.data());
  });
  return window;
}

}  // namespace rfsim
