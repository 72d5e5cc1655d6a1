#pragma once

#include "vec.hpp"

namespace rfsim {

/// The highest depth that a scene can ask for.
inline constexpr uint32_t kMaxDepth = 32;
/// The most interactions of a path whose reflections go on beyond the depth.
inline constexpr uint32_t kMostMirrors = 63;

/// The values are the letters of paths.csv.
enum class InteractionKind : char {
  reflection = 'R',
  transmission = 'T',
  diffraction = 'D',
  scattering = 'S',
  over_roof = 'O'
};

/// A vertex of a path: a point where it meets something.
struct Interaction {
  Vec3f offset;  ///< From the origin of the local frame.
  char letter;   ///< Of its kind.
  /// The triangle of the scene's mesh that it lies on; for an edge, one of those that form it. kNone for a bend over a
  /// roof, and for clutter. The numbers go on with the triangles of the objects that have meshes of their own.
  uint32_t face;

  RF_HD static Interaction at(Vec3f offset, InteractionKind kind, uint32_t face) {
    return {offset, static_cast<char>(kind), face};
  }
  [[nodiscard]] RF_HD InteractionKind kind() const { return static_cast<InteractionKind>(letter); }
};

}  // namespace rfsim
