#pragma once
// Rays from transmitters, and what all rays of a map have in common: they deposit, then meet a wall.

#include "sim/kernel/limits.hpp"
#include "sim/map/kernel/body_rays.hpp"
#include "sim/map/kernel/departure.hpp"
#include "sim/map/kernel/exact_sums.hpp"
#include "sim/map/kernel/guide.hpp"
#include "sim/map/kernel/source.hpp"
#include "sim/map/kernel/surface.hpp"
#include "sim/plan/kernel/slices.hpp"

namespace rfsim {

/// That of a ray that alone lights a cell. The importances of a stage then add up within 64 bits.
inline constexpr float kUnitImportance = 0x1p30F, kMostImportance = 4;

/// One round of one kind of ray: a whole, independent set.
struct Round {
  Lattice lattice;  ///< Guided rays use only its count and key.
  const Source* source;
  const Slab<float>* slabs;  ///< The source's, one load nearer.
  ExactSums sums;

  Guide guide{};
  float weight = 1;                 ///< The stage's rays of all kinds, over those of this one.
  uint64_t* importances = nullptr;  ///< Its rays' are kSlices apart. Null if nothing is learned from them.
  /// What clutter took from the rays, summed over the source's rounds of one batch. Without bins if there is none.
  ExactSums taken{};
};

/// Delays are summed as the path's length beyond the straight line, in this unit.
inline constexpr float kExcessUnitM = 256;

template <int Fields>
struct MapRay : RayState<Fields> {
  const Round* round;
  float focus_m;       ///< How far behind the origin the ray's height converges with its neighbours'.
  float length_m;      ///< From the transmitter.
  float clutter_kept;  ///< The share of its power that clutter has left so far, which its field does not have in it.
  // Kept only while walls are free.
  uint8_t reflections;
  float walls_db;
  // For guided rays.
  uint32_t number;    ///< In its round.
  float importance;   ///< See guide_pass.hpp.
  Bearing departure;  ///< Set if departures are kept.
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
  bool has_clutter = false;
  Wave wave = Wave::coherent;
  const float* importance_map = nullptr;  ///< See ImportancePass; for rounds with importances.
  /// Unless kNone, rays add nothing to the map. Their importance is then what they would add beyond this depth.
  uint32_t probed_depth = kNone;

  DepartureSlots departures{};  ///< For guided rays.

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
    uint32_t patch = 0;
    if (!find_round(item, ray.round, patch)) return false;
    const uint32_t lane = item % 32, stratum = item / 32 % kRouletteStrata;
    const uint32_t slot = (patch * (32 >> bundle_bits) + (lane >> bundle_bits)) * kRouletteStrata + stratum;
    return ray.round->lattice.point_in_slot(slot, point);
  }

  /// The same for a guided ray.
  template <int Fields>
  RF_HD bool draw(uint64_t item, MapRay<Fields>& ray, GuidedDraw& drawn) const {
    uint32_t patch = 0;
    if (!find_round(item, ray.round, patch)) return false;
    const Round& round = *ray.round;
    ray.number = (patch * kRayGranule + static_cast<uint32_t>(item % kRayGranule)) >> bundle_bits;
    if (ray.number >= round.lattice.count) return false;
    ray.importance = 0;

    drawn = round.guide.draw(ray.number, round.lattice.count, round.lattice.key);
    drawn.weight *= round.weight;
    return true;
  }

  /// Starts a ray from the transmitter. False if it would hit nothing.
  RF_HD bool launch(const LatticePoint& point, const float* aim, float weight, MapRay<1>& ray) const {
    if (!ray.round->source->launch(point, aim, weight, ray)) return false;
    ray.focus_m = ray.length_m = ray.walls_db = 0;
    ray.reflections = 0;
    ray.clutter_kept = 1;
    return walls.may_be_hit(ray.origin, ray.direction);
  }

  RF_HD bool launch(const GuidedDraw& drawn, MapRay<1>& ray) const {
    if (!launch(drawn.numbers.point(drawn.key), ray.round->source->site.guided_aim, drawn.weight, ray)) return false;
    if (departures.picks != nullptr) ray.departure = Bearing::of(ray.direction);
    return true;
  }

