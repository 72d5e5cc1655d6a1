#pragma once
// The expected level at points.

#include "rfsim/paths.hpp"
#include "rfsim/scene.hpp"
#include "sim/device/world.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {

/// From a transmitter of the scene to each point. Positions are in the local frame.
std::vector<Expectation> expectations_at(const Scene& scene, World& world, double frequency_hz, Vec3d source,
                                         const std::vector<Vec3d>& points);

/// Fills in each link's expected gain and its error.
void expect_links(const Scene& scene, World& world, PathResults& paths);

}  // namespace rfsim
