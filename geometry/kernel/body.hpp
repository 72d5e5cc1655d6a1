#pragma once
// Bodies are the parts of the geometry that rays off flat faces get wrong: the round ones, and the small ones.

#include "geometry/kernel/portable.hpp"
#include "rfsim/kernel/cross_section.hpp"

namespace rfsim {

enum class BodyKind : uint32_t {
  plate,     ///< One flat face of a small convex thing.
  shell,     ///< Faces that echo together: a curved part of such a thing, or all of one that is not convex.
  cylinder,  ///< It may taper.
  sphere,
  target  ///< An object whose cross-section is given.
};

/// A triangle of a plate or a shell, in its body's frame.
struct Facet {
  Vec3f corners[3];
  Vec3f normals[3];  ///< Of the smooth shape, at the corners.
  uint32_t material;
  float flat_side_m;  ///< The root of the area of the flat face that it is part of; 0 if it is curved.
};

struct Body {
  Vec3d center;
  Vec3d axes[3];  ///< The last is a plate's normal, or a cylinder's axis. A target's are its object's.
  Vec3d half;     ///< Of its size along the axes. The first is the radius of a round one, halfway up.
  BodyKind kind;
  uint32_t face;           ///< One of its triangles; kNone once its object has gone.
  uint32_t round = kNone;  ///< The cylinder or sphere that it is, or is an end of.
  uint32_t first_facet = 0, facet_count = 0;
  float area_m2 = 0;
  uint16_t mirror_side_mm = 0;  ///< The size of its largest flat face; see `small_share`.
  bool is_convex = true;
  bool has_end[2] = {};  ///< Whether a cylinder's end is in open air. One that stands on a face goes on as its image.
  Box<double> thing{};   ///< Round the thing that it is part of, in its own frame.
  float crease_rad = 0;  ///< The mean angle between a shell's curved facets.
  float taper = 0;       ///< What a cylinder's radius gains in a metre along its axis.
  float core = 1;        ///< The share of a round one's radius that its flat faces enclose.
  CrossSection cross_section{};

  [[nodiscard]] RF_HD bool is_round() const { return kind == BodyKind::cylinder || kind == BodyKind::sphere; }

  [[nodiscard]] RF_HD Vec3d to_own(Vec3d direction) const {
    return {dot(direction, axes[0]), dot(direction, axes[1]), dot(direction, axes[2])};
  }
  [[nodiscard]] RF_HD Vec3d from_own(Vec3d direction) const {
    return axes[0] * direction.x + axes[1] * direction.y + axes[2] * direction.z;
  }
  [[nodiscard]] RF_HD double radius_at(double along_m) const {
    return half.x + taper * clamp_to(along_m, -half.z, half.z);
  }

  /// To a device that it holds, a body is only its faces: a room, a tank or a cabin.
  [[nodiscard]] RF_HD bool holds(Vec3d point) const {
    constexpr double kRounding = 1.0001;
    const Vec3d p = to_own(point - center);
    if (kind == BodyKind::sphere) return dot(p, p) < square(half.x * kRounding);
    if (kind == BodyKind::cylinder)
      return abs(p.z) < half.z * kRounding && square(p.x) + square(p.y) < square(radius_at(p.z) * kRounding);
    return p.x > thing.min.x && p.x < thing.max.x && p.y > thing.min.y && p.y < thing.max.y && p.z > thing.min.z &&
           p.z < thing.max.z;
  }
};

/// Empty where there are none, or none acts.
struct BodyView {
  const Body* bodies = nullptr;
  const Facet* facets = nullptr;
  const uint32_t* of_patch = nullptr;
  const uint32_t* patch_of = nullptr;  ///< By triangle.
  uint32_t count = 0;
  bool has_rounds = false;
  bool targets_only = false;  ///< The others go with diffraction.

  [[nodiscard]] RF_HD bool acts(const Body& body) const { return !targets_only || body.kind == BodyKind::target; }

  /// Null if the triangle is part of none.
  [[nodiscard]] RF_HD const Body* at(uint32_t triangle) const {
    const uint32_t index = count == 0 ? kNone : of_patch[patch_of[triangle]];
    return index != kNone && acts(bodies[index]) ? bodies + index : nullptr;
  }
  /// The same for a cylinder, with its ends, or a sphere.
  [[nodiscard]] RF_HD const Body* round_at(uint32_t triangle) const {
    const Body* body = has_rounds ? at(triangle) : nullptr;
    return body != nullptr && body->round != kNone ? bodies + body->round : nullptr;
  }
};

}  // namespace rfsim
