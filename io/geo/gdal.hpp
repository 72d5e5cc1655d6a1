#pragma once
// What rfsim asks of GDAL. Loading GDAL takes longer than many runs do, so it sits in a module that is loaded on
// first use. A `crs` is what the user wrote: "" for the file's own, kLocalCrs for none.

#include <array>
#include <filesystem>
#include <functional>

#include "io/geo/features.hpp"
#include "rfsim/error.hpp"
#include "rfsim/geometry.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

inline constexpr char kLocalCrs[] = "local";

struct FeatureQuery {
  std::filesystem::path file;
  std::string crs;
  std::vector<std::string> layers;      ///< Patterns; none takes every layer.
  std::vector<std::string> extra_tags;  ///< To read from OSM data, besides the usual ones.
};

struct RasterOutline {
  bool geographic = false;
  /// The centres of the corner pixels: the first, then the ends of its row and of its column, then the last.
  std::array<Vec3d, 4> corners{};
  uint32_t columns = 0, rows = 0;
};

enum class RasterValues { heights, classes };

/// The bands of a GeoTIFF.
struct RasterBands {
  std::vector<std::string> names;
  std::string unit;
  /// Fills in one band: [y, x], row 0 at the lowest y, NaN for no data.
  std::function<void(size_t band, float* values)> fill;
  std::string prediction{};  ///< The file's PREDICTION metadata, if any.
};

class Gdal {
 public:
  virtual ~Gdal() = default;

  /// Where a building is also drawn in parts, its outline keeps only what they leave uncovered.
  [[nodiscard]] virtual FeatureSet read_features(const FeatureQuery& query) const = 0;
  /// Turns x and y into longitude and latitude on WGS 84, and z into metres.
  virtual void to_geographic(std::vector<Vec3d>& points, const std::string& crs, const Location& where) const = 0;

  [[nodiscard]] virtual RasterOutline raster_outline(const std::filesystem::path& file,
                                                     const std::string& crs) const = 0;
  /// Sets the heights of a grid, to NaN where the raster has no data. `grid_crs` is "" for the raster's own
  /// coordinates. Returns the unit that the raster states, if any. Classes are not blended.
  virtual std::string sample_raster(const std::filesystem::path& file, const std::string& crs,
                                    const std::string& grid_crs, RasterValues values, Terrain& grid) const = 0;
  virtual void write_geotiff(const std::filesystem::path& file, const std::string& grid_crs, const MapGrid& grid,
                             const RasterBands& bands) const = 0;
};

/// The module, loaded now if need be. Throws InputError at `needed_for` if this installation has none.
const Gdal& gdal(const Location& needed_for);

/// Loads the module if there is one.
bool gdal_is_available();

/// The InputError for a file that does not say where on Earth it is.
[[noreturn]] inline void fail_without_crs(const Location& where, const std::string& cause) {
  throw InputError(where, cause +
                              "; add 'crs:' to its item in the scene, such as 'crs: EPSG:25832', or 'crs: local' "
                              "to take its coordinates as the scene's metres");
}

}  // namespace rfsim
