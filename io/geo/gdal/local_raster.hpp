#pragma once

#include "io/geo/gdal/module.hpp"

namespace rfsim {

/// Opens a raster whose driver reads files on this machine, as do those of all that it refers to. Many of GDAL's
/// drivers talk to servers, and any file can describe one. Throws InputError for anything else.
GdalDataset open_local_raster(const std::filesystem::path& file, const GdalSession& session);

}  // namespace rfsim
