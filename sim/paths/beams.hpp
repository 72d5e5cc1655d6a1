#pragma once

#include "rfsim/paths.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// Gives each link of a transmitter with beams the one that brings it the most power.
void choose_beams(const Scene& scene, PathResults& paths);

}  // namespace rfsim
