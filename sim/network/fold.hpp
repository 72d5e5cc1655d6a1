#pragma once

#include "sim/device/world.hpp"
#include "sim/map/kernel/serve_pass.hpp"
#include "sim/map/window.hpp"
#include "sim/plan/spectrum.hpp"

namespace rfsim {

/// One transmitter's part of layers such as those of a MapWindow or of MapResults.
template <class Layers>
HeardLayers heard_layers(const Layers& layers, size_t first, CellWindow window, uint32_t map_columns, bool has_beams) {
  const auto part = [&](const auto& layer) { return layer.size() == 0 ? nullptr : layer.data() + first; };
  const float* level = part(layers.expected_gain.size() > 0 ? layers.expected_gain : layers.path_gain);
  return {.window = window,
          .map_columns = map_columns,
          .path_gain = part(layers.path_gain),
          .error_db = part(layers.error_db),
          .level = level,
          .interfering = has_beams && layers.mean_beam_gain.size() > 0 ? part(layers.mean_beam_gain) : level,
          .exposing = has_beams && layers.mean_beam_path_gain.size() > 0 ? part(layers.mean_beam_path_gain)
                                                                         : part(layers.path_gain),
          .prediction_error_db = part(layers.prediction_error_db),
          .delay_spread_ns = part(layers.delay_spread_ns),
          .beam = part(layers.beam),
          .line_of_sight = part(layers.line_of_sight)};
}

/// Folds transmitters into a network's layers. The last bits of its interference depend on their order.
class NetworkFold {
 public:
  /// `world` runs the passes, or null for the host's threads. With `keeps_rims`, see `rim_mw`.
  NetworkFold(const Scene& scene, const MapGrid& grid, Processor& backend, World* world, bool keeps_rims);

  void add(uint32_t transmitter, const HeardLayers& heard, const Rim& rim = {});
  void add(const MapWindow& window, const Rim& rim);

  /// One that goes on from here by itself.
  [[nodiscard]] NetworkFold branch() const;

  /// Puts the layers into those of a map of `cells`, from one cell on. Returns the time spent fetching them.
  double finish(NetworkMaps& network, size_t cells, size_t first_cell = 0);

  /// [channel, cell]: the power of the transmitters on whose rim a cell lies.
  [[nodiscard]] std::vector<float> rim_mw() const { return rim_mw_.to_vector(rim_mw_.size()); }

 private:
  /// All transmitters, or those of one band.
  struct View {
    Spectrum::Band band;
    Buffer<int32_t> transmitters;
    Buffer<float> rsrp_dbm;
    Buffer<Served> served;

    [[nodiscard]] Ranking ranking() const;
  };

  template <class Pass>
  void run(const Pass& pass, size_t items);
  double finish(const View& view, NetworkMaps& network, size_t cells, size_t first_cell);

  const Scene& scene_;
  MapGrid grid_;
  Processor& backend_;
  World* world_;
  Spectrum spectrum_;
  Buffer<ChannelPower> totals_;
  Buffer<float> rim_mw_;
  std::vector<View> views_;
};

}  // namespace rfsim
