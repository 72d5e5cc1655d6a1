#pragma once

#include <map>

#include "sim/map/layout.hpp"

namespace rfsim {

/// Transmitters at one position and on one frequency, such as the sectors of a mast. They launch the same rays.
struct Site {
  Vec3d position;
  double frequency_hz;
  std::vector<uint32_t> transmitters;  ///< Indices into the scene's, rising.
};

/// In the order of their first transmitters.
std::vector<Site> sites_of(const Scene& scene);

/// Makes sites and their antennas ready for passes. Their tables live in `uploads`.
class SitePlacer {
 public:
  SitePlacer(const Scene& scene, World& world, const PlacedSurface& surface, Uploads& uploads)
      : scene_(scene), world_(world), surface_(surface), uploads_(uploads) {}

  SiteView place(const Site& site);
  /// Without lit edges.
  Source mount(const SiteView& site, uint32_t transmitter);

 private:
  struct Band {
    const Slab<float>* slabs;
    MediumView medium;
  };
  const Band& band(double frequency_hz);
  std::vector<float> find_horizon(Vec3d position);

  const Scene& scene_;
  World& world_;
  const PlacedSurface& surface_;
  Uploads& uploads_;
  std::map<double, Band> bands_;
};

}  // namespace rfsim
