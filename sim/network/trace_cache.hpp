#pragma once

#include "sim/network/site_layers.hpp"

namespace rfsim {

/// The traces of a simulator's last solve. One is given out only if tracing again would repeat it to the bit.
class TraceCache {
 public:
  /// Begins a solve. The traces so far can be found during it if they suit the scene.
  void begin(Scene scene, size_t most_bytes);
  /// Null if there is none.
  [[nodiscard]] const MapWindow* find(const MapPlan& map, const SitePlan& plan) const;
  /// Keeps it for the next solve, if there is room.
  void keep(const MapPlan& map, const SitePlan& plan, const MapWindow& trace);
  /// Lets go of the traces that this solve has not kept.
  void end() { earlier_.clear(); }
  void clear() {
    earlier_.clear();
    kept_.clear();
    room_ = 0;
  }

 private:
  struct Entry {
    std::shared_ptr<const GainGrid> grid;
    MapWindow trace;
  };
  [[nodiscard]] std::vector<double> key_of(const MapPlan& map, const SitePlan& plan) const;
  [[nodiscard]] std::shared_ptr<const GainGrid> grid_of(const SitePlan& plan) const;

  std::optional<Scene> scene_;
  std::multimap<std::vector<double>, Entry> earlier_, kept_;
  size_t room_ = 0;
};

}  // namespace rfsim