  /// `General` compiles in terrain, lossy air, clutter, facades, layers, free walls and delays, which cost registers
  /// even when unused.
  template <bool General, int Fields>
  [[nodiscard]] RF_HD Ray next_ray(const MapRay<Fields>& ray) const {
    Ray segment{ray.origin, ray.direction, kFar};
    if (ray.depth == walls.max_depth && (!General || (surface.is_plane() && !walls.are_free && !reflects_on(ray)))) {
      segment.reach = surface.reach_to_plane(segment, ray.focus_m);
    }
    return segment;
  }

  /// Adds a traced segment to the map. `power_at(point, distance)` is what the ray carries there.
  template <bool General, bool Guided, int Fields, class PowerAt>
  RF_HD void deposit(MapRay<Fields>& ray, Hit hit, PowerAt&& power_at) const {
    const Ray segment{ray.origin, ray.direction, hit.distance};
    const float jitter = unit_float(ray.key * kGoldenStep);
    const float importance_before = Guided ? ray.importance : 0;
    const auto power_after = [&](float distance) {
      const float power = power_at(ray.origin + ray.direction * distance, distance);
      return General && power > 0 ? power * square(amplitude_after(ray, distance)) : power;
    };
    const auto kept_after = [&](float distance) {
      return General && has_clutter ? clutter_kept_after(ray, distance) : 1;
    };
    const auto add = [&](uint32_t cell, float distance, float weight) {
      add_term<General, Guided>(ray, cell, distance, power_after(distance) * weight, kept_after(distance));
    };
    if (Guided && surface.kernel_radius_m > 0 && !(surface.is_plane() && surface.is_skimmed_by(segment, ray.focus_m))) {
      surface.for_stretches_in_kernel(segment, [&](const KernelStretch& stretch) {
        // The power changes slowly, but for the rooms, so the point nearest to the crossing stands for all.
        const float sample = clamp_to(stretch.crossing, stretch.begin, stretch.end), power = power_after(sample);
        if (!(power > 0)) return;
        float kept = -1;  // Most stretches serve no cell.
        surface.cross_kernel(segment, stretch, jitter, [&](uint32_t cell, float distance, float weight) {
          if (General && ray.side != Side::outside) weight *= square(indoor_amplitude(distance - sample));
          if (kept < 0) kept = kept_after(sample);
          add_term<General, Guided>(ray, cell, distance, power * weight, kept);
        });
      });
    } else if (General && !surface.is_plane()) {
      surface.cross_terrain(segment, add);
    } else {
      surface.cross_plane(segment, ray.focus_m, jitter, add);
    }
    if (Guided && ray.importance > importance_before) keep_importance(ray);
  }

  /// Sends a ray on from the wall it hit, if there is one and the ray may go on. `Free` compiles in what goes on
  /// beyond the depth.
  template <bool General, bool Free, int Fields>
  RF_HD bool bounce(MapRay<Fields>& ray, Hit hit) const {
    const bool goes_on = Free && walls.are_free && ray.depth < kMaxDepth;
    const bool mirrors_on = Free && reflects_on(ray);
    if (!hit.found() || (ray.depth >= walls.max_depth && !goes_on && !mirrors_on)) return false;
    Exits exits;
    float walls_db = 0;
    if (goes_on) walls_db = ray.walls_db + head_on_loss_db(wall_of(walls.faces, ray.round->slabs, hit.triangle).slab);
    if (Free && ray.depth >= walls.max_depth)
      exits = {mirrors_on || (ray.reflections < walls.max_depth && ray.walls_db <= kMostWallsDb),
               goes_on && walls_db <= kMostWallsDb, false};
    const bool last = ray.depth + 1 == walls.max_depth && !goes_on && !mirrors_on;
    const Branch branch = leave_wall<General, false>(ray, hit, exits, last);
    if (Free && branch == Branch::transmission) ray.walls_db = walls_db;
    if (Free && branch == Branch::reflection) ++ray.reflections;
    return branch != Branch::none;
  }

