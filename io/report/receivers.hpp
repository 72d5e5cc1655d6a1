#pragma once

#include "io/report/packing.hpp"
#include "rfsim/job.hpp"

namespace rfsim {

/// Relative to the middle of the plan, to the centimetre.
std::array<double, 3> report_position(Vec3d position, const PlotArea& area);

/// Receivers with their strongest paths, as compressed JSON. Of too many, an even sample.
PackedShapes pack_receivers(const Outcome& outcome, const PlotArea& area);

}  // namespace rfsim
