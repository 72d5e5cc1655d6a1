#pragma once
// Rays from transmitters, and what all rays of a map have in common: they deposit, then meet a wall.

#include "sim/kernel/limits.hpp"
#include "sim/map/kernel/exact_sums.hpp"
#include "sim/map/kernel/source.hpp"
#include "sim/map/kernel/surface.hpp"

namespace rfsim {

/// What the first trial found in a cell, and how much its accuracy matters.
struct TrialCell {
  float mean, worth;
};

/// Where a trial's rays go instead of the sums: see guide_pass.hpp.
struct TileTally {
  const TrialCell* trial_cells = nullptr;  ///< Null in an ordinary round.
  uint64_t* worth = nullptr;               ///< By tile.
  uint32_t tiles = 0;
  float rays = 0;  ///< In the whole trial.

  RF_HD void add(uint32_t place, uint32_t cell, float term) const {
    if (!(term > 0)) return;
    const float relative = square(term / (term + trial_cells[cell].mean * rays)) * trial_cells[cell].worth;
    atomic_add(worth + high_product(place, tiles), static_cast<uint32_t>(relative * 0x1p20F));
  }
};

/// One round of one transmitter or of its edges: a whole, independent set of rays.
struct Round {
  Lattice lattice;
  const Source* source;
  const Slab<float>* slabs;  ///< The source's, one load nearer.
  ExactSums sums;
  TileTally tally;
};

/// Delays are summed as the path's length beyond the straight line, in this unit.
inline constexpr float kExcessUnitM = 256;

template <int Fields>
struct MapRay : RayState<Fields> {
  const Round* round;
  uint32_t place;  ///< Of its lattice point.
  float focus_m;   ///< How far behind the origin the ray's height converges with its neighbours'.
  float length_m;  ///< From the transmitter.
  bool may_scatter;
  // Kept only while walls are free.
  uint8_t reflections;
  float walls_db;
};

/// The rounds that one launch works through. They come in bundles that are traced side by side: a warp takes a few
/// rays from the same patch of each, which packs its rays as closely as if the bundle were one round.
struct RoundBatch {
  Walls walls;
  MapSurface surface;
  const Round* rounds = nullptr;
  uint32_t bundle_bits = 0;
  uint32_t granules_per_bundle = 0;
  uint32_t granules = 0;
  uint32_t worker = 0, workers = 1;  ///< Granules are dealt out to a team in turn.
  bool delays = false;
  bool gathers = false;  ///< GatherPass finds the paths that begin with a scattering.

  void set_rounds(const Round* first, size_t count, uint32_t most_rays_per_round) {
    const uint32_t rays_per_granule = kRayGranule >> bundle_bits;
    rounds = first;
    granules_per_bundle = (most_rays_per_round + rays_per_granule - 1) / rays_per_granule;
    granules = granules_per_bundle * static_cast<uint32_t>(count >> bundle_bits);
  }

  /// This worker's.
  [[nodiscard]] uint64_t items() const { return (uint64_t{granules} + workers - 1) / workers * kRayGranule; }

  /// Where one of this worker's items lies among the whole team's granules.
  [[nodiscard]] RF_HD uint32_t granule_of(uint64_t item) const {
    return static_cast<uint32_t>(item / kRayGranule) * workers + worker;
  }

  /// Finds an item's round and point; false if it has none.
  template <int Fields>
  RF_HD bool locate(uint64_t item, MapRay<Fields>& ray, LatticePoint& point) const {
    const uint32_t granule = granule_of(item);
    if (granule >= granules) return false;
    const uint32_t bundle = granule / granules_per_bundle;
    const uint32_t lane = item % 32;
    const uint32_t patch = granule - bundle * granules_per_bundle, stratum = item / 32 % kRouletteStrata;
    ray.round = rounds + (bundle << bundle_bits) + (lane & ((1U << bundle_bits) - 1));

    const uint32_t slot = (patch * (32 >> bundle_bits) + (lane >> bundle_bits)) * kRouletteStrata + stratum;
    if (!ray.round->lattice.point_in_slot(slot, point)) return false;
    ray.place = point.place;
    return true;
  }

  /// `General` compiles in terrain, lossy air, facades, free walls, diffuse rays and delays, which cost registers even
  /// when unused.
  template <bool General, int Fields>
  [[nodiscard]] RF_HD Ray next_ray(const MapRay<Fields>& ray) const {
    Ray segment{ray.origin, ray.direction, kFar};
    if (ray.depth == walls.max_depth && (!General || (surface.is_plane() && !walls.are_free))) {
      segment.reach = surface.reach_to_plane(segment, ray.focus_m);
    }
    return segment;
  }

