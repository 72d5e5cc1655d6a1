#include "io/sources/population.hpp"

#include <algorithm>

#include "io/sources/terrain_file.hpp"

namespace rfsim {

Node population_section(const Node& written) {
  Node section = written.is_scalar() ? Node().set("file", written) : written;
  section.allow({"file", "per", "crs", "center", "size", "cell"});
  const std::string file = section.at("file").file().string();
  section.find("file")->set_text(file);
  return section;
}

Terrain read_population(Node& section, const Box<double>& wanted, Landscape& land, Warnings& warnings) {
  const std::vector<std::string> units{"pixel", "km2", "hectare"};
  const size_t unit = section.has("per") ? section.at("per").choice(units) : 0;
  section.set("per", units[unit]);
  SampledRaster raster = read_raster(section, RasterValues::counts, {wanted}, land, warnings);
  const double area_m2 = std::array{raster.pixel_m2, 1e6, 1e4}[unit];
  // Such rasters mark the empty places with no data, or with a negative number.
  for (double& value : raster.grid.heights) value = value > 0 && std::isfinite(value) ? value / area_m2 : 0;
  if (std::ranges::max(raster.grid.heights) == 0) section.at("file").fail("nobody lives in this area of the raster");
  return raster.grid;
}

}  // namespace rfsim
