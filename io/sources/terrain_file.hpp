#pragma once

#include "geometry/import/model.hpp"
#include "io/geo/gdal.hpp"
#include "io/sections/landscape.hpp"
#include "io/sources/ground_reach.hpp"

namespace rfsim {

/// The keys that an item with `terrain:` takes besides that.
std::vector<std::string> terrain_keys();

/// The raster's extent: longitude as x and latitude as y; empty if it is in the scene's own coordinates.
Box<double> terrain_geographic_bounds(const Node& item);

struct RasterRequest {
  Box<double> wanted{};  ///< Of a large raster, only what lies round this is read, unless it is empty.
  Box<double> reach{};   ///< What the grid must cover besides.
};

struct SampledRaster {
  Terrain grid;  ///< NaN where there is no data.
  GroundRoom room;
  double pixel_m2 = 0;  ///< Of the file.
};

/// Reads the raster that the item names under `terrain:` or `file:` onto a grid in the scene's frame, and fills in the
/// item's defaults.
SampledRaster read_raster(Node& item, RasterValues values, const RasterRequest& request, Landscape& land,
                          Warnings& warnings);

/// The same, with its gaps filled, and its sea floor under any `water_level:`.
SampledRaster read_terrain(Node& item, const RasterRequest& request, Landscape& land, Warnings& warnings);

/// Its triangles: the ground is the first part, and any water the second.
Model terrain_model(const Terrain& terrain, const Node& item);

/// Far below any ground if the item gives none.
double water_level_of(const Node& item);

}  // namespace rfsim
