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
  std::optional<std::string> text{};    ///< To read in place of what the file holds.
  /// Decides between an outline and its parts.
  std::function<TaggedHeights(const Feature&)> heights{};
  bool has_cover = false;  ///< Whether what is tagged as ground cover is that, and not a footprint.
};

/// How a file orders its first two coordinates. In the last two cases, only the other order may fit the area of the
/// reference system; then that is taken.
enum class AxisOrder { east_first, mostly_east_first, as_defined };

struct Sheet {
  std::string name;
  std::string csv;  ///< With each row on the line of its number.
};

struct RasterOutline {
  bool geographic = false;
  /// The centres of the corner pixels: the first, then the ends of its row and of its column, then the last.
  std::array<Vec3d, 4> corners{};
  uint32_t columns = 0, rows = 0;
  HeightUnit height_unit;
};

/// Only the heights of a terrain are blended.
enum class RasterValues { heights, surface, classes, counts };

struct RasterQuery {
  std::filesystem::path file;
  std::string crs;
  std::string grid_crs;  ///< "" for the raster's own coordinates.
  RasterValues values;
  double metres_per_unit;
};

/// Heights beyond these are marks for a gap, such as -9999, which rasters often have without saying so.
inline constexpr double kLowestGroundM = -500, kHighestGroundM = 9000;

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
  virtual void to_geographic(std::vector<Vec3d>& points, const std::string& crs, AxisOrder order,
                             const Location& where) const = 0;

  [[nodiscard]] virtual RasterOutline raster_outline(const std::filesystem::path& file,
                                                     const std::string& crs) const = 0;
  /// Sets the values of a grid, to NaN where the raster has no data.
  virtual void sample_raster(const RasterQuery& query, Terrain& grid) const = 0;
  /// At least one. Numbers are written with the given decimal mark.
  [[nodiscard]] virtual std::vector<Sheet> read_workbook(const std::filesystem::path& file,
                                                         char decimal_mark) const = 0;
  /// What walls enclose, with a little to spare, where their openings are no wider than `opening_m`. With an infinite
  /// opening, their convex hull.
  [[nodiscard]] virtual std::vector<Polygon> enclosed_areas(const std::vector<Polyline>& walls,
                                                            double opening_m) const = 0;
  /// The straightened outlines of the regions of a grid, by their labels. `labels` is laid out as the grid's heights,
  /// with 0 for none.
  [[nodiscard]] virtual std::map<int32_t, std::vector<Polygon>> outline_regions(
      const Terrain& grid, const std::vector<int32_t>& labels) const = 0;
  virtual void write_geotiff(const std::filesystem::path& file, const std::string& grid_crs, const MapGrid& grid,
                             const RasterBands& bands) const = 0;
};

/// The module, loaded now if need be. Throws InputError at `needed_for` if this installation has none.
const Gdal& gdal(const Location& needed_for);

/// Loads the module if there is one.
bool gdal_is_available();

/// Writes a map layer as a float32 GeoTIFF in the scene's own projection, so that no cell is resampled. Needs
/// gdal_is_available(). Throws std::runtime_error if the file cannot be written whole.
void write_geotiff(const std::filesystem::path& file, GeoOrigin origin, const MapGrid& grid, const RasterBands& bands);

/// The InputError for a file that does not say where on Earth it is.
[[noreturn]] inline void fail_without_crs(const Location& where, const std::string& cause) {
  throw InputError(where, cause +
                              "; add 'crs:' to its item in the scene, such as 'crs: EPSG:25832', or 'crs: local' "
                              "to take its coordinates as the scene's metres");
}

}  // namespace rfsim
