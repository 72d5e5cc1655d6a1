#pragma once
// The sections that are one raster each: `land_cover:` and `population:`.

#include "io/sections/landscape.hpp"

namespace rfsim {

/// As a mapping with checked keys and an absolute file name. It may have `own_key` besides those of any raster.
Node raster_section(const Node& written, const char* own_key);

/// The height of each post's class, as Scene::land_cover has it. Fills in the section's defaults.
Terrain read_land_cover(Node& section, const Box<double>& wanted, Landscape& land, Warnings& warnings);

/// As Scene::population has it. Fills in the section's defaults.
Terrain read_population(Node& section, const Box<double>& wanted, Landscape& land, Warnings& warnings);

}  // namespace rfsim
