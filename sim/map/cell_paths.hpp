#pragma once

#include "sim/map/launcher.hpp"
#include "sim/map/source_group.hpp"

namespace rfsim {

/// Evaluates a group's paths that are found from points of the cells: the direct one, that over the roofs, and those
/// of the last street. The points match a number of launched rays.
void evaluate_cell_paths(const Scene& scene, World& world, Launcher& launcher, const uint8_t* indoor, uint64_t rays,
                         SourceGroup& group);

}  // namespace rfsim
