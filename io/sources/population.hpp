#pragma once

#include "io/sections/landscape.hpp"

namespace rfsim {

/// `population:` as a mapping with checked keys and an absolute file name.
Node population_section(const Node& written);

/// As Scene::population has it. Fills in the section's defaults.
Terrain read_population(Node& section, const Box<double>& wanted, Landscape& land, Warnings& warnings);

}  // namespace rfsim
