#pragma once
// Buildings with facades. A wave may leave the one that it starts in, and enter one at the end of its way, each
// through an upright face. Inside it goes straight and decays, which stands for the rooms that the geometry lacks.

#include "geometry/kernel/ray.hpp"
#include "sim/kernel/medium.hpp"
#include "sim/kernel/wall.hpp"

namespace rfsim {

/// 3GPP TR 38.901 Table 7.4.3-2.
inline constexpr float kIndoorDbPerM = 0.5F;

RF_HD float indoor_amplitude(float distance_m) {
  return std::exp(-kNepersPerDb * kIndoorDbPerM * distance_m);
}

/// What the medium leaves of a wave along one leg, and the rooms too if that lies `inside` a building.
RF_HD float leg_amplitude(const MediumView& medium, const Ray& leg, bool inside) {
  const float kept = medium_amplitude(medium, leg);
  return inside ? kept * indoor_amplitude(leg.reach) : kept;
}

/// Roofs and floors let nothing through: there are storeys behind them.
template <class Real>
RF_HD bool is_upright(Vec3<Real> normal) {
  return std::abs(normal.z) < Real(0.5);
}

/// Where a ray is, as to buildings with facades.
enum class Side : uint8_t { outside, leaving, entered };

RF_HD bool may_go_through(const Wall<float>& wall, Side side) {
  return !wall.slab.is_facade() || (side != Side::entered && is_upright(wall.normal));
}

RF_HD Side side_behind(const Wall<float>& wall, Side side) {
  if (!wall.slab.is_facade()) return side;
  return side == Side::leaving ? Side::outside : Side::entered;
}

/// What it takes to tell facades from other faces.
struct FacadeView {
  const Face* faces = nullptr;
  const Slab<float>* slabs = nullptr;
  ExactView exact;
  float tolerance = 0;

  [[nodiscard]] RF_HD Wall<float> wall(uint32_t triangle) const { return wall_of(faces, slabs, triangle); }
  [[nodiscard]] RF_HD bool is_facade(Hit hit) const { return hit.found() && wall(hit.triangle).slab.is_facade(); }
  /// A distance from a face that clears all others of the same wall.
  [[nodiscard]] RF_HD float stand_off() const { return max_of(static_cast<float>(3 * kOneWallM), 4 * tolerance); }

  /// Whether a point is inside a building, and not just under an eave, a canopy, a bridge or an arcade's ceiling.
  template <class Tracer>
  [[nodiscard]] RF_HD bool encloses(const Tracer& tracer, Vec3f point) const {
    const Overhead overhead = look_up(tracer, point);
    if (overhead == Overhead::sky) return false;
    const Sides sides = look_around(tracer, point);
    return sides != Sides::open && (overhead == Overhead::roof || sides == Sides::inner_walls);
  }

  /// Whether a point near one that is `inside` is under the same roof, which takes far fewer rays than `encloses`.
  template <class Tracer>
  [[nodiscard]] RF_HD bool shares_room(const Tracer& tracer, Vec3f inside, Vec3f point) const {
    return !tracer.blocked(ray_between(inside, point)) && tracer.blocked(ray_to_sky(point, tolerance));
  }

  /// The facade by which a level line from a point inside gets into the open, past any party walls.
  template <class Tracer>
  [[nodiscard]] RF_HD Hit way_out(const Tracer& tracer, Vec3f point, Vec3f direction, float reach = kFar) const {
    constexpr int kMostWalls = 12;
    float distance = 0;
    Hit next = tracer.closest({point, direction, reach});
    for (int i = 0; i < kMostWalls && next.found() && distance + next.distance < reach; ++i) {
      const Hit crossed{distance + next.distance, next.triangle};
      distance = crossed.distance + stand_off();
      const Vec3f behind = point + direction * distance;
      const bool at_facade = wall(crossed.triangle).slab.is_facade();
      if (at_facade && !tracer.blocked(ray_to_sky(behind, tolerance))) return crossed;
      next = tracer.closest({behind, direction, kFar});
      // An inner wall ahead shows the next building, and spares the look round.
      if (at_facade && !is_inner_wall(next, direction) && !encloses(tracer, behind)) return crossed;
    }
    return {kFar, kNone};
  }

 private:
  [[nodiscard]] RF_HD bool is_left_through(uint32_t triangle, Vec3f direction) const {
    const TriangleCorners corners = exact.triangles[triangle];
    const Vec3d a = exact.vertices[corners.a];
    return dot(cross(exact.vertices[corners.b] - a, exact.vertices[corners.c] - a), direction.as<double>()) > 0;
  }

  [[nodiscard]] RF_HD bool is_inner_wall(const Hit& hit, Vec3f direction) const {
    return is_facade(hit) && is_left_through(hit.triangle, direction);
  }

  /// A `soffit` is the underside of something raised, or the floor of a part that hides the roof which it stands on.
  enum class Overhead : uint8_t { sky, soffit, roof };
  enum class Sides : uint8_t { open, outer_walls, inner_walls };

  /// Counting both the facades above a point and their winding copes with parts that overlap, and with meshes that are
  /// wound at random. Faces that coincide count once, so between stacked parts only the lowest and the highest tell.
  template <class Tracer>
  [[nodiscard]] RF_HD Overhead look_up(const Tracer& tracer, Vec3f point) const {
    constexpr int kMostFaces = 16;
    Ray ray = ray_to_sky(point, tolerance);
    int count = 0, winding = 0, lowest = 0, highest = 0;
    for (int i = 0; i < kMostFaces; ++i) {
      const Hit hit = tracer.closest(ray);
      if (!hit.found()) break;
      ray.origin.z += hit.distance + stand_off();
      if (!wall(hit.triangle).slab.is_facade()) continue;
      highest = is_left_through(hit.triangle, ray.direction) ? 1 : -1;
      if (count++ == 0) lowest = highest;
      winding += highest;
    }
    if (count == 0) return Overhead::sky;
    return winding == 0 || (lowest < 0 && highest > 0) ? Overhead::soffit : Overhead::roof;
  }

  /// `open` if a level line gets out under the sky before it meets anything, which takes no winding to tell.
  template <class Tracer>
  [[nodiscard]] RF_HD Sides look_around(const Tracer& tracer, Vec3f point) const {
    constexpr int kDirections = 8;
    constexpr float kEighthTurn = 0.70710678F;  // Its sine and its cosine.
    Vec3f direction{0.96F, 0.28F, 0};           // Off the axes, along which walls tend to run.
    Sides sides = Sides::outer_walls;
    for (int i = 0; i < kDirections; ++i) {
      const Hit hit = tracer.closest({point, direction, kFar});
      if (!hit.found()) return Sides::open;
      if (is_inner_wall(hit, direction)) {
        sides = Sides::inner_walls;
      } else if (!tracer.blocked(ray_to_sky(point + direction * (hit.distance / 2), tolerance))) {
        return Sides::open;
      }
      direction = Vec3f{direction.x - direction.y, direction.x + direction.y, 0} * kEighthTurn;
    }
    return sides;
  }
};

}  // namespace rfsim
