#pragma once

#include "io/geo/features.hpp"
#include "rfsim/error.hpp"
#include "rfsim/geometry.hpp"

namespace rfsim {

/// Positive if the ring runs anticlockwise.
double twice_plan_area(const Polyline& ring);

struct PrismParts {
  uint32_t wall, roof;
  bool floor;
};

/// Between two vertices and the next after each, which lies above it.
void add_upright_quad(Mesh& mesh, uint32_t from, uint32_t to, uint32_t part);

/// All faces are wound outwards.
void add_prism(Mesh& mesh, Polygon polygon, double bottom, double top, PrismParts parts, const Location& where);

/// A prism under the roof that the feature's tags describe, which rises from `eaves` to `top`. False, and nothing is
/// added, if that roof is flat or does not suit the outline.
bool add_roofed_prism(Mesh& mesh, const Feature& feature, const Polygon& polygon, double bottom, double eaves,
                      double top, PrismParts parts, const Location& where);

}  // namespace rfsim
