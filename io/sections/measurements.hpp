#pragma once

#include "io/sections/landscape.hpp"

namespace rfsim {

/// Reads `measurements:` and its table. The scene's transmitters must have been read.
void read_measurements(const Node& section, Landscape& land, Scene& scene);

}  // namespace rfsim
