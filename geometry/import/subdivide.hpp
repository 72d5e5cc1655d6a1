#pragma once

#include "rfsim/error.hpp"
#include "rfsim/geometry.hpp"

namespace rfsim {

/// Halves edges until none is longer in plan than `longest_m`. A closed mesh stays closed, and keeps its winding.
void subdivide_in_plan(Mesh& mesh, double longest_m, const Location& where);

}  // namespace rfsim
