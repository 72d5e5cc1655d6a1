#pragma once
// What a map says of the ground, as the triangles of Scene::ground_cover.

#include "io/geo/extrude.hpp"

namespace rfsim {

/// The features must be in the scene's metres. Trees are left out unless the settings take woods.
Mesh ground_cover_of(const std::vector<Feature>& features, const ExtrusionSettings& settings, const Location& where);

/// Where all four posts of a terrain's square lie at the water's level.
Mesh water_cover_of(const Terrain& terrain, double water_level_m);

}  // namespace rfsim
