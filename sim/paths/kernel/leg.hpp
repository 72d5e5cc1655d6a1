#pragma once
// Visibility along one straight leg of a path, in double precision: a shadow has to begin exactly where the wedge
// coefficient jumps. Devices are moved off round coordinates (see placement.hpp), so no leg runs exactly into a corner.

#include "sim/kernel/crossing.hpp"
#include "sim/kernel/rounds.hpp"
#include "sim/paths/kernel/records.hpp"

namespace rfsim {

struct Leg {
  Vec3d start, direction{};
  double length_m = 0;
  uint32_t start_surface = kNone;    ///< The surface that it leaves, if any.
  const Edge* start_edge = nullptr;  ///< The edge that it leaves, if any.
  uint32_t end_surface = kNone;      ///< The surface that it has to land on, if any.
  const Edge* end_edge = nullptr;    ///< The edge that it ends on, if any.
  uint32_t most_facades = 0;         ///< One for each end that is inside a building.
  bool may_skip_facade = false;      ///< An end may also be reached through an opening.
  const Body* start_body = nullptr;  ///< The body that it leaves, if any.

  RF_HD static Leg leaving(uint32_t surface, Vec3d point) {
    Leg leg{point};
    leg.start_surface = surface;
    return leg;
  }
  RF_HD static Leg leaving(const Edge& edge, Vec3d point) {
    Leg leg{point};
    leg.start_edge = &edge;
    return leg;
  }
};

/// Whether a face runs along an edge's line, to the three degrees by which modelled walls miss each other.
RF_HD bool runs_along(const Edge& edge, Vec3d normal) {
  return std::abs(dot(normal, edge.direction)) < 0.05;
}

/// Of round bodies, that one path may pass through. They do not count against its depth.
inline constexpr uint32_t kMostShadows = 16;

/// The walls that a leg crosses and the round bodies that shadow it, in order, and the triangle that it lands on.
class LegWalls {
 public:
  struct Crossed {
    double distance;
    uint32_t triangle;
    bool is_shadow = false;
  };

  [[nodiscard]] RF_HD uint32_t size() const { return size_; }
  RF_HD Crossed operator[](uint32_t index) const { return walls_[index]; }
  [[nodiscard]] RF_HD uint32_t landing() const { return landing_.triangle; }
  [[nodiscard]] RF_HD uint32_t shadows() const { return shadows_; }
  [[nodiscard]] RF_HD uint32_t facades() const { return facades_; }

  /// False if the leg crosses more than `most` walls, or facades that it may not, or does not land.
  RF_HD_OUTLINED bool trace(const PathScene& scene, const Leg& leg, uint32_t most) {
    size_ = facades_ = shadows_ = 0;
    const auto has_too_many = [&] {
      return size_ - shadows_ > most || size_ > kMaxDepth || facades_ > leg.most_facades;
    };
    landing_ = rival_ = {kFar, kNone};
    // A little longer, so that rounding to single precision loses no face at its end.
    const Ray ray{leg.start.as<float>(), leg.direction.as<float>(), static_cast<float>(leg.length_m * 1.000001 + 0.05)};
    visit_along(scene.bvh, ray, [&](const BvhTriangle& triangle, float& /*reach*/) {
      const TriangleCorners corners = scene.exact.triangles[triangle.id];
      const Vec3d* vertices = scene.exact.vertices;
      const Crossing crossing =
          line_crossing(leg.start, leg.direction, vertices[corners.a], vertices[corners.b], vertices[corners.c], 1e-13);
      if (crossing.found) meet(scene, leg, {crossing.distance, triangle.id});
      return has_too_many();
    });
    if (has_too_many()) return false;
    if (leg.end_surface == kNone) return true;
    // Of faces that are one wall, the nearest reflects; of those that coincide, the first.
    constexpr double kCoincidentM = 1e-9;
    const double lead = rival_.distance - landing_.distance;
    return landing_.triangle != kNone &&
           (lead > kCoincidentM || (lead > -kCoincidentM && landing_.triangle < rival_.triangle));
  }

