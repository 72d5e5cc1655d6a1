#pragma once

#include <set>

#include "sim/map/window.hpp"

namespace rfsim {

/// Collects the warnings about a map's traces. A network gets one of each kind, for its worst transmitter.
class TraceNotes {
 public:
  /// `checks_target` if the scene asked for an error, and has rays to reach it with.
  TraceNotes(const Scene& scene, bool checks_target) : scene_(scene), checks_target_(checks_target) {}

  void take(const MapWindow& window);
  [[nodiscard]] Warnings warnings() const;

 private:
  struct Worst {
    std::set<uint32_t> all;  ///< Each height brings them again.
    uint32_t transmitter = 0;
    double share = 0;
    MapAccuracy accuracy;

    void add(uint32_t index, double own_share, const MapAccuracy& own);
  };
  [[nodiscard]] std::string who(const Worst& worst) const;

  const Scene& scene_;
  bool checks_target_;
  Worst cut_short_, off_target_, starved_, too_shallow_;
};

}  // namespace rfsim
