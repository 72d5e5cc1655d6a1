#pragma once

#include <vector>

#include "sim/kernel/knife_edges.hpp"

namespace rfsim::test {

/// What knife_edge_field approximates, in dB: the Fresnel-Kirchhoff integral over the open part of every edge's plane,
/// by quadrature along the contours on which it converges (Vogler, Radio Science 17(6), 1982). A `fineness` above 1
/// takes more nodes, and reaches higher.
double edge_integral_db(const std::vector<KnifeEdge<double>>& edges, double length_m, double fineness = 1);

}  // namespace rfsim::test