  /// Adds a traced segment to the map. `power_at(cell, point, distance)` is what the ray carries there.
  template <bool General, int Fields, class PowerAt>
  RF_HD void deposit(const MapRay<Fields>& ray, Hit hit, PowerAt&& power_at) const {
    const Ray segment{ray.origin, ray.direction, hit.distance};
    const auto add = [&](uint32_t cell, float distance, float weight) {
      const Vec3f point = ray.origin + ray.direction * distance;
      float term = power_at(cell, point, distance) * weight;
      if (General) term *= square(amplitude_after(ray, distance));
      if (ray.round->tally.trial_cells != nullptr) return ray.round->tally.add(ray.place, cell, term);
      const ExactSums sums = ray.round->sums;
      sums.add(0, cell, term);
      if (!General || !delays) return;
      const float excess = (ray.length_m + distance - length(point - ray.round->source->site.position)) / kExcessUnitM;
      if (excess <= 0) return;
      sums.add(1, cell, term * excess);
      sums.add(2, cell, term * square(excess));
    };
    if (General && !surface.is_plane()) {
      surface.cross_terrain(segment, add);
    } else {
      surface.cross_plane(segment, ray.focus_m, unit_float(ray.key * kGoldenStep), add);
    }
  }

  /// Sends a ray on from the wall it hit, if there is one and the ray may go on.
  template <bool General, bool Diffuse, int Fields>
  RF_HD bool bounce(MapRay<Fields>& ray, Hit hit) const {
    const bool goes_on = Diffuse && walls.are_free && ray.may_scatter && ray.depth < kMaxDepth;
    if (!hit.found() || (ray.depth >= walls.max_depth && !goes_on)) return false;
    Exits exits;
    float walls_db = 0;
    if constexpr (Diffuse) {
      exits.scattering = ray.may_scatter && (ray.depth > 0 || !gathers);
      if (goes_on) walls_db = ray.walls_db + head_on_loss_db(wall_of(walls.faces, ray.round->slabs, hit.triangle).slab);
      if (ray.depth >= walls.max_depth)
        exits = {ray.reflections < walls.max_depth && ray.walls_db <= kMostWallsDb, walls_db <= kMostWallsDb, false};
    }
    if (General) {
      const float kept = amplitude_after(ray, hit.distance);
      for (Field<float>& field : ray.field) field = field * kept;
    }
    const bool last = ray.depth + 1 == walls.max_depth && !goes_on;
    const auto wanted = [&](Vec3f point, Vec3f direction) {
      return (General && !surface.is_plane()) || surface.lies_ahead(point, direction) ||
             (!last && walls.may_be_hit(point, direction));
    };
    const Branch branch = meet_wall<Diffuse, General>(walls, ray.round->slabs, hit, exits, ray, wanted);
    const float advanced = hit.distance + (branch == Branch::transmission ? static_cast<float>(kOneWallM) : 0);
    ray.focus_m += advanced;
    if (General) ray.length_m += advanced;
    if (Diffuse && branch == Branch::transmission) ray.walls_db = walls_db;
    if (Diffuse && branch == Branch::reflection) ++ray.reflections;
    if (Diffuse && branch == Branch::scattering) {
      ray.focus_m = 0;
      ray.may_scatter = false;
    }
    return branch != Branch::none;
  }

 private:
  template <int Fields>
  [[nodiscard]] RF_HD static float amplitude_after(const MapRay<Fields>& ray, float distance) {
    return leg_amplitude(ray.round->source->site.medium, {ray.origin, ray.direction, distance},
                         ray.side != Side::outside);
  }
};

template <bool General>
struct SourceRayPass {
  using State = MapRay<1>;
  static constexpr int kMaxRegisters = General ? 128 : 80;

  RoundBatch batch;

  template <class Tracer>
  RF_HD bool start(const Tracer& /*tracer*/, uint64_t item, State& ray, uint32_t& /*segments*/) const {
    LatticePoint point;
    if (!batch.locate(item, ray, point) || !ray.round->source->launch(point, ray)) return false;
    ray.focus_m = ray.length_m = ray.walls_db = 0;
    ray.may_scatter = true;
    ray.reflections = 0;
    return batch.walls.may_be_hit(ray.origin, ray.direction);
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return batch.next_ray<General>(ray); }

  RF_HD bool advance(State& ray, Hit hit) const {
    // The direct path is evaluated per cell instead.
    if (ray.depth > 0) batch.deposit<General>(ray, hit, [&](uint32_t, Vec3f, float) { return ray.field[0].power(); });
    return batch.bounce<General, General>(ray, hit);
  }
};

}  // namespace rfsim
