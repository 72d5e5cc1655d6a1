#pragma once

#include "sim/map/sites.hpp"

namespace rfsim {

/// The scene without absorption by gases, if that is too small to show in the map of any of these sites. Rays through
/// lossless air have faster kernels.
Scene without_faint_gas(Scene scene, const std::vector<Site>& sites);

}  // namespace rfsim
