#pragma once

#include "io/scene/override.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// What a program, such as a calibration, has changed in a scene since `source` was read, as overrides that touch
/// little else. Throws InputError if it replaced the geometry, which no override can say.
std::vector<Override> changes_in_code(const Scene& scene, const SceneSource& source);

}  // namespace rfsim
