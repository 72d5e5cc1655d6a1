#include <cpl_string.h>
#include <fmt/core.h>
#include <gdal_utils.h>

#include <algorithm>
#include <stdexcept>

#include "base/text.hpp"
#include "io/geo/gdal/module.hpp"

namespace rfsim {
namespace {

GdalDataset open_raster(const std::filesystem::path& file, const GdalSession& session) {
  GdalDataset raster = open_local_raster(file, session);
  if (GDALGetRasterCount(raster.get()) == 0) session.fail({file.string()}, "cannot be read as a raster");
  if (GDALGetRasterCount(raster.get()) >= 3 &&
      GDALGetRasterColorInterpretation(GDALGetRasterBand(raster.get(), 1)) == GCI_RedBand) {
    throw InputError({file.string()}, "this is a colour picture, not a raster of heights or classes");
  }
  return raster;
}

GdalDataset warped(GDALDatasetH raster, const std::vector<std::string>& arguments) {
  CPLStringList list;
  for (const std::string& argument : arguments) list.AddString(argument.c_str());
  const GdalOwner<GDALWarpAppOptions*, GDALWarpAppOptionsFree> options(GDALWarpAppOptionsNew(list.List(), nullptr));
  return GdalDataset(options ? GDALWarp("", nullptr, 1, &raster, options.get(), nullptr) : nullptr);
}

/// Reads or writes a whole band whose values are kept with the southern row first.
template <class Value>
CPLErr transfer_rows_upwards(GDALRasterBandH band, GDALRWFlag direction, Value* values, int columns, int rows) {
  const auto row_bytes = GSpacing{columns} * static_cast<GSpacing>(sizeof(Value));
  return GDALRasterIOEx(band, direction, 0, 0, columns, rows, values + static_cast<size_t>(rows - 1) * columns, columns,
                        rows, sizeof(Value) == 4 ? GDT_Float32 : GDT_Float64, 0, -row_bytes, nullptr);
}

/// Pixels of a raster, as GDAL counts them.
struct Window {
  int column, row, columns, rows;
};

/// Those round a grid. `to_raster` is null if the grid is in the raster's own coordinates.
Window window_under(GDALDatasetH raster, double* affine, const Terrain& grid, OGRCoordinateTransformationH to_raster) {
  constexpr int kSteps = 16;
  const double columns = GDALGetRasterXSize(raster), rows = GDALGetRasterYSize(raster);
  double inverse[6];
  if (GDALInvGeoTransform(affine, inverse) == 0) return {};
  // A raster in degrees may count its longitudes from 0 to 360.
  const bool is_past_date_line =
      to_raster != nullptr && std::abs(affine[1]) < 1 && affine[0] + columns * affine[1] > 181 && affine[0] < 360;
  Box<double> pixels;
  for (int i = 0; i <= kSteps; ++i) {
    for (int j = 0; j <= kSteps; ++j) {
      double x = grid.x0 + grid.dx * ((grid.columns + 3.0) * i / kSteps - 2),
             y = grid.y0 + grid.dy * ((grid.rows + 3.0) * j / kSteps - 2);
      if (to_raster != nullptr && OCTTransform(to_raster, 1, &x, &y, nullptr) == 0) continue;
      if (is_past_date_line && x < affine[0] - 1) x += 360;
      pixels.add({inverse[0] + x * inverse[1] + y * inverse[2], inverse[3] + x * inverse[4] + y * inverse[5], 0});
    }
  }
  const auto within = [](double place, double most) { return static_cast<int>(std::clamp(place, 0.0, most)); };
  const int column = within(pixels.min.x - 2, columns), row = within(pixels.min.y - 2, rows);
  return {column, row, within(pixels.max.x + 3, columns) - column, within(pixels.max.y + 3, rows) - row};
}

/// A copy of a window in metres, with NaN for every kind of gap, so that none is blended into its neighbours.
GdalDataset clean_copy(GDALDatasetH raster, const double* affine, Window window, const RasterQuery& query) {
  constexpr double kMostPixels = 40e6;
  const double thinning = std::max(1.0, std::sqrt(1.0 * window.columns * window.rows / kMostPixels));
  const int columns = std::max(1, static_cast<int>(window.columns / thinning)),
            rows = std::max(1, static_cast<int>(window.rows / thinning));
  std::vector<double> values(static_cast<size_t>(columns) * rows);
  std::vector<uint8_t> has_data(values.size());
  GDALRasterBandH band = GDALGetRasterBand(raster, 1);
  const auto read = [&](GDALRasterBandH from, void* to, GDALDataType type) {
    return GDALRasterIO(from, GF_Read, window.column, window.row, window.columns, window.rows, to, columns, rows, type,
                        0, 0) == CE_None;
  };
  if (!read(band, values.data(), GDT_Float64) || !read(GDALGetMaskBand(band), has_data.data(), GDT_Byte))
    return nullptr;
  const double scale = GDALGetRasterScale(band, nullptr), offset = GDALGetRasterOffset(band, nullptr);
  const bool holds_heights = query.values == RasterValues::heights || query.values == RasterValues::surface;
  for (size_t i = 0; i < values.size(); ++i) {
    const double stored = values[i], value = (stored * scale + offset) * query.metres_per_unit;
    const bool is_mark = value < kLowestGroundM || value > kHighestGroundM || stored == -9999 || stored == -999 ||
                         stored == -99 || stored == -32768 || stored == -32767 || stored == 65535;
    values[i] = has_data[i] == 0 || (is_mark && holds_heights) ? NAN : value;
  }
  GdalDataset copy(GDALCreate(GDALGetDriverByName("MEM"), "", columns, rows, 1, GDT_Float64, nullptr));
  if (!copy) return nullptr;
  const double across = 1.0 * window.columns / columns, down = 1.0 * window.rows / rows;
  double moved[6] = {
      affine[0] + window.column * affine[1] + window.row * affine[2], affine[1] * across, affine[2] * down,
      affine[3] + window.column * affine[4] + window.row * affine[5], affine[4] * across, affine[5] * down};
  GDALSetGeoTransform(copy.get(), moved);
  GDALRasterBandH own = GDALGetRasterBand(copy.get(), 1);
  GDALSetRasterNoDataValue(own, NAN);
  if (GDALRasterIO(own, GF_Write, 0, 0, columns, rows, values.data(), columns, rows, GDT_Float64, 0, 0) != CE_None)
    return nullptr;
  return copy;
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
    outline.height_unit = height_unit_of(source.get());
  }
  const std::string unit = lower_case(GDALGetRasterUnitType(GDALGetRasterBand(raster.get(), 1)));
  for (const auto& [pattern, metres] : {std::pair{"m", 1.0},
                                        {"met*", 1},
                                        {"ft*", 0.3048},
                                        {"*foot*", 0.3048},
                                        {"*feet*", 0.3048},
                                        {"cm", 0.01},
                                        {"centim*", 0.01},
                                        {"dm", 0.1},
                                        {"decim*", 0.1},
                                        {"mm", 1e-3},
                                        {"millim*", 1e-3}}) {
    if (matches_pattern(unit, pattern)) outline.height_unit = {metres, true};
  }
  std::copy(corners.begin(), corners.end(), outline.corners.begin());
  return outline;
}

void GdalImplementation::sample_raster(const RasterQuery& query, Terrain& grid) const {
  const GdalSession session;
  const Location where{query.file.string()};
  const GdalDataset raster = open_raster(query.file, session);
  std::vector<std::string> arguments{
      "-of",        "MEM",  "-ot", "Float64",
      "-dstnodata", "nan",  "-r",  query.values == RasterValues::heights ? "bilinear" : "near",
      "-et",        "0.001"};
  // Each post is the centre of a pixel.
  arguments.emplace_back("-te");
  for (const double edge : {grid.x0 - grid.dx / 2, grid.y0 - grid.dy / 2, grid.x0 + (grid.columns - 0.5) * grid.dx,
                            grid.y0 + (grid.rows - 0.5) * grid.dy}) {
    arguments.push_back(fmt::format("{}", edge));
  }
  arguments.insert(arguments.end(), {"-ts", std::to_string(grid.columns), std::to_string(grid.rows)});
  GdalTransformation to_raster;
  if (!query.grid_crs.empty()) {
    const GdalCrs source = chosen_crs(query.crs, GDALGetSpatialRef(raster.get()), where);
    OSRDemoteTo2D(source.get(), nullptr);
    char* text = nullptr;
    const char* const format[] = {"FORMAT=WKT2", nullptr};
    OSRExportToWktEx(source.get(), &text, format);
    const GdalOwner<char*, VSIFree> owned_text(text);
    arguments.insert(arguments.end(), {"-s_srs", text == nullptr ? "" : text, "-t_srs", query.grid_crs});
    to_raster.reset(OCTNewCoordinateTransformation(parse_crs(query.grid_crs, where).get(), source.get()));
  }
  arguments.emplace_back("-novshift");
  grid.heights.assign(size_t{grid.columns} * grid.rows, NAN);
  double affine[6];
  GDALGetGeoTransform(raster.get(), affine);
  const Window window = window_under(raster.get(), affine, grid, to_raster.get());
  if (window.columns <= 0 || window.rows <= 0) return;
  const GdalDataset clean = clean_copy(raster.get(), affine, window, query);
  const GdalDataset sampled = clean ? warped(clean.get(), arguments) : nullptr;
  if (!sampled || transfer_rows_upwards(GDALGetRasterBand(sampled.get(), 1), GF_Read, grid.heights.data(), grid.columns,
                                        grid.rows) != CE_None) {
    session.fail(where, "the raster is damaged or cut short");
  }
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
