#include "sim/network/fold.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "base/statistics.hpp"
#include "base/stopwatch.hpp"
#include "geometry/large_array.hpp"
#include "geometry/parallel.hpp"
#include "sim/map/kernel/passes.hpp"
#include "sim/network/layer_table.hpp"
#include "sim/plan/memory.hpp"

namespace rfsim {

Ranking NetworkFold::View::ranking() const {
  return {served.size(), static_cast<uint32_t>(transmitters.size() / served.size()), transmitters.data(),
          rsrp_dbm.data(), served.data()};
}

NetworkFold::NetworkFold(const Scene& scene, const MapGrid& grid, Processor& backend, World* world, bool keeps_rims)
    : scene_(scene),
      grid_(grid),
      backend_(backend),
      world_(world),
      spectrum_(scene),
      totals_(backend, spectrum_.channels.size() * grid.cells()),
      rim_mw_(backend, keeps_rims ? totals_.size() : 0) {
  totals_.fill_bytes(0);
  rim_mw_.fill_bytes(0);
  std::vector<Spectrum::Band> bands = spectrum_.bands_shown();
  bands.insert(bands.begin(), {0, static_cast<uint32_t>(spectrum_.channels.size()), 0});
  for (const Spectrum::Band& band : bands) {
    const size_t members =
        std::ranges::count_if(spectrum_.radios, [&](const Radio& radio) { return band.holds(radio); });
    const size_t places = ranks_kept(members) * grid.cells();
    views_.push_back({band, {backend, places}, {backend, places}, {backend, grid.cells()}});
    views_.back().transmitters.fill_bytes(0xFF);
    views_.back().rsrp_dbm.fill_bytes(0xFF);
  }
}

NetworkFold NetworkFold::branch() const {
  NetworkFold other = *this;
  const auto detach = [&](auto& buffer) { buffer = {backend_, buffer.to_vector(buffer.size())}; };
  detach(other.totals_);
  detach(other.rim_mw_);
  for (View& view : other.views_) {
    detach(view.transmitters);
    detach(view.rsrp_dbm);
    detach(view.served);
  }
  return other;
}

template <class Pass>
void NetworkFold::run(const Pass& pass, size_t items) {
  if (world_ != nullptr) return world_->run(MapPass{pass}, {items});
  parallel_each(items, [&](size_t item) { pass(nullptr, item); });
}

void NetworkFold::add(uint32_t transmitter, const PerTransmitter<Input>& layers, CellWindow cells, const Rim& rim) {
  const float* level = layers.expected_gain != nullptr ? layers.expected_gain : layers.path_gain;
  const bool has_beams = layers.mean_beam_gain != nullptr && !scene_.transmitters[transmitter].antenna.beams.empty();
  const float* traced =
      has_beams && layers.mean_beam_path_gain != nullptr ? layers.mean_beam_path_gain : layers.path_gain;
  const HeardLayers heard{layers,
                          cells,
                          grid_.columns,
                          level,
                          has_beams ? layers.mean_beam_gain : level,
                          layers.bare_gain != nullptr ? layers.bare_gain : traced};
  const Radio& radio = spectrum_.radios[transmitter];
  const size_t plane = radio.channel * grid_.cells();
  run(HearPass{heard, radio.fed_mw, rim, totals_.data() + plane, rim_mw_.size() > 0 ? rim_mw_.data() + plane : nullptr},
      heard.window.cells());
  for (const View& view : views_) {
    if (!view.band.holds(radio)) continue;
    run(RankPass{heard, static_cast<int32_t>(transmitter), radio.fed_dbm + radio.rsrp_offset_db, view.ranking()},
        heard.window.cells());
  }
}

void NetworkFold::add(const MapWindow& window, const Rim& rim) {
  for (size_t i = 0; i < window.transmitters.size(); ++i)
    add(window.transmitters[i], pointers_to<Input>(window, i * window.cells.cells()), window.cells, rim);
}

double NetworkFold::finish(const View& view, NetworkMaps& network, size_t cells, size_t first_cell) {
  const size_t count = grid_.cells();
  const Buffer<Radio> radios(backend_, spectrum_.radios);
  const Buffer<Channel> channels(backend_, spectrum_.channels);
  const Buffer<float> levels(backend_, ServePass::kLevels * count);
  const Buffer<int32_t> indices(backend_, ServePass::kIndices * count);
  const Buffer<uint8_t> counts(backend_, ServePass::kCounts * count);
  run(ServePass{view.ranking(), radios.data(), channels.data(), view.band.first_channel, view.band.end_channel,
                totals_.data(), scene_.network.load, static_cast<float>(scene_.network.overlap_db), levels.data(),
                indices.data(), counts.data()},
      count);

  // Making room takes longer than copying, so all layers do that at once.
  std::vector<std::function<void()>> make_room, copy;
  const LayerOptions options = layer_options(scene_);
  const std::tuple served{levels, indices, counts};
  const std::tuple ranked{view.rsrp_dbm, view.transmitters, Buffer<uint8_t>()};
  const size_t ranks = view.ranking().ranks;
  for (const LayerRecord& record : layer_table()) {
    const bool is_stack = record.plane == LayerRecord::kAllRanks;
    if (!options.meet(record.need) || (is_stack && (ranks == 1 || &view != views_.data()))) continue;
    const bool is_ranked = is_stack || record.plane == LayerRecord::kBestRank;
    const size_t first_plane = is_ranked ? 0 : record.plane, planes = is_stack ? ranks : 1;
    const auto fetch = [&]<class T>(std::vector<T>& whole) {
      make_room.emplace_back([=, &whole] {
        reserve_large(whole, planes * cells);
        whole.resize(planes * cells);
      });
      copy.emplace_back([=, &whole, from = std::get<Buffer<T>>(is_ranked ? ranked : served)] {
        for (size_t i = 0; i < planes; ++i)
          from.read(whole.data() + i * cells + first_cell, count, (first_plane + i) * count);
      });
    };
    record.visit(fetch, network);
  }
  if (options.expected) network.deviations = normal_quantile(scene_.network.location_probability);
  network.frequency_hz = view.band.frequency_hz;
  backend_.wait();
  const Stopwatch clock;
  const auto make_one = [&](size_t i) { make_room[i](); };
  backend_.with_threads([&] { parallel_each(make_room.size(), make_one, 1); });
  for (const auto& each : copy) each();
  return clock.elapsed_ms();
}

double NetworkFold::finish(NetworkMaps& network, size_t cells, size_t first_cell) {
  double fetching_ms = finish(views_.front(), network, cells, first_cell);
  network.bands.resize(views_.size() - 1);
  for (size_t i = 0; i < network.bands.size(); ++i) {
    NetworkMaps& band = network.bands[i];
    fetching_ms += finish(views_[i + 1], band, cells, first_cell);
    // Other bands may have crowded the server's own out of the common ranking.
    for (size_t cell = first_cell; cell < first_cell + grid_.cells(); ++cell) {
      if (band.best_server[cell] == network.best_server[cell]) network.overlap[cell] = band.overlap[cell];
    }
  }
  return fetching_ms;
}

}  // namespace rfsim
