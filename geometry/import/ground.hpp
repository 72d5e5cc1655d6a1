#pragma once
// Terrain grids from other things than a clean raster.

#include "geometry/import/model.hpp"
#include "rfsim/geometry.hpp"

namespace rfsim {

/// Gives each post whose height is NaN the mean of its neighbours that have one, from the rim of a gap inwards.
void fill_gaps(Terrain& grid);

/// A grid over the whole model that follows the top of the chosen parts. Nothing if they have no area in plan.
std::optional<Terrain> terrain_of_parts(const Model& model, const std::vector<bool>& is_ground);

/// The part that seems to be uneven ground: the lowest that lies under most of a wide model, unless that is flat.
std::optional<Part> uneven_ground_part(const Model& model);

}  // namespace rfsim
