#pragma once

#include "rfsim/scene.hpp"
#include "sim/backend/world.hpp"
#include "sim/map/kernel/direct_pass.hpp"

namespace rfsim {

/// A scene's map surface in the local frame.
class PlacedSurface {
 public:
  /// `uploads` receives the terrain's tree, if there is one.
  PlacedSurface(const Scene& scene, const World& world, Uploads& uploads);

  [[nodiscard]] const MapSurface& view() const { return view_; }
  /// Holds the whole surface, with its thickness.
  [[nodiscard]] const Box<double>& bounds() const { return bounds_; }

 private:
  Bvh terrain_;
  MapSurface view_;
  Box<double> bounds_;
};

/// How densely cells are sampled for the direct and the roof path, to match a number of launched rays.
struct PointPlan {
  PointPlan(uint64_t rays, uint64_t cells);

  CellSampling direct, direct_in_shadow, smooth_roof, rough_roof;
  uint32_t street_points, gathering_rays_per_slice;
};

/// The spread between fewer rounds would say little about the error. Their number is a multiple of this.
inline constexpr uint32_t kLeastRounds = 8;

enum RayKind : uint8_t { kSourceRays, kEdgeRays };
inline constexpr size_t kRayKinds = 2;

/// The lattices of one kind of ray, and the trials that guide them.
struct LatticePlan {
  uint32_t most_rays = 0;  ///< In a round.
  uint32_t bands = 1;
  bool guided = false;
  uint32_t trial_rays = 0;  ///< In each round of one bundle.
  uint32_t columns = 0;     ///< Tiles in a band.
  uint32_t knot_bits = 0;

  [[nodiscard]] uint32_t tiles() const { return bands * columns; }
  [[nodiscard]] size_t knots() const { return (size_t{1} << knot_bits) + 1; }
};

/// How a transmitter's work is divided. It follows from the scene alone, never from the machine.
struct SamplingPlan {
  explicit SamplingPlan(const Scene& scene);

  uint64_t rays;
  uint32_t rounds;
  uint32_t bundle_bits = 0;
  size_t sums_per_round;

  LatticePlan of[kRayKinds];

  [[nodiscard]] uint32_t bundle() const { return 1U << bundle_bits; }
  [[nodiscard]] uint32_t rays_in(uint32_t round) const { return rays / rounds + (round < rays % rounds ? 1 : 0); }
  [[nodiscard]] uint64_t rays_before(uint32_t round) const {
    return rays / rounds * round + min_of<uint64_t>(round, rays % rounds);
  }
  /// `knots` is the source's guide for this kind, or null.
  [[nodiscard]] Lattice lattice(const Source& source, RayKind kind, uint32_t round, const uint32_t* knots) const;
  [[nodiscard]] Lattice trial_lattice(const Source& source, RayKind kind, uint32_t round) const;
};

}  // namespace rfsim
