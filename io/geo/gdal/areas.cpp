// Areas from lines and from grids.
#include <gdal_alg.h>

#include <stdexcept>

#include "io/geo/gdal/shapes.hpp"

namespace rfsim {
namespace {

GdalGeometry grown(const GdalGeometry& shape, double by_m) {
  return GdalGeometry(shape ? OGR_G_Buffer(shape.get(), by_m, 4) : nullptr);
}

std::vector<Polygon> straightened(OGRGeometryH shape, double within_m) {
  if (shape == nullptr) return {};
  return polygons_of(areas_of(GdalGeometry(OGR_G_SimplifyPreserveTopology(shape, within_m)).get()).get());
}

}  // namespace

std::vector<Polygon> GdalImplementation::enclosed_areas(const std::vector<Polyline>& walls, double opening_m) const {
  const GdalSession quiet;
  const GdalGeometry lines(OGR_G_CreateGeometry(wkbMultiLineString));
  for (const Polyline& wall : walls) {
    OGRGeometryH line = OGR_G_CreateGeometry(wkbLineString);
    for (const Vec3d& corner : wall) OGR_G_AddPoint_2D(line, corner.x, corner.y);
    OGR_G_AddGeometryDirectly(lines.get(), line);
  }
  if (std::isinf(opening_m)) return polygons_of(areas_of(GdalGeometry(OGR_G_ConvexHull(lines.get())).get()).get());
  const GdalGeometry thick = areas_of(grown(lines, opening_m / 2).get());
  if (!thick) return {};
  for (int i = 0; i < OGR_G_GetGeometryCount(thick.get()); ++i) {
    OGRGeometryH polygon = OGR_G_GetGeometryRef(thick.get(), i);
    while (OGR_G_GetGeometryCount(polygon) > 1) OGR_G_RemoveGeometry(polygon, 1, TRUE);
  }
  // Shrinking past the walls removes those that stand free. Growing back rounds the corners, so it goes further.
  constexpr double kInsideM = 0.2, kBackM = 0.45;
  const GdalGeometry filled(OGR_G_UnionCascaded(thick.get()));
  return straightened(grown(grown(filled, -opening_m / 2 - kInsideM), kBackM).get(), 0.05);
}

std::map<int32_t, std::vector<Polygon>> GdalImplementation::outline_regions(const Terrain& grid,
                                                                            const std::vector<int32_t>& labels) const {
  const GdalSession session;
  const auto columns = static_cast<int>(grid.columns), rows = static_cast<int>(grid.rows);
  const GdalDataset raster(GDALCreate(GDALGetDriverByName("MEM"), "", columns, rows, 1, GDT_Int32, nullptr));
  const GdalDataset shapes(GDALCreate(GDALGetDriverByName("Memory"), "", 0, 0, 0, GDT_Unknown, nullptr));
  if (!raster || !shapes) throw std::bad_alloc();
  double affine[6] = {grid.x0 - grid.dx / 2, grid.dx, 0, grid.y0 - grid.dy / 2, 0, grid.dy};
  GDALSetGeoTransform(raster.get(), affine);
  GDALRasterBandH band = GDALGetRasterBand(raster.get(), 1);
  GDALSetRasterNoDataValue(band, 0);
  OGRLayerH layer = GDALDatasetCreateLayer(shapes.get(), "regions", nullptr, wkbPolygon, nullptr);
  OGR_L_CreateField(layer, GdalOwner<OGRFieldDefnH, OGR_Fld_Destroy>(OGR_Fld_Create("label", OFTInteger)).get(), TRUE);
  if (GDALRasterIO(band, GF_Write, 0, 0, columns, rows, const_cast<int32_t*>(labels.data()), columns, rows, GDT_Int32,
                   0, 0) != CE_None ||
      GDALPolygonize(band, GDALGetMaskBand(band), layer, 0, nullptr, nullptr, nullptr) != CE_None) {
    throw std::runtime_error("cannot outline the regions of a raster: " + session.failure);
  }
  std::map<int32_t, std::vector<Polygon>> outlines;
  while (const GdalFeature region{OGR_L_GetNextFeature(layer)}) {
    // The steps of a slanted wall are as deep as a pixel's diagonal at most.
    for (Polygon& polygon : straightened(OGR_F_GetGeometryRef(region.get()), std::hypot(grid.dx, grid.dy)))
      outlines[OGR_F_GetFieldAsInteger(region.get(), 0)].push_back(std::move(polygon));
  }
  return outlines;
}

}  // namespace rfsim
