#pragma once

#include "rfsim/scene.hpp"

namespace rfsim {

/// Whether the scene's walls spread over more than one site, and all its transmitters have open sky. Going on through
/// walls would then only light streets through hollow blocks, and take longer.
bool is_town_seen_from_outside(const Scene& scene);

}  // namespace rfsim
