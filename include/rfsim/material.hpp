#pragma once
// What walls are made of.

#include <complex>
#include <optional>
#include <string>
#include <vector>

#include "material_kinds.hpp"

namespace rfsim {

/// A wall: one homogeneous slab, or several layers.
struct Material {
  std::string name;
  /// The row of ITU-R P.2040 that gives whatever is not set below; empty for a user's own material.
  std::string itu_name;
  std::optional<double> permittivity;  ///< Relative, real part.
  std::optional<double> conductivity;  ///< S/m.
  double thickness_m = 0.1;            ///< Infinity is a half-space.
  double scattering = 0;               ///< Effective roughness S, 0 to 1: S^2 of the reflected power is diffuse.
  double cross_polarization = 0;       ///< Share of the diffuse power that changes polarisation, 0 to 1.
  ScatteringLobe lobe = ScatteringLobe::lambertian;
  int lobe_exponent = 4;        ///< Of the directive lobe, 1 to 100: higher is narrower.
  int back_exponent = 4;        ///< The same for the part of a backscattering lobe that points back at the source.
  double forward_share = 0.75;  ///< The weight of its other part, 0 to 1.
  MaterialRole role = MaterialRole::object;
  /// While `scattering` is 0, a facade or a terrain takes its roughness from the frequency.
  bool automatic_scattering = true;
  /// If set, what a wave loses through the wall head on, at any frequency. It decides the conductivity.
  std::optional<double> loss_db{};
  /// Whether its formula serves beyond the frequencies of the table without a warning, as for those that rfsim chooses.
  bool may_extrapolate = false;
  /// If there are any, they take the place of the slab. The first is on the side from which a face's corners run
  /// anticlockwise. Only their permittivity, conductivity, loss and thickness count.
  std::vector<Material> layers{};
};

/// The names of ITU-R P.2040 Table 3.
const std::vector<std::string>& itu_material_names();

/// A built-in material with default settings, or nothing if the name is not in the table.
std::optional<Material> itu_material(const std::string& name);

/// The complex relative permittivity, with a negative imaginary part for loss. Of layers, the first one's.
std::complex<double> relative_permittivity(const Material& material, double frequency_hz);

inline constexpr double kSpeedOfLight = 299'792'458.0;

/// A warning if the table is being used outside the range it was measured in.
std::optional<std::string> range_warning(const Material& material, double frequency_hz);

}  // namespace rfsim
