#pragma once

#include "io/geo/gdal.hpp"
#include "io/scene/landscape.hpp"

namespace rfsim {

/// The keys that an item with `terrain:` takes besides that.
std::vector<std::string> terrain_keys();

/// The raster's extent: longitude as x and latitude as y; empty if it is in the scene's own coordinates.
Box<double> terrain_geographic_bounds(const Node& item);

/// Reads the raster onto a grid in the scene's frame, and fills in the item's defaults. Of a large raster, only
/// what lies round `wanted` is read, unless that is empty.
Terrain read_terrain(Node& item, const Box<double>& wanted, Landscape& land, Warnings& warnings);

/// A raster's values on such a grid, NaN where it has none, and the unit that it states.
struct SampledRaster {
  Terrain grid;
  std::string unit;
};

/// The same for any raster, which the item names under `terrain:` or `file:`.
SampledRaster read_raster(Node& item, RasterValues values, const Box<double>& wanted, Landscape& land,
                          Warnings& warnings);

}  // namespace rfsim
