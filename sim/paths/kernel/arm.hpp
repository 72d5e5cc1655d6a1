#pragma once

#include "sim/paths/kernel/leg.hpp"

namespace rfsim {

/// What is left to a path while its arms are traced.
struct Allowance {
  uint32_t crossings;
  uint32_t segments;     ///< Traced so far.
  uint32_t shadows = 0;  ///< Passed so far.
};

/// An arm from a point to a device, solved by the images of a chain. It meets at most `Most` walls.
template <uint32_t Most>
class ArmTraceOf {
 public:
  /// `from` gives the point and what it lies on. Null `chains` is the device at `device` without mirrors.
  /// An end that is inside a building needs a facade on its leg, unless one leg joins two such ends. An arm between two
  /// edges has the second for its device, and as the `end_edge` of `from`.
  RF_HD_OUTLINED bool trace(const PathScene& scene, const Chain* chains, uint32_t chain, Vec3d device,
                            bool device_inside, Leg from, Allowance& allowance) {
    count_ = 0;
    Leg leg = from;
    LegWalls walls;
    for (bool first = true;; first = false) {
      const Vec3d image = chain == kNone ? device : chains[chain].image;
      leg.end_surface = chain == kNone ? kNone : chains[chain].surface;
      leg.end_edge = chain == kNone || chains[chain].surface == kNone ? from.end_edge : nullptr;
      leg.length_m = length(image - leg.start);
      if (!(leg.length_m > 0)) return false;
      leg.direction = (image - leg.start) / leg.length_m;
      if (first) {
        shape_.length_m = leg.length_m;
        shape_.from_start = leg.direction;
      }
      if (leg.end_surface != kNone && !stop_at_mirror(scene.exact.surfaces[leg.end_surface], leg)) return false;
      if (leg.end_surface == kNone && device_inside) ++leg.most_facades;
      ++allowance.segments;
      if (!walls.trace(scene, leg, allowance.crossings)) return false;
      if (!leg.may_skip_facade && (leg.most_facades - walls.facades()) % 2 != 0) return false;
      allowance.crossings -= walls.size() - walls.shadows();
      allowance.shadows += walls.shadows();
      if (allowance.shadows > kMostShadows || count_ + walls.size() + (leg.end_surface == kNone ? 0 : 1) > Most)
        return false;
      for (uint32_t i = 0; i < walls.size(); ++i)
        add_vertex(leg, walls[i].distance,
                   walls[i].is_shadow ? InteractionKind::diffraction : InteractionKind::transmission,
                   walls[i].triangle);
      if (leg.end_surface == kNone) {
        shape_.from_end = -leg.direction;
        return true;
      }
      add_vertex(leg, leg.length_m, InteractionKind::reflection, walls.landing());
      leg = Leg::leaving(leg.end_surface, leg.start + leg.direction * leg.length_m);
      chain = chains[chain].parent;
    }
  }

  [[nodiscard]] RF_HD const Arm& shape() const { return shape_; }
  [[nodiscard]] RF_HD uint32_t size() const { return count_; }
  RF_HD Interaction operator[](uint32_t index) const { return vertices_[index]; }

  /// For an arm that was traced from a corner, and stands for the one from the Keller point beyond it.
  RF_HD void move_ends(const ExactView& exact, Vec3d start_shift, Vec3d end_shift) {
    if (start_shift != Vec3d{} || end_shift != Vec3d{})
      shape_ = with_ends_moved(exact, shape_, {vertices_, count_}, start_shift, end_shift);
  }

 private:
  RF_HD static bool stop_at_mirror(const Surface& mirror, Leg& leg) {
    const double distance = (mirror.offset - dot(mirror.normal, leg.start)) / dot(mirror.normal, leg.direction);
    if (!(distance > 0 && distance < leg.length_m) || leg.start_surface == leg.end_surface) return false;
    // The wedge coefficient already holds the reflections from the edge's own faces.
    const Edge* edge = leg.start_edge;
    if (edge != nullptr &&
        (edge->has_surface(leg.end_surface) || (distance < 2 * kOneWallM && runs_along(*edge, mirror.normal)))) {
      return false;
    }
    leg.length_m = distance;
    return true;
  }

  RF_HD void add_vertex(const Leg& leg, double distance, InteractionKind kind, uint32_t triangle) {
    vertices_[count_++] = Interaction::at((leg.start + leg.direction * distance).as<float>(), kind, triangle);
  }

  Interaction vertices_[Most];
  uint32_t count_ = 0;
  Arm shape_{};
};

using ArmTrace = ArmTraceOf<kMaxDepth>;

}  // namespace rfsim
