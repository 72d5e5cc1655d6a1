#pragma once

#include <gdal.h>
#include <ogr_api.h>
#include <ogr_srs_api.h>

#include <memory>
#include <optional>

#include "io/geo/gdal.hpp"

namespace rfsim {

template <class Handle, auto release>
struct GdalRelease {
  void operator()(Handle handle) const { release(handle); }
};

template <class Handle, auto release>
using GdalOwner = std::unique_ptr<std::remove_pointer_t<Handle>, GdalRelease<Handle, release>>;

using GdalDataset = GdalOwner<GDALDatasetH, GDALClose>;
using GdalCrs = GdalOwner<OGRSpatialReferenceH, OSRRelease>;
using GdalFeature = GdalOwner<OGRFeatureH, OGR_F_Destroy>;
using GdalTransformation = GdalOwner<OGRCoordinateTransformationH, OCTDestroyCoordinateTransformation>;
using GdalGeometry = GdalOwner<OGRGeometryH, OGR_G_DestroyGeometry>;

/// While it lives, GDAL's messages on this thread come here instead of to the terminal, and GDAL fetches nothing from
/// the network for a file that refers to it.
class GdalSession {
 public:
  GdalSession();
  GdalSession(const GdalSession&) = delete;
  GdalSession& operator=(const GdalSession&) = delete;
  ~GdalSession();

  /// A configuration option, for this session only.
  void set_option(const char* name, const char* value);
  /// Throws InputError if GDAL has reported a failure.
  void check(const Location& where) const;
  /// Throws InputError, with GDAL's first complaint if it had one.
  [[noreturn]] void fail(const Location& where, const std::string& cause) const;

  std::string failure;
  std::function<void(const char*)> on_debug_message;

 private:
  std::vector<std::pair<const char*, std::optional<std::string>>> former_options_;
};

/// Opens a raster whose driver reads files on this machine, as do those of all that it refers to. Many of GDAL's
/// drivers talk to servers, and any file can describe one. Throws InputError for anything else.
GdalDataset open_local_raster(const std::filesystem::path& file, const GdalSession& session);

/// A reference system by code, WKT or PROJ string, with east as its first axis.
GdalCrs parse_crs(const std::string& text, const Location& where);

/// The reference system that the user gave, else the file's own; null for kLocalCrs.
GdalCrs chosen_crs(const std::string& given, OGRSpatialReferenceH of_file, const Location& where);

/// `crs` may be null.
HeightUnit height_unit_of(OGRSpatialReferenceH crs);

/// Takes points to longitude and latitude on WGS 84.
class GeographicTransform {
 public:
  GeographicTransform(OGRSpatialReferenceH from, Location where);
  void apply(std::vector<Vec3d>& points) const;
  /// Whether a point lies about where the reference system is meant for.
  [[nodiscard]] bool covers(Vec3d point) const;

 private:
  GdalTransformation transformation_;
  bool from_degrees_, from_earth_centre_;
  Box<double> area_{{-360, -90, 0}, {360, 90, 0}};
  double metres_per_unit_;
  Location where_;
};

class GdalImplementation final : public Gdal {
 public:
  GdalImplementation();

  [[nodiscard]] FeatureSet read_features(const FeatureQuery& query) const override;
  void to_geographic(std::vector<Vec3d>& points, const std::string& crs, AxisOrder order,
                     const Location& where) const override;
  [[nodiscard]] RasterOutline raster_outline(const std::filesystem::path& file, const std::string& crs) const override;
  void sample_raster(const RasterQuery& query, Terrain& grid) const override;
  [[nodiscard]] std::vector<Sheet> read_workbook(const std::filesystem::path& file, char decimal_mark) const override;
  [[nodiscard]] std::vector<Polygon> enclosed_areas(const std::vector<Polyline>& walls,
                                                    double opening_m) const override;
  [[nodiscard]] std::map<int32_t, std::vector<Polygon>> outline_regions(
      const Terrain& grid, const std::vector<int32_t>& labels) const override;
  void write_geotiff(const std::filesystem::path& file, const std::string& grid_crs, const MapGrid& grid,
                     const RasterBands& bands) const override;
};

}  // namespace rfsim
