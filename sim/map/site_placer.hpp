#pragma once

#include <map>

#include "sim/map/layout.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim {

/// Makes sites and their antennas ready for passes. Their tables live in `uploads`.
class SitePlacer {
 public:
  SitePlacer(const Scene& scene, const TracePlan& plan, World& world, const PlacedSurface& surface, Uploads& uploads)
      : scene_(scene), plan_(plan), world_(world), surface_(surface), uploads_(uploads) {}

  SiteView place(const Site& site);
  /// Without lit edges.
  Source mount(const SiteView& site, const Antenna& antenna);

 private:
  struct Band {
    const Slab<float>* slabs;
    MediumView medium;
  };
  const Band& band(double frequency_hz);
  std::vector<float> find_horizon(Vec3d position);

  const Scene& scene_;
  const TracePlan& plan_;
  World& world_;
  const PlacedSurface& surface_;
  Uploads& uploads_;
  std::map<double, Band> bands_;
};

bool is_horizon_worth_finding(uint64_t rays, size_t triangles);

}  // namespace rfsim
