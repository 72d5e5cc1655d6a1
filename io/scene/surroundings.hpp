#pragma once

#include "rfsim/scene.hpp"

namespace rfsim {

/// Whether the scene's walls spread over more than one site, and all its transmitters have open sky. Going on through
/// walls would then only light streets through hollow blocks, and take longer.
bool is_town_seen_from_outside(const Scene& scene);

/// In plan, all that the devices, the measurements and the map's cells take up.
Box<double> area_in_use(const Scene& scene);

/// A few of the places where the scene asks for a level.
std::vector<Vec3d> sample_of_targets(const Scene& scene);

/// Whether the scene is one site without facades, and its transmitters and most of its map and receivers lie under a
/// roof.
bool is_indoor_job(const Scene& scene);

}  // namespace rfsim
