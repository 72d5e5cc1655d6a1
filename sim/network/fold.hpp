#pragma once

#include "sim/device/world.hpp"
#include "sim/map/kernel/serve_pass.hpp"
#include "sim/map/window.hpp"
#include "sim/plan/spectrum.hpp"

namespace rfsim {

/// Folds transmitters into a network's layers. The last bits of its interference depend on their order.
class NetworkFold {
 public:
  /// `world` runs the passes, or null for the host's threads. With `keeps_rims`, see `rim_mw`.
  NetworkFold(const Scene& scene, const MapGrid& grid, Processor& backend, World* world, bool keeps_rims);

  void add(uint32_t transmitter, const PerTransmitter<Input>& layers, CellWindow cells, const Rim& rim = {});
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
