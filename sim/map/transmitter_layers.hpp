#pragma once

#include <future>

#include "sim/map/window.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim {

/// Fetches every window into whole layers for each transmitter.
class TransmitterLayers {
 public:
  /// If the plan keeps no layers, it has only what is known of each transmitter as a whole.
  TransmitterLayers(const Scene& scene, const MapPlan& plan, Processor& backend);

  /// A later window of a transmitter replaces an earlier one.
  void take(const MapWindow& window);
  [[nodiscard]] const MapResults& so_far();

  /// Call it once, after the last window.
  MapResults finish();
  [[nodiscard]] double download_ms() const { return download_ms_; }

 private:
  [[nodiscard]] bool has_room() const;
  void fetch_waiting();
  template <class T>
  void fetch(const MapWindow& window, const Buffer<T>& layer, std::vector<T>& whole);

  Processor& backend_;
  bool layers_;
  MapResults map_;
  std::vector<std::future<void>> room_;
  std::vector<MapWindow> waiting_;  ///< For that room.
  size_t values_waiting_ = 0;
  double download_ms_ = 0;
};

}  // namespace rfsim
