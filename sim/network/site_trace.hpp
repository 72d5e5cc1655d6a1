#pragma once
// One site: from its plan to its trace, and from that to its transmitters' layers.

#include "rfsim/simulator.hpp"
#include "sim/map/sink.hpp"
#include "sim/network/plan.hpp"

namespace rfsim {

/// The scene's rays must have been chosen. `surface` is that of the whole map. Adds to `work` what it takes from the
/// back end's tally.
MapWindow trace_site(const Scene& scene, const PlacedSurface& surface, const SitePlan& plan, World& world,
                     const SolveControl& control, Work& work);

/// The layers of the site's transmitters, with the antennas that the scene gives them now.
MapWindow apply_antennas(const Scene& scene, const Site& site, const MapWindow& trace, World& world);

/// A site's layers as words in host memory, to store or to send, and back.
std::vector<uint64_t> pack_window(const MapWindow& window);
MapWindow unpack_window(const std::vector<uint64_t>& words, const Site& site, Processor& backend);

/// Keeps finished sites for a later run of the same job.
class SiteStore {
 public:
  virtual ~SiteStore() = default;
  [[nodiscard]] virtual bool has(size_t number) = 0;
  virtual std::vector<uint64_t> load(size_t number) = 0;
  virtual void save(size_t number, std::vector<uint64_t> words) = 0;
};

}  // namespace rfsim
