#pragma once
// Splits a map that a GPU cannot hold into strips of rows, each of which is solved as a map of its own.

#include "rfsim/results.hpp"
#include "sim/plan/memory.hpp"

namespace rfsim {

/// How many strips it takes on a device of this size; 1 for the host, whose `device_bytes` is 0. Throws
/// OutOfDeviceMemory if the geometry alone leaves no room.
uint32_t strips_needed(const MemoryNeeds& needs, size_t device_bytes);

/// `count` is at most the rows.
MapGrid strip_of(const MapGrid& grid, uint32_t index, uint32_t count);

/// Puts the results of strips together, from the first row on.
MapResults join_strips(std::vector<MapResults> strips);

}  // namespace rfsim