  /// Takes one of the exits. After the `last` wall only the map matters.
  template <bool General, bool Diffuse, int Fields>
  RF_HD Branch leave_wall(MapRay<Fields>& ray, Hit hit, Exits exits, bool last) const {
    if (General) {
      const float kept = amplitude_after(ray, hit.distance);
      for (Field<float>& field : ray.field) field = field * kept;
    }
    const Ray leg{ray.origin, ray.direction, hit.distance};
    const bool was_outside = ray.side == Side::outside;
    const auto wanted = [&](Vec3f point, Vec3f direction) {
      return (General && !surface.is_plane()) || surface.lies_ahead(point, direction) ||
             (!last && walls.may_be_hit(point, direction));
    };
    const auto meet_faces = [&] {
      return meet_wall<Diffuse, General>(walls, ray.round->slabs, hit, exits, ray, wanted);
    };
    Branch branch = Branch::none;
    if constexpr (General && !Diffuse && Fields == 1) {
      branch = meet_body_or_wall(ray, hit, exits, meet_faces);
    } else {
      branch = meet_faces();
    }
    if (General && has_clutter && was_outside && branch != Branch::none) {
      const ClutterView& clutter = ray.round->source->site.medium.clutter;
      ray.clutter_kept *= square(clutter_amplitude(clutter, leg, wave));
      if (Diffuse && branch == Branch::scattering)
        ray.clutter_kept *= square(clutter.amplitude_of_scattering(ray.origin));
    }
    const float advanced = hit.distance + (branch == Branch::transmission ? static_cast<float>(kOneWallM) : 0);
    ray.focus_m = Diffuse && branch == Branch::scattering ? 0 : ray.focus_m + advanced;
    if (General || Fields > 1) ray.length_m += advanced;
    return branch;
  }

 private:
  template <int Fields>
  RF_HD static void keep_importance(const MapRay<Fields>& ray) {
    ray.round->importances[ray.number * kSlices] =
        static_cast<uint64_t>(min_of(ray.importance, kMostImportance) * kUnitImportance);
  }

  /// Diffracted and scattered rays are too broad for a body's shape to show, and meet only its faces.
  template <class MeetFaces>
  RF_HD Branch meet_body_or_wall(MapRay<1>& ray, Hit hit, Exits exits, const MeetFaces& meet_faces) const {
    const Body* body = ray.side == Side::outside ? walls.bodies.at(hit.triangle) : nullptr;
    const Vec3f last_origin = ray.origin;
    const float arriving_power = ray.field[0].power();
    Branch branch = Branch::none;
    bool is_wall = true;
    if (body != nullptr) {
      const BodyBounce bounce = meet_body(
          walls.bodies, wall_of(walls.faces, ray.round->slabs, hit.triangle), walls.tolerance, ray.round->source->site,
          hit, ray, ray.length_m + hit.distance, {exits.reflection && walls.reflection, walls.transmission});
      is_wall = bounce.is_wall;
      if (!is_wall) branch = bounce.turn(ray);
      if (branch == Branch::reflection) ++ray.depth;
    }
    if (is_wall) branch = meet_faces();
    if (body == nullptr || branch != Branch::reflection) return branch;
    const BodyBounce spread =
        spread_by_body(*body, walls.faces[hit.triangle].normal, ray.round->source->site.wavenumber(),
                       ray.length_m + hit.distance, last_origin, ray);
    if (spread.is_wall) return spread.turn(ray);
    ray.focus_m = -hit.distance;
    // Where an echo goes is left to chance, so rays are drawn to a body before any has reached a cell. All of the
    // source's power would count as one cell.
    if (ray.round->importances != nullptr && probed_depth == kNone) {
      ray.importance += min_of(arriving_power / static_cast<float>(ray.round->lattice.count * kSlices), 1.F);
      keep_importance(ray);
    }
    return spread.turn(ray);
  }

  template <int Fields>
  [[nodiscard]] RF_HD bool reflects_on(const MapRay<Fields>& ray) const {
    return walls.mirrors_are_free && ray.stamina > kLeastStamina && ray.depth < kMostMirrors;
  }