 private:
  RF_HD void meet(const PathScene& scene, const Leg& leg, Crossed wall) {
    const uint32_t surface = scene.exact.surface_of[wall.triangle];
    if (surface == leg.end_surface) {
      if (wall.triangle < landing_.triangle) landing_ = wall;
      return;
    }
    const Vec3d normal = scene.exact.surfaces[surface].normal;
    constexpr double kParallelCosine = 0.99;  // Eight degrees: the two sheets of one wall, but not a corner.
    const auto parallel_to = [&](uint32_t other) {
      return other != kNone && std::abs(dot(normal, scene.exact.surfaces[other].normal)) > kParallelCosine;
    };
    if (std::abs(wall.distance - leg.length_m) < kOneWallM && parallel_to(leg.end_surface)) {
      if (wall.distance < rival_.distance) rival_ = wall;
      return;
    }
    if (wall.distance <= 0 || wall.distance >= leg.length_m || surface == leg.start_surface) return;
    if (scene.bodies.count > 0 && passes_body(scene.bodies, leg, wall.triangle)) return;
    if (wall.distance < kOneWallM && parallel_to(leg.start_surface)) return;
    if (belongs_to(leg.start_edge, leg.direction * wall.distance, surface, normal) ||
        belongs_to(leg.end_edge, leg.direction * (leg.length_m - wall.distance), surface, normal))
      return;
    const uint32_t before = size_;
    add(wall, [&](uint32_t triangle) { return parallel_to(scene.exact.surface_of[triangle]); });
    constexpr uint32_t kTooMany = 3;  // A leg has only two ends, so a roof or a floor stops it.
    if (size_ > before && scene.has_facades && scene.facades.wall(wall.triangle).slab.is_facade())
      facades_ += is_upright(normal) ? 1 : kTooMany;
  }

  /// Whether a face is no wall to the leg: one of the body that it leaves, or of a round one that it goes right
  /// through.
  RF_HD_OUTLINED bool passes_body(const BodyView& bodies, const Leg& leg, uint32_t triangle) {
    const Body* round = bodies.round_at(triangle);
    if (leg.start_body != nullptr && (leg.start_body == round || leg.start_body == bodies.at(triangle))) return true;
    const Vec3d end = leg.start + leg.direction * leg.length_m;
    if (round == nullptr || round->holds(leg.start) || round->holds(end)) return false;
    for (uint32_t i = 0; i < size_; ++i) {
      if (walls_[i].is_shadow && walls_[i].triangle == round->face) return true;
    }
    const RoundWay way(*round, leg.start, end);
    if (!way.shadows()) return true;
    const Crossed shadow{way.nearest_m(), round->face, true};
    uint32_t at = size_++;
    for (; at > 0 && walls_[at - 1].distance > shadow.distance; --at) walls_[at] = walls_[at - 1];
    walls_[at] = shadow;
    ++shadows_;
    return true;
  }

  /// An edge stands for all faces that end within about one wall's thickness of it.
  RF_HD static bool belongs_to(const Edge* edge, Vec3d offset, uint32_t surface, Vec3d normal) {
    if (edge == nullptr) return false;
    if (edge->has_surface(surface)) return true;
    const Vec3d aside = cross(offset, edge->direction);
    return runs_along(*edge, normal) && dot(aside, aside) < square(2 * kOneWallM);
  }

  /// The first triangle speaks for a wall from either side, which keeps paths reciprocal. A leg that clips a corner
  /// crosses two walls, however near they are.
  template <class IsParallel>
  RF_HD void add(Crossed wall, const IsParallel& is_parallel) {
    constexpr double kOnSeamM = 1e-9;
    uint32_t at = 0;
    for (uint32_t i = 0; i < size_ && walls_[i].distance <= wall.distance + kOneWallM; ++i) {
      const double gap = std::abs(walls_[i].distance - wall.distance);
      if (!walls_[i].is_shadow && (gap < kOnSeamM || (gap <= kOneWallM && is_parallel(walls_[i].triangle)))) {
        if (wall.triangle < walls_[i].triangle) walls_[i] = wall;
        return;
      }
      if (walls_[i].distance < wall.distance) at = i + 1;
    }
    for (uint32_t i = size_++; i > at; --i) walls_[i] = walls_[i - 1];
    walls_[at] = wall;
  }

  Crossed walls_[kMaxDepth + 1];
  uint32_t size_ = 0, facades_ = 0, shadows_ = 0;
  Crossed landing_{}, rival_{};  ///< The rival is the nearest other face of the wall that it lands on.
};

}  // namespace rfsim
