#pragma once
// The items of `geometry:` that need no file.

#include "geometry/import/model.hpp"
#include "io/sections/landscape.hpp"
#include "io/sources/ground_reach.hpp"

namespace rfsim {

/// `box: {min, max}`.
Model read_box(const Node& box);

/// `city: {...}`. Fills in its defaults.
Model read_city(Node& city);

/// `ground: {size, center, z}`, which by default lies under `covered` with a margin, or has `reach` if that is not
/// empty. Fills in its defaults. Sets `room` if it has no size.
Model read_ground(Node& ground, const Box<double>& covered, const Box<double>& reach, Landscape& land,
                  GroundRoom& room);

}  // namespace rfsim
