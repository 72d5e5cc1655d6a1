#pragma once

#include "io/geo/gdal.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// Writes a map layer as a float32 GeoTIFF in the scene's own projection, so that no cell is resampled. Needs
/// gdal_is_available(). Throws std::runtime_error if the file cannot be written whole.
void write_geotiff(const std::filesystem::path& file, GeoOrigin origin, const MapGrid& grid, const RasterBands& bands);

}  // namespace rfsim
