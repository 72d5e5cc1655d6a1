#pragma once

#include "io/scene/landscape.hpp"

namespace rfsim {

void read_solver(const Node& node, SolverSettings& solver);

/// Reads `solver:`, `launch:`, `channel:`, `atmosphere:`, `network:`, `buildings:`, `earth:` and `prediction:`.
void read_settings(const Node& root, Scene& scene);

/// Reads `map:`, whose centre and size default to those of `bounds`. The transmitters must have been read.
void read_map(const Node& section, const Box<double>& bounds, Landscape& land, Scene& scene);

/// Sets all of those sections.
void write_settings(const Scene& scene, Node& root);

}  // namespace rfsim
