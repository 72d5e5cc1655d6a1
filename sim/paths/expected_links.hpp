#pragma once
// The expected level at points.

#include "rfsim/paths.hpp"
#include "rfsim/scene.hpp"
#include "sim/device/world.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {

/// What a receiver's element gains over an isotropic one, from the directions that its paths come from.
class ReceivingGain {
 public:
  explicit ReceivingGain(Antenna antenna);

  void add(double power, Vec3f arrival);
  [[nodiscard]] double mean() const { return arriving_ > 0 ? heard_ / arriving_ : 1; }

 private:
  std::optional<HostAntenna> element_;
  double heard_ = 0, arriving_ = 0;
};

/// From a transmitter of the scene to each point. Positions are in the local frame.
std::vector<Expectation> expectations_at(const Scene& scene, World& world, double frequency_hz, Vec3d source,
                                         const std::vector<Vec3d>& points);

/// Fills in each link's expected gain and its error.
void expect_links(const Scene& scene, World& world, PathResults& paths);

}  // namespace rfsim
