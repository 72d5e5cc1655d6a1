#include "io/geo/gdal.hpp"

#include <dlfcn.h>

#include "base/module.hpp"
#include "io/geo/projection.hpp"

namespace rfsim {
namespace {

struct GdalModule {
  const Gdal* api = nullptr;
  std::string failure = "this rfsim was built or installed without it (install libgdal-dev and build again)";
};

GdalModule load_gdal_module() {
  const std::filesystem::path file = find_module("rfsim_gdal.so");
  if (file.empty()) return {};
  void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
  void* entry = library == nullptr ? nullptr : dlsym(library, "rfsim_gdal_module");
  if (entry == nullptr) return {nullptr, std::string("it cannot be loaded: ") + dlerror()};
  return {reinterpret_cast<const Gdal* (*)()>(entry)(), ""};
}

const GdalModule& gdal_module() {
  static const GdalModule module = load_gdal_module();
  return module;
}

}  // namespace

const Gdal& gdal(const Location& needed_for) {
  if (!gdal_is_available()) throw InputError(needed_for, "this needs GDAL, and " + gdal_module().failure);
  return *gdal_module().api;
}

bool gdal_is_available() {
  return gdal_module().api != nullptr;
}

void write_geotiff(const std::filesystem::path& file, GeoOrigin origin, const MapGrid& grid, const RasterBands& bands) {
  gdal({file.string()}).write_geotiff(file, LocalFrame(origin).proj_string(), grid, bands);
}

}  // namespace rfsim
