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
  /// A distance from a face that clears all others of the same wall.
  [[nodiscard]] RF_HD float stand_off() const { return max_of(static_cast<float>(3 * kOneWallM), 4 * tolerance); }

  /// Under a bridge or a canopy, the facades above a point come in pairs that face opposite ways. Counting both their
  /// number and their winding copes with parts that overlap, and with meshes that are wound at random.
  template <class Tracer>
  [[nodiscard]] RF_HD bool encloses(const Tracer& tracer, Vec3f point) const {
    constexpr int kMostFaces = 16;
    Ray ray = ray_to_sky(point, tolerance);
    int count = 0, winding = 0;
    for (int i = 0; i < kMostFaces; ++i) {
      const Hit hit = tracer.closest(ray);
      if (!hit.found()) break;
      ray.origin.z += hit.distance + stand_off();
      if (!wall(hit.triangle).slab.is_facade()) continue;
      winding += is_left_through(hit.triangle, ray.direction) ? 1 : -1;
      ++count;
    }
    return count % 2 == 1 || winding != 0 || (count > 0 && sees_back_of_facade(tracer, point));
  }

  /// The facade by which a level line from a point inside gets into the open, past any party walls.
  template <class Tracer>
  [[nodiscard]] RF_HD Hit way_out(const Tracer& tracer, Vec3f point, Vec3f direction, float reach = kFar) const {
    constexpr int kMostWalls = 12;
    float distance = 0;
    for (int i = 0; i < kMostWalls && distance < reach; ++i) {
      const Hit hit = tracer.closest({point + direction * distance, direction, reach - distance});
      if (!hit.found()) break;
      distance += hit.distance + stand_off();
      if (wall(hit.triangle).slab.is_facade() && !encloses(tracer, point + direction * distance))
        return {distance - stand_off(), hit.triangle};
    }
    return {kFar, kNone};
  }

 private:
  [[nodiscard]] RF_HD bool is_left_through(uint32_t triangle, Vec3f direction) const {
    const TriangleCorners corners = exact.triangles[triangle];
    const Vec3d a = exact.vertices[corners.a];
    return dot(cross(exact.vertices[corners.b] - a, exact.vertices[corners.c] - a), direction.as<double>()) > 0;
  }

  /// The floor of a part that stands on another can hide that one's roof, so that it looks like a bridge from below.
  template <class Tracer>
  [[nodiscard]] RF_HD bool sees_back_of_facade(const Tracer& tracer, Vec3f point) const {
    Vec3f direction{0.96F, 0.28F, 0};
    for (int i = 0; i < 4; ++i, direction = {-direction.y, direction.x, 0}) {
      const Hit hit = tracer.closest({point, direction, kFar});
      if (hit.found() && wall(hit.triangle).slab.is_facade() && is_left_through(hit.triangle, direction)) return true;
    }
    return false;
  }
};

}  // namespace rfsim
