#include <fmt/core.h>
#include <gdal_utils.h>

#include <algorithm>
#include <stdexcept>

#include "io/geo/gdal/module.hpp"

namespace rfsim {
namespace {

GdalDataset open_raster(const std::filesystem::path& file, const GdalSession& session) {
  GdalDataset raster(GDALOpenEx(file.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, nullptr, nullptr, nullptr));
  if (!raster || GDALGetRasterCount(raster.get()) == 0) session.fail({file.string()}, "cannot be read as a raster");
  if (GDALGetRasterCount(raster.get()) >= 3 &&
      GDALGetRasterColorInterpretation(GDALGetRasterBand(raster.get(), 1)) == GCI_RedBand) {
    throw InputError({file.string()}, "this is a colour picture, not a raster of heights or classes");
  }
  return raster;
}

GdalDataset warped(GDALDatasetH raster, const std::vector<std::string>& arguments) {
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (const std::string& argument : arguments) pointers.push_back(const_cast<char*>(argument.c_str()));
  pointers.push_back(nullptr);
  const GdalOwner<GDALWarpAppOptions*, GDALWarpAppOptionsFree> options(GDALWarpAppOptionsNew(pointers.data(), nullptr));
  return GdalDataset(options ? GDALWarp("", nullptr, 1, &raster, options.get(), nullptr) : nullptr);
}

/// Reads or writes a whole band whose values are kept with the southern row first.
template <class Value>
CPLErr transfer_rows_upwards(GDALRasterBandH band, GDALRWFlag direction, Value* values, int columns, int rows) {
  const auto row_bytes = GSpacing{columns} * static_cast<GSpacing>(sizeof(Value));
  return GDALRasterIOEx(band, direction, 0, 0, columns, rows, values + static_cast<size_t>(rows - 1) * columns, columns,
                        rows, sizeof(Value) == 4 ? GDT_Float32 : GDT_Float64, 0, -row_bytes, nullptr);
}

}  // namespace

RasterOutline GdalImplementation::raster_outline(const std::filesystem::path& file, const std::string& crs) const {
  const GdalSession session;
  const Location where{file.string()};
  const GdalDataset raster = open_raster(file, session);
  double affine[6];
  if (GDALGetGeoTransform(raster.get(), affine) != CE_None) {
    throw InputError(where, "the raster does not say where its pixels are, nor how large");
  }
  RasterOutline outline;
  outline.columns = GDALGetRasterXSize(raster.get());
  outline.rows = GDALGetRasterYSize(raster.get());
  if (outline.columns < 2 || outline.rows < 2) throw InputError(where, "a terrain needs at least 2 x 2 pixels");
  std::vector<Vec3d> corners;
  for (const double row : {0.5, outline.rows - 0.5}) {
    for (const double column : {0.5, outline.columns - 0.5}) {
      corners.push_back(
          {affine[0] + column * affine[1] + row * affine[2], affine[3] + column * affine[4] + row * affine[5], 0});
    }
  }
  if (const GdalCrs source = chosen_crs(crs, GDALGetSpatialRef(raster.get()), where)) {
    GeographicTransform(source.get(), where).apply(corners);
    outline.geographic = true;
  }
  std::copy(corners.begin(), corners.end(), outline.corners.begin());
  return outline;
}

std::string GdalImplementation::sample_raster(const std::filesystem::path& file, const std::string& crs,
                                              const std::string& grid_crs, RasterValues values, Terrain& grid) const {
  const GdalSession session;
  const Location where{file.string()};
  const GdalDataset raster = open_raster(file, session);
  std::vector<std::string> arguments{"-of",        "MEM",  "-ot", "Float64",
                                     "-dstnodata", "nan",  "-r",  values == RasterValues::classes ? "near" : "bilinear",
                                     "-et",        "0.001"};
  // Each post is the centre of a pixel.
  arguments.emplace_back("-te");
  for (const double edge : {grid.x0 - grid.dx / 2, grid.y0 - grid.dy / 2, grid.x0 + (grid.columns - 0.5) * grid.dx,
                            grid.y0 + (grid.rows - 0.5) * grid.dy}) {
    arguments.push_back(fmt::format("{}", edge));
  }
  arguments.insert(arguments.end(), {"-ts", std::to_string(grid.columns), std::to_string(grid.rows)});
  if (!grid_crs.empty()) {
    const GdalCrs source = chosen_crs(crs, GDALGetSpatialRef(raster.get()), where);
    OSRDemoteTo2D(source.get(), nullptr);
    char* text = nullptr;
    const char* const format[] = {"FORMAT=WKT2", nullptr};
    OSRExportToWktEx(source.get(), &text, format);
    const GdalOwner<char*, VSIFree> owned_text(text);
    arguments.insert(arguments.end(), {"-s_srs", text == nullptr ? "" : text, "-t_srs", grid_crs});
  }
  arguments.emplace_back("-novshift");
  const GdalDataset sampled = warped(raster.get(), arguments);
  grid.heights.resize(size_t{grid.columns} * grid.rows);
  if (!sampled || transfer_rows_upwards(GDALGetRasterBand(sampled.get(), 1), GF_Read, grid.heights.data(), grid.columns,
                                        grid.rows) != CE_None) {
    session.fail(where, "the raster is damaged or cut short");
  }
  GDALRasterBandH band = GDALGetRasterBand(raster.get(), 1);
  const double scale = GDALGetRasterScale(band, nullptr), offset = GDALGetRasterOffset(band, nullptr);
  for (double& height : grid.heights) height = height * scale + offset;
  return GDALGetRasterUnitType(band);
}

void GdalImplementation::write_geotiff(const std::filesystem::path& file, const std::string& grid_crs,
                                       const MapGrid& grid, const RasterBands& bands) const {
  GdalSession session;
  session.set_option("GDAL_PAM_ENABLED", "NO");  // No file beside it.
  const char* const options[] = {"COMPRESS=DEFLATE", "ZLEVEL=1",         "PREDICTOR=3", "TILED=YES",
                                 "INTERLEAVE=BAND",  "BIGTIFF=IF_SAFER", nullptr};
  GdalDataset raster(GDALCreate(GDALGetDriverByName("GTiff"), file.c_str(), grid.columns, grid.rows,
                                static_cast<int>(bands.names.size()), GDT_Float32, const_cast<char**>(options)));
  if (!raster) throw std::runtime_error(fmt::format("cannot write {}: {}", file.string(), session.failure));
  double affine[6] = {grid.corner_x, grid.cell_m, 0, grid.corner_y + grid.rows * grid.cell_m, 0, -grid.cell_m};
  GDALSetGeoTransform(raster.get(), affine);
  GDALSetSpatialRef(raster.get(), parse_crs(grid_crs, {}).get());
  if (!bands.prediction.empty()) GDALSetMetadataItem(raster.get(), "PREDICTION", bands.prediction.c_str(), nullptr);
  const auto band = [&](size_t index) { return GDALGetRasterBand(raster.get(), static_cast<int>(index) + 1); };
  for (size_t i = 0; i < bands.names.size(); ++i) {
    GDALSetDescription(band(i), bands.names[i].c_str());
    GDALSetRasterUnitType(band(i), bands.unit.c_str());
    GDALSetRasterNoDataValue(band(i), NAN);
  }
  std::vector<float> values(grid.cells());
  bool written = true;
  for (size_t i = 0; written && i < bands.names.size(); ++i) {
    bands.fill(i, values.data());
    written = transfer_rows_upwards(band(i), GF_Write, values.data(), grid.columns, grid.rows) == CE_None &&
              GDALFlushRasterCache(band(i)) == CE_None;
  }
  raster.reset();
  if (!written || !session.failure.empty())
    throw std::runtime_error(fmt::format("cannot write {}: {}", file.string(), session.failure));
}

}  // namespace rfsim
