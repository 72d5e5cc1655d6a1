#pragma once
// Paths as geometry alone, in the local frame: what finding gives, and evaluating takes.

#include "rfsim/kernel/interaction.hpp"
#include "sim/kernel/edge.hpp"

namespace rfsim {

enum class PathKind : uint32_t { specular, over_roof, diffracted, scattered, street, echo };

/// A stretch of a path that only mirrors turn. Vertices are single precision, so it keeps the length that a phase
/// needs, and the directions that a shadow's boundary needs.
struct Arm {
  Vec3d from_start, from_end;  ///< Unit vectors that point into it.
  double length_m;             ///< Unfolded.

  [[nodiscard]] RF_HD Arm reversed() const { return {from_end, from_start, length_m}; }
};

/// The walls that an arm meets, as vertices. A diffraction among them is the shadow of a round body.
struct ArmWalls {
  const Interaction* vertices;
  uint32_t count;
  bool backwards = false;

  RF_HD const Interaction& operator[](uint32_t i) const { return vertices[backwards ? count - 1 - i : i]; }
  [[nodiscard]] RF_HD ArmWalls reversed() const { return {vertices, count, !backwards}; }
};

/// A vector, mirrored at each wall that reflects.
RF_HD Vec3d through_mirrors(const ExactView& exact, Vec3d vector, ArmWalls walls) {
  for (uint32_t i = 0; i < walls.count; ++i) {
    if (walls[i].kind() == InteractionKind::reflection)
      vector = mirrored(vector, exact.surfaces[exact.surface_of[walls[i].face]].normal);
  }
  return vector;
}

/// An arm with the same mirrors, once its two ends have moved.
RF_HD_OUTLINED inline Arm with_ends_moved(const ExactView& exact, const Arm& arm, ArmWalls walls, Vec3d start_shift,
                                          Vec3d end_shift) {
  const Vec3d to_image = arm.from_end * arm.length_m + through_mirrors(exact, start_shift, walls) - end_shift;
  const Vec3d from_end = normalized(to_image);
  return {through_mirrors(exact, -from_end, walls.reversed()), from_end, length(to_image)};
}

/// Where one arm ends and the next starts: on an edge, on a rough patch, at a body, or at furniture, whose vertex has
/// no face.
struct Joint {
  uint32_t edge = kNone;
  union {
    float weight = 0;  ///< The area of rough surface that the path stands for, or a Scatterer's weight.
    /// Of the Keller point on an edge's line, where the arms meet. If that is beyond the edge, the vertex is the
    /// corner.
    float along_m;
  };
  uint16_t vertex = 0;  ///< Among the path's.
  OpenEnds ends{};
};

/// What a path of last_street.hpp has in place of arms. Its vertices are its bends over roofs, and then its facades;
/// or those in reverse, if the street is the transmitter's.
struct StreetRoute {
  uint32_t bends;
  float weight;  ///< As StreetWay::weight.
  Complex<float> roof_factor;
  float roof_wavenumber;  ///< That the factor is for.
  bool is_backwards;
};

inline constexpr uint32_t kMaxArms = 3;

/// A list of arms from the transmitter to the receiver, with a joint between each two. Paths over roofs and through
/// streets have none, though the first names as joints the edges whose materials it depends on. Its vertices are in a
/// list beside it, in the same order; their faces index the prepared geometry.
struct FoundPath {
  uint32_t target = 0;
  PathKind kind = PathKind::specular;
  union {
    Arm arms[kMaxArms]{};
    StreetRoute street;  ///< Of PathKind::street.
  };
  Joint joints[kMaxArms - 1]{};
  uint32_t first_vertex = 0;
  uint16_t vertex_count = 0;
  uint8_t arm_count = 0;
  bool from_building = false, into_building = false;  ///< Whether its ends are inside facades.
  bool is_late = false;                               ///< Fewer rays would likely have missed it.
  bool is_beside_roof_path = false;                   ///< It meets only edges, and its link has a path over roofs.
  bool is_of_target = false;                          ///< It is an echo, by a given cross-section.

  /// `vertices` is the path's first.
  [[nodiscard]] RF_HD ArmWalls walls_of(uint32_t arm, const Interaction* vertices) const {
    const uint32_t first = arm == 0 ? 0 : joints[arm - 1].vertex + 1;
    const bool ends_at_joint = arm < kMaxArms - 1 && arm + 1 < arm_count;
    return {vertices + first, (ends_at_joint ? joints[arm].vertex : vertex_count) - first};
  }
  /// The vertices of a PathKind::street, in the order that ends in the street.
  [[nodiscard]] RF_HD ArmWalls towards_street(const Interaction* vertices) const {
    return {vertices, vertex_count, street.is_backwards};
  }
};
static_assert(sizeof(FoundPath) == 216, "a batch holds millions");

}  // namespace rfsim
