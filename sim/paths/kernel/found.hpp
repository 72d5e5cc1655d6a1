#pragma once
// Paths as geometry alone, in the local frame: what finding gives, and evaluating takes.

#include "rfsim/kernel/interaction.hpp"
#include "sim/kernel/complex.hpp"

namespace rfsim {

enum class PathKind : uint32_t { specular, over_roof, diffracted, scattered, street };

/// The stretch between a device and the point where two arms meet. Vertices are single precision, so it keeps the
/// length that a phase needs, and the directions that a shadow's boundary needs.
struct ArmShape {
  Vec3d launch;     ///< The unit direction in which it leaves the device.
  Vec3d outward;    ///< The one in which it leaves the meeting point.
  double length_m;  ///< Unfolded.
};

/// Its vertices are in a list beside it, in order from the transmitter; their faces index the prepared geometry.
/// The arms meet on an edge, on a rough patch, or else at the receiver. A path over roofs has no arms.
struct FoundPath {
  ArmShape before{}, after{};  ///< The transmitter's and the receiver's.
  uint32_t target = 0;
  PathKind kind = PathKind::specular;
  uint32_t first_vertex = 0;
  uint16_t vertex_count = 0;
  uint16_t vertices_before = 0;  ///< The meeting point.
  uint32_t edge = kNone;         ///< Of a diffracted path.
  float area_m2 = 0;             ///< Of the rough surface that a scattered path stands for.
  // A path of last_street.hpp has its bends, if any, before its facades. It keeps its way's weight as its area.
  Complex<float> roof_factor{};
  float roof_wavenumber = 0;                          ///< That the factor is for.
  bool from_building = false, into_building = false;  ///< Whether its ends are inside facades.
  bool is_late = false;                               ///< Fewer rays would likely have missed it.
};

}  // namespace rfsim
