#include <cpl_minixml.h>
#include <cpl_string.h>
#include <cpl_vsi.h>

#include <set>

#include "base/limits.hpp"
#include "base/text.hpp"
#include "io/geo/gdal/module.hpp"

namespace rfsim {
namespace {

constexpr const char* kLocalDrivers[] = {"GTiff",       "VRT",     "AAIGrid", "GRASSASCIIGrid",
                                         "XYZ",         "SRTMHGT", "DTED",    "USGSDEM",
                                         "EHdr",        "ENVI",    "HFA",     "AIG",
                                         "GSAG",        "GSBG",    "GS7BG",   "SAGA",
                                         "RST",         "BT",      "HF2",     "Terragen",
                                         "NWT_GRD",     "NWT_GRC", "ZMap",    "RRASTER",
                                         "PCRaster",    "SIGDEM",  "GPKG",    "netCDF",
                                         "GMT",         "BAG",     "PNG",     "JPEG",
                                         "JP2OpenJPEG", "GIF",     "BMP",     "PNM",
                                         nullptr};

class LocalRasters {
 public:
  LocalRasters(const std::filesystem::path& file, const GdalSession& session)
      : where_{file.string()}, session_(session) {}

  GdalDataset open(const std::string& name, size_t depth) {
    if (depth > limits::kXmlIncludeDepth) throw InputError(where_, "its sources refer to others too deeply");
    std::string_view path = name;
    for (const std::string_view archive : {"/vsizip/", "/vsigzip/", "/vsitar/"}) {
      if (path.starts_with(archive)) path.remove_prefix(archive.size());
    }
    // GDAL takes `/vsicurl/...`, `http://...`, `PG:...` and inline XML in place of a file's name.
    const bool is_plain_name = path.starts_with('/') && !path.starts_with("/vsi") &&
                               path.find_first_of("<{") == std::string_view::npos &&
                               path.find("://") == std::string_view::npos;
    if (!is_plain_name) refuse(name);
    VSIStatBufL status;
    if (VSIStatL(name.c_str(), &status) != 0) throw InputError(where_, "its source " + in_quotes(name) + " is missing");
    if (GDALIdentifyDriverEx(name.c_str(), GDAL_OF_RASTER, kMosaicDriver, nullptr) != nullptr)
      check_mosaic(name, depth);
    // GDAL opens a mosaic's source with whichever driver claims it first.
    if (depth > 0 && GDALIdentifyDriverEx(name.c_str(), GDAL_OF_RASTER, kServerDrivers, nullptr) != nullptr)
      refuse(name);
    for (const char* sidecar : {".ovr", ".OVR", ".msk", ".MSK"}) {
      if (VSIStatL((name + sidecar).c_str(), &status) == 0) check(name + sidecar, depth + 1);
    }
    GdalDataset raster(
        GDALOpenEx(name.c_str(), GDAL_OF_RASTER | GDAL_OF_VERBOSE_ERROR, kLocalDrivers, nullptr, nullptr));
    if (!raster) {
      session_.fail(
          where_,
          (depth == 0 ? "" : "its source " + in_quotes(name) + " ") +
              "cannot be read as a raster; rfsim reads local files such as GeoTIFF, ASCII grids, XYZ, SRTM .hgt, "
              "DTED, USGS DEM, BIL, Erdas .img, netCDF, GeoPackage, and VRT mosaics of those");
    }
    if (const char* overview = GDALGetMetadataItem(raster.get(), "OVERVIEW_FILE", "OVERVIEWS")) refuse(overview);
    return raster;
  }

 private:
  static constexpr const char* kMosaicDriver[] = {"VRT", nullptr};
  static constexpr const char* kServerDrivers[] = {"WMS",    "WMTS", "WCS", "STACIT", "STACTA",
                                                   "OGCAPI", "GTI",  "MRF", nullptr};

  [[noreturn]] void refuse(const std::string& source) const {
    throw InputError(where_, "it refers to " + in_quotes(source) + ", and rfsim reads local files only");
  }

  void check(const std::string& name, size_t depth) {
    if (checked_.insert(name).second) open(name, depth);
  }

  void check_mosaic(const std::string& name, size_t depth) {
    const GdalOwner<CPLXMLNode*, CPLDestroyXMLNode> root(CPLParseXMLFile(name.c_str()));
    if (!root) session_.fail(where_, "cannot be read as a raster");
    std::vector<const CPLXMLNode*> pending{root.get()};
    while (!pending.empty()) {
      const CPLXMLNode* node = pending.back();
      pending.pop_back();
      for (const CPLXMLNode* next : {node->psNext, node->psChild}) {
        if (next != nullptr) pending.push_back(next);
      }
      if (node->eType == CXT_Text || node->eType == CXT_Comment) continue;
      const std::string element = lower_case(node->pszValue), value = CPLGetXMLValue(node, "", "");
      // These name further data sets in ways of their own.
      for (const char* unchecked :
           {"rpctransformer", "geoloctransformer", "verticalshiftgrids", "processingsteps", "openoptions", "array"}) {
        if (element == unchecked) refuse(node->pszValue);
      }
      if (element != "sourcefilename" && element != "sourcedataset") continue;
      if (value.find(':') < value.find('/')) refuse(value);
      const bool is_relative = CPLTestBool(CPLGetXMLValue(node, "relativeToVRT", "0"));
      std::error_code unlinked;
      const std::filesystem::path real = std::filesystem::weakly_canonical(name, unlinked);
      const std::string source =
          is_relative ? (real.parent_path() / value).string() : std::filesystem::absolute(value, unlinked).string();
      check(source, depth + 1);
    }
  }

  Location where_;
  const GdalSession& session_;
  std::set<std::string> checked_;
};

}  // namespace

GdalDataset open_local_raster(const std::filesystem::path& file, const GdalSession& session) {
  return LocalRasters(file, session).open(std::filesystem::absolute(file).string(), 0);
}

}  // namespace rfsim
