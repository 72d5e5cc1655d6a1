#pragma once
// What the depth leaves out of links.

#include "rfsim/paths.hpp"
#include "sim/device/world.hpp"

namespace rfsim {

/// The power of the paths beyond the depth, over that of the link. The last two numbers of interactions are taken to go
/// on as a geometric series.
double share_beyond_depth(const Link& link, const SolverSettings& solver);

/// Warns if that is over 1 dB for a tenth of the links, unless their transmitters' rays run out of walls at the depth.
/// `shares` is by link.
void warn_of_depth(const Scene& scene, World& world, const std::vector<double>& shares, Warnings& warnings);

}  // namespace rfsim
