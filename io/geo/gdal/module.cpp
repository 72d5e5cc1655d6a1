#include "io/geo/gdal/module.hpp"

#include <cpl_conv.h>
#include <cpl_http.h>
#include <fmt/core.h>
#include <ogr_spatialref.h>

#include "base/encoding.hpp"
#include "base/module.hpp"
#include "base/number.hpp"
#include "base/text.hpp"

namespace rfsim {
namespace {

void take_gdal_message(CPLErr level, CPLErrorNum /*number*/, const char* message) {
  auto& session = *static_cast<GdalSession*>(CPLGetErrorHandlerUserData());
  if (level >= CE_Failure && session.failure.empty()) session.failure = as_utf8(trimmed(message));
  if (level == CE_Debug && session.on_debug_message) session.on_debug_message(message);
}

CPLHTTPResult* refuse_fetch(const char* /*url*/, CSLConstList /*options*/, GDALProgressFunc /*progress*/,
                            void* /*progress_data*/, CPLHTTPFetchWriteFunc /*write*/, void* /*write_data*/,
                            void* /*data*/) {
  auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
  result->nStatus = 1;
  result->pszErrBuf = CPLStrdup("rfsim reads local files only");
  return result;
}

}  // namespace

GdalSession::GdalSession() {
  CPLPushErrorHandlerEx(take_gdal_message, this);
  CPLHTTPPushFetchCallback(refuse_fetch, nullptr);
  set_option("CPL_VSIL_CURL_ALLOWED_FILENAME", "none");
}

GdalSession::~GdalSession() {
  for (const auto& [name, value] : former_options_)
    CPLSetThreadLocalConfigOption(name, value ? value->c_str() : nullptr);
  CPLHTTPPopFetchCallback();
  CPLPopErrorHandler();
}

void GdalSession::set_option(const char* name, const char* value) {
  const char* former = CPLGetThreadLocalConfigOption(name, nullptr);
  former_options_.emplace_back(name, former == nullptr ? std::nullopt : std::optional<std::string>(former));
  CPLSetThreadLocalConfigOption(name, value);
}

void GdalSession::check(const Location& where) const {
  if (!failure.empty()) fail(where, "the file is damaged or cut short");
}

void GdalSession::fail(const Location& where, const std::string& cause) const {
  throw InputError(where, failure.empty() ? cause : fmt::format("{} (GDAL: {})", cause, failure));
}

GdalCrs parse_crs(const std::string& text, const Location& where) {
  GdalCrs crs(OSRNewSpatialReference(nullptr));
  const std::string definition = parse_integer(text) ? "EPSG:" + text : text;
  if (OGRSpatialReference::FromHandle(crs.get())->SetFromUserInput(
          definition.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) != OGRERR_NONE) {
    throw InputError(where, fmt::format("unknown reference system {}; 'crs:' takes a code such as EPSG:25832, WKT, "
                                        "a PROJ string, or local",
                                        in_quotes(text)));
  }
  OSRSetAxisMappingStrategy(crs.get(), OAMS_TRADITIONAL_GIS_ORDER);
  return crs;
}

GdalCrs chosen_crs(const std::string& given, OGRSpatialReferenceH of_file, const Location& where) {
  if (given == kLocalCrs) return nullptr;
  if (!given.empty()) return parse_crs(given, where);
  // A GeoPackage cannot leave its reference system out, and has placeholders for that.
  if (of_file == nullptr || OSRIsLocal(of_file) != 0 || OSRGetName(of_file) == nullptr ||
      lower_case(OSRGetName(of_file)).starts_with("undefined")) {
    fail_without_crs(where, "the file has no reference system");
  }
  return GdalCrs(OSRClone(of_file));
}

HeightUnit height_unit_of(OGRSpatialReferenceH crs) {
  if (crs == nullptr) return {};
  if (OSRIsCompound(crs) != 0) return {OSRGetTargetLinearUnits(crs, "VERT_CS", nullptr), true};
  return {OSRIsGeographic(crs) != 0 ? 1 : OSRGetLinearUnits(crs, nullptr), false};
}

GeographicTransform::GeographicTransform(OGRSpatialReferenceH from, Location where)
    : from_degrees_(OSRIsGeographic(from) != 0),
      from_earth_centre_(OSRIsGeocentric(from) != 0),
      metres_per_unit_(from_earth_centre_ ? 1 : height_unit_of(from).metres),
      where_(std::move(where)) {
  const GdalCrs plan(OSRClone(from));
  if (!from_earth_centre_) OSRDemoteTo2D(plan.get(), nullptr);  // Heights stay in the file's own datum.
  transformation_.reset(OCTNewCoordinateTransformation(
      plan.get(), parse_crs(from_earth_centre_ ? "EPSG:4979" : "EPSG:4326", where_).get()));
  if (!transformation_) fail_without_crs(where_, "its reference system cannot be tied to latitude and longitude");
  Box<double> area{{}, {}};
  if (OSRGetAreaOfUse(plan.get(), &area.min.x, &area.min.y, &area.max.x, &area.max.y, nullptr) != 0 &&
      area.min.x < area.max.x)
    area_ = area;
}

bool GeographicTransform::covers(Vec3d point) const {
  constexpr double kMarginDeg = 1;
  return OCTTransform(transformation_.get(), 1, &point.x, &point.y, nullptr) != 0 && std::abs(point.y) <= 90 &&
         point.x > area_.min.x - kMarginDeg && point.x < area_.max.x + kMarginDeg &&
         point.y > area_.min.y - kMarginDeg && point.y < area_.max.y + kMarginDeg;
}

void GeographicTransform::apply(std::vector<Vec3d>& points) const {
  for (Vec3d& point : points) {
    const Vec3d given = point;
    const bool converted =
        OCTTransform(transformation_.get(), 1, &point.x, &point.y, from_earth_centre_ ? &point.z : nullptr) != 0;
    point.z *= metres_per_unit_;
    if (converted && std::abs(point.x) <= 360 && std::abs(point.y) <= 90) continue;
    const std::string place = fmt::format("the point ({}, {})", given.x, given.y);
    if (from_degrees_ && std::abs(given.x) <= 90 && std::abs(given.y) <= 180) {
      throw InputError(where_, place + " is not on Earth; latitude and longitude look swapped: longitude comes first");
    }
    fail_without_crs(where_, place + (from_degrees_ ? " is not in degrees" : " lies outside its reference system"));
  }
}

GdalImplementation::GdalImplementation() {
  const GdalSession quiet;
  // A wheel carries the data of its own GDAL and PROJ.
  if (const std::filesystem::path data = find_module("proj_data"); !data.empty()) {
    const char* const folders[] = {data.c_str(), nullptr};
    OSRSetPROJSearchPaths(folders);
    CPLSetConfigOption("GDAL_DATA", (data.parent_path() / "gdal_data").c_str());
  }
  OSRSetPROJEnableNetwork(FALSE);
  GDALAllRegister();
}

void GdalImplementation::to_geographic(std::vector<Vec3d>& points, const std::string& crs, AxisOrder order,
                                       const Location& where) const {
  const GdalSession quiet;
  const GdalCrs source = parse_crs(crs, where), plan(OSRClone(source.get()));
  const GeographicTransform transform(source.get(), where);
  OSRDemoteTo2D(plan.get(), nullptr);
  const bool is_defined_north_first =
      OSREPSGTreatsAsLatLong(plan.get()) != 0 || OSREPSGTreatsAsNorthingEasting(plan.get()) != 0;
  if (order != AxisOrder::east_first && is_defined_north_first && !points.empty()) {
    const bool fits = transform.covers(points[0]), fits_swapped = transform.covers({points[0].y, points[0].x, 0});
    if (fits == fits_swapped ? order == AxisOrder::as_defined : fits_swapped) {
      for (Vec3d& point : points) std::swap(point.x, point.y);
    }
  }
  transform.apply(points);
}

}  // namespace rfsim

extern "C" const rfsim::Gdal* rfsim_gdal_module() {
  static const rfsim::GdalImplementation module;
  return &module;
}
