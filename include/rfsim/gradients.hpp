#pragma once
// Derivatives of links by the parameters of a scene. See docs/gradients.md.

#include <array>
#include <complex>
#include <vector>

#include "results.hpp"

namespace rfsim {

/// A number of a scene that derivatives can be taken by. Angles count in degrees.
struct Parameter {
  enum class Owner : uint8_t { material, transmitter, receiver };
  /// The first four are a material's. Only a transmitter's weights act on anything.
  enum class Kind : uint8_t { permittivity, conductivity, thickness, scattering, azimuth, downtilt, roll, weights };

  Owner owner = Owner::material;
  uint32_t index = 0;  ///< Among the scene's materials, transmitters or receivers.
  Kind kind = Kind::permittivity;
  uint32_t layer = kNone;  ///< Among the material's, if it has layers and the kind is not `scattering`.
};

/// The derivative of one of a link's paths, by a parameter that it depends on.
struct PathSlope {
  uint32_t path = 0, parameter = 0;
  std::array<std::complex<float>, 4> ports{};
};

struct GainSlope {
  uint32_t parameter = 0;
  uint32_t weight = 0;  ///< Which of them, if the parameter is weights.
  /// Of the link's summed path powers, in dB. By a weight's real and imaginary parts; for all else it is real.
  std::complex<double> db;
};

/// What is left out is zero.
struct LinkSlopes {
  std::vector<GainSlope> gain;
  std::vector<PathSlope> paths;
};

struct Gradients {
  Results results;                ///< As `Simulator::evaluate` gives them.
  std::vector<LinkSlopes> links;  ///< As their links.
};

}  // namespace rfsim
