#pragma once
// Arrays that are too large for a wave to be plane across them.

#include "sim/paths/link_table.hpp"

namespace rfsim {

/// Gives the strongest paths of a batch's links their `element_paths`.
void add_element_paths(const Scene& scene, const Echoes& echoes, const PrunedBatch& batch);

/// Of links in an array's near field without exact arrays; and with them, of what they do not cover.
void warn_of_large_arrays(const Scene& scene, World& world, Warnings& warnings);

}  // namespace rfsim
