#pragma once

#include "sim/map/sink.hpp"

namespace rfsim {

/// Fetches every window into whole layers for each transmitter.
class DenseSink final : public MapSink {
 public:
  DenseSink(const Scene& scene, Processor& backend);

  void take_indoor(const Buffer<uint8_t>& indoor) override { indoor_ = indoor; }
  void take(const MapWindow& window) override;

  /// Call it once, after the last window.
  MapResults finish();
  [[nodiscard]] double download_ms() const { return download_ms_; }

 private:
  template <class T>
  void fetch(const MapWindow& window, const Buffer<T>& layer, std::vector<T>& whole);

  Processor& backend_;
  MapResults map_;
  Buffer<uint8_t> indoor_;
  double download_ms_ = 0;
};

}  // namespace rfsim
