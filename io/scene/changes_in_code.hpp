#pragma once

#include "io/scene/override.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// What a program, such as a calibration, has changed in a scene since it was as `read`, as overrides that touch
/// little else. Throws InputError if it replaced the geometry, which no override can say.
std::vector<Override> changes_in_code(const Scene& read, const Scene& scene);

}  // namespace rfsim
