#pragma once

#include "io/sections/landscape.hpp"

namespace rfsim {

/// `land_cover:` as a mapping with checked keys and an absolute file name.
Node land_cover_section(const Node& written);

/// The height of each post's class, as Scene::land_cover has it. Fills in the section's defaults.
Terrain read_land_cover(Node& section, const Box<double>& wanted, Landscape& land, Warnings& warnings);

}  // namespace rfsim
