#pragma once

#include "io/sections/landscape.hpp"

namespace rfsim {

/// Reads `map:`, whose centre and size default to those of `bounds`. The transmitters must have been read.
void read_map(const Node& section, const Box<double>& bounds, Landscape& land, Scene& scene);

/// Its keys that are not in the table.
Node map_places_node(const Scene& scene);

}  // namespace rfsim
