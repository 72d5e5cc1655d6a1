#pragma once

#include "io/scene/landscape.hpp"

namespace rfsim {

/// The keys that an item with `terrain:` takes besides that.
std::vector<std::string> terrain_keys();

/// The raster's extent: longitude as x and latitude as y; empty if it is in the scene's own coordinates.
Box<double> terrain_geographic_bounds(const Node& item);

/// Reads the raster onto a grid in the scene's frame, and fills in the item's defaults. Of a large raster, only
/// what lies round `wanted` is read, unless that is empty.
Terrain read_terrain(Node& item, const Box<double>& wanted, Landscape& land, Warnings& warnings);

}  // namespace rfsim
