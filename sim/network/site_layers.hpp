#pragma once
// One site: from its trace to its transmitters' layers, and those on their way to a file or another worker.

#include "rfsim/simulator.hpp"
#include "sim/device/world.hpp"
#include "sim/map/window.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim {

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
