#pragma once

#include "sim/map/kernel/smooth_pass.hpp"
#include "sim/map/launcher.hpp"
#include "sim/map/source_group.hpp"
#include "sim/map/window.hpp"

namespace rfsim {

/// Turns what has been found for a group into a window's traced layers, and judges their accuracy.
class Finisher {
 public:
  /// The share of the cells that must be on target.
  static constexpr double kRequiredShare = 0.95;

  Finisher(const Scene& scene, World& world, Launcher& launcher, const uint8_t* indoor)
      : scene_(scene), world_(world), launcher_(launcher), surface_(launcher.batch().surface), indoor_(indoor) {}

  /// `rays` have been traced for each source.
  void finish(const SourceGroup& group, uint64_t rays, MapWindow& window);

  /// For a shared trace, after the last `finish`.
  void gather_departures(const SourceGroup& group, MapWindow& window);

 private:
  /// Empty if there is nothing to smooth, or the cells are too large for it.
  Buffer<SampledCell> smooth(const Tallies& tallies, size_t items);
  void judge(const SourceGroup& group, uint64_t rays, MapWindow& window);

  const Scene& scene_;
  World& world_;
  Launcher& launcher_;
  MapSurface surface_;
  const uint8_t* indoor_;
  Buffer<uint8_t> joins_;
  // The last smoothing, and what it points to.
  SmoothPass smoothing_;
  Buffer<SampledCell> before_;
  Buffer<float> weight_sums_;
};

}  // namespace rfsim