  template <bool General, bool Guided, int Fields>
  RF_HD void add_term(MapRay<Fields>& ray, uint32_t cell, float distance, float bare_term, float kept) const {
    const float term = bare_term * kept;
    if (Guided && probed_depth != kNone) {
      const bool is_free = Fields == 1 && wave == Wave::coherent &&
                           (reflects_on(ray) || (walls.are_free && ray.reflections <= probed_depth));
      if (ray.depth > probed_depth && !is_free) ray.importance += min_of(term * importance_map[cell], 1.F);
      return;
    }
    if (General && kept < 1) ray.round->taken.add(0, cell, bare_term - term);
    if (Guided && ray.round->importances != nullptr) {
      const float share = min_of(term * importance_map[cell], 1e6F), part = share / (1 + share);
      ray.importance += part * std::sqrt(part);
    }
    const ExactSums sums = ray.round->sums;
    sums.add(0, cell, term);
    if (Guided && departures.picks != nullptr)
      departures.add(cell, ray.departure, term, subkey(ray.key ^ bits_as<uint32_t>(distance), cell));
    if (!General || !delays) return;
    const Vec3f point = ray.origin + ray.direction * distance;
    const float excess = (ray.length_m + distance - length(point - ray.round->source->site.position)) / kExcessUnitM;
    if (excess <= 0) return;
    sums.add(1, cell, term * excess);
    sums.add(2, cell, term * square(excess));
  }

  /// `patch` numbers the granules of a bundle.
  RF_HD bool find_round(uint64_t item, const Round*& round, uint32_t& patch) const {
    const uint32_t granule = granule_of(item);
    if (granule >= granules) return false;
    const uint32_t bundle = granule / granules_per_bundle;
    patch = granule - bundle * granules_per_bundle;
    round = rounds + (bundle << bundle_bits) + (static_cast<uint32_t>(item) & ((1U << bundle_bits) - 1));
    return true;
  }

  template <int Fields>
  [[nodiscard]] RF_HD float clutter_kept_after(const MapRay<Fields>& ray, float distance) const {
    if (ray.side != Side::outside) return ray.clutter_kept;
    const ClutterView& clutter = ray.round->source->site.medium.clutter;
    return ray.clutter_kept * square(clutter_amplitude(clutter, {ray.origin, ray.direction, distance}, wave));
  }

  template <int Fields>
  [[nodiscard]] RF_HD static float amplitude_after(const MapRay<Fields>& ray, float distance) {
    return leg_amplitude(ray.round->source->site.medium, {ray.origin, ray.direction, distance},
                         ray.side != Side::outside);
  }
};

/// Reflections and transmissions alone.
template <bool General>
struct SourceRayPass {
  using State = MapRay<1>;
  static constexpr int kMaxRegisters = General ? 96 : 80;

  RoundBatch batch;

  template <class Tracer>
  RF_HD bool start(const Tracer& /*tracer*/, uint64_t item, State& ray, uint32_t& /*segments*/) const {
    LatticePoint point;
    return batch.locate(item, ray, point) && batch.launch(point, ray.round->source->site.aim, 1, ray);
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return batch.next_ray<General>(ray); }

  RF_HD bool advance(State& ray, Hit hit) const {
    // The direct path is evaluated per cell instead.
    if (ray.depth > 0) batch.deposit<General, false>(ray, hit, [&](Vec3f, float) { return ray.field[0].power(); });
    return batch.bounce<General, General>(ray, hit);
  }
};

/// The same with a guide.
struct GuidedSourcePass {
  using State = MapRay<1>;
  static constexpr int kMaxRegisters = 80;

  RoundBatch batch;

  template <class Tracer>
  RF_HD bool start(const Tracer& /*tracer*/, uint64_t item, State& ray, uint32_t& /*segments*/) const {
    GuidedDraw drawn;
    return batch.draw(item, ray, drawn) && batch.launch(drawn, ray);
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return batch.next_ray<true>(ray); }

  RF_HD bool advance(State& ray, Hit hit) const {
    if (ray.depth > 0) batch.deposit<true, true>(ray, hit, [&](Vec3f, float) { return ray.field[0].power(); });
    return batch.bounce<true, true>(ray, hit);
  }
};

}  // namespace rfsim
