#pragma once
// Exact fields, by methods that the solvers do not use. Each is over that of free space along the straight line.

#include <complex>
#include <vector>

#include "rfsim/kernel/vec.hpp"

namespace rfsim::test {

using Phasor = std::complex<double>;

/// Kirchhoff's field through the part of a plane beyond `x`, where a way through x lags by the phase x^2 / 2.
Phasor open_beyond(double x);

/// The same through two planes in turn, whose two ways have this correlation.
Phasor open_beyond_both(double x, double y, double correlation);

/// Round a perfectly conducting wedge whose open side spans n pi, between points in one plane across its edge. Each is
/// given by its radius times the wavenumber, and its angle from a face.
double wedge_field(double n, double source_rad, double source_angle, double radius_rad, double angle, bool soft);

/// Round an endless conducting cylinder, with the ends in one plane across it, as above: what it scatters, and all.
struct CylinderFields {
  double scattered, total;
};
CylinderFields cylinder_fields(double size_rad, double source_rad, double radius_rad, double angle, bool soft);

/// The radar cross-section of a conducting sphere, over the area that it shows.
double sphere_echo_share(double size_rad);

struct Layer {
  Phasor permittivity;
  double thickness_rad;
};
struct LayerFields {
  Phasor reflected, transmitted;
};
LayerFields layer_fields(const std::vector<Layer>& layers, double cosine, bool te);

/// In a tunnel along x, with y from 0 to `width` and z from 0 to `height`, between vertical antennas.
double tunnel_field(double wavenumber, Phasor permittivity, double width, double height, Vec3d from, Vec3d to);

}  // namespace rfsim::test
