#pragma once
// How a launched ray picks one way off a wall, and where it starts again.

#include "geometry/kernel/body.hpp"
#include "geometry/kernel/ray.hpp"
#include "sim/kernel/facade.hpp"
#include "sim/kernel/random.hpp"

namespace rfsim {

/// The walls, as launched rays see them.
struct Walls {
  const Face* faces = nullptr;
  const Lobe* lobes = nullptr;  ///< By material; null switches diffuse rays off.
  Box<float> bounds;            ///< Of the geometry, shrunk by the tolerance.
  float tolerance = 0;
  uint32_t max_depth = 0;
  bool reflection = false, transmission = false;
  bool are_free = false;          ///< See walls_are_free().
  bool mirrors_are_free = false;  ///< See mirrors_are_free().
  BodyView bodies;                ///< Set by those whose rays know of them.

  /// False for a ray on the geometry's bounding box that is heading out.
  [[nodiscard]] RF_HD bool may_be_hit(Vec3f from, Vec3f direction) const {
    return direction.z < 0 ? from.z > bounds.min.z : from.z < bounds.max.z || direction.z == 0;
  }
};

/// `Fields` is 2 for a ray whose polarisation at the start is settled later: one field for each possibility.
template <int Fields>
struct RayState {
  Vec3f origin, direction;
  Field<float> field[Fields];  ///< Its power is what the ray carries, sampling weights included.
  float roulette;              ///< Uniform in [0, 1), and stretched back to that after each choice.
  uint32_t key;
  uint32_t depth;  ///< Interactions so far.
  Side side;
  float stamina;  ///< See stamina_after().
};

/// Beyond the depth, a ray that has met only mirrors goes on while its stamina is above this.
inline constexpr float kLeastStamina = 1e-8F;

/// A ray's stamina starts at 1, and falls as its power does. A steep reflection takes up to 9 dB even off metal, or a
/// closed room would have no end of them. Among facades, what comes late is diffuse.
RF_HD float stamina_after(float stamina, const Wall<float>& wall, float cosine, float reflected_share) {
  return wall.slab.is_facade() ? 0 : stamina * min_of(reflected_share, 1 / (square(1 + cosine) * (1 + cosine)));
}

/// The ways off a wall that a ray has left.
struct Exits {
  bool reflection = true, transmission = true, scattering = false;
  float lobe_rise = 0, lobe_turn = 0;  ///< Uniform numbers for the direction of a diffuse ray.
};

enum class Branch { none, reflection, transmission, scattering };

/// No branch that carries anything is taken less often than about this, or nothing would get through thick walls.
inline constexpr float kLeastBranchShare = 0.25F;

/// Less power than this is no longer safe to divide by.
inline constexpr float kFaintestRay = 1e-30F;
/// The largest roulette number that rounding cannot carry past the last branch.
inline constexpr float kLastRoulette = 1 - 0x1p-22F;
/// Stretching uses up a roulette number's digits within this many choices; later ones get a fresh number.
inline constexpr uint32_t kChoicesPerRoulette = 5;

/// Picks one of three branches with chances in proportion to their powers, floored, and gives the chance.
RF_HD Branch spin_roulette(float reflected, float transmitted, float scattered, float& roulette, float& chance) {
  const float least = kLeastBranchShare * (reflected + transmitted + scattered);
  if (!(least > kFaintestRay)) return Branch::none;
  const float first = reflected > 0 ? max_of(reflected, least) : 0;
  const float second = transmitted > 0 ? max_of(transmitted, least) : 0;
  const float third = scattered > 0 ? max_of(scattered, least) : 0;
  const float total = first + second + third;
  float place = min_of(roulette, kLastRoulette) * total;
  Branch branch = Branch::reflection;
  float width = first;
  if (place >= first) {
    const bool last = third > 0 && place >= first + second;
    branch = last ? Branch::scattering : Branch::transmission;
    place -= last ? first + second : first;
    width = last ? third : second;
  }
  roulette = place / width;
  chance = width / total;
  return branch;
}

/// A distance from a wall that the rounding of a ray of this length cannot undo.
template <class Real>
RF_HD Real clearance_after(Real distance, float tolerance) {
  return max_of(Real(tolerance), distance * 0x1p-20F);
}

/// Where a ray that goes through a wall starts again: beyond all faces that count as this wall.
template <class Real>
RF_HD Vec3<Real> point_behind_wall(Vec3<Real> origin, Real distance, const Incidence<Real>& at, float tolerance) {
  constexpr auto kSkip = static_cast<float>(kOneWallM);
  return origin + at.direction * (distance + kSkip) -
         at.normal * max_of(clearance_after(distance, tolerance) - kSkip * at.cosine, Real(0));
}

/// Where a ray that turns back starts again: a little before the wall, on the stretch known to be free, so that
/// rounding cannot put it behind a neighbouring wall.
template <class Real>
RF_HD Vec3<Real> point_before_wall(Vec3<Real> origin, Real distance, const Incidence<Real>& at, float tolerance) {
  const Real clearance = clearance_after(distance, tolerance);
  const Real back = min_of(distance, clearance / at.cosine);
  return origin + at.direction * (distance - back) + at.normal * max_of(clearance / 2 - back * at.cosine, Real(0));
}

RF_HD Vec3f departure_point(Vec3f origin, float distance, const Incidence<float>& at, float tolerance, bool through) {
  return through ? point_behind_wall(origin, distance, at, tolerance)
                 : point_before_wall(origin, distance, at, tolerance);
}

/// Turns a ray that hit a wall into one of the rays that leave it, chosen by roulette and weighted to be unbiased.
/// `wanted(point, direction)` rules out specular branches that cannot matter, which gives the others more
/// rays. Diffuse rays are compiled in only if `Diffuse`, and facades and layers only if `General`.
template <bool Diffuse, bool General, int Fields, class Wanted>
RF_HD Branch meet_wall(const Walls& walls, const Slab<float>* slabs, Hit hit, Exits exits, RayState<Fields>& ray,
                       Wanted&& wanted) {
  Wall<float> wall = wall_of(walls.faces, slabs, hit.triangle);
  if (!General && wall.slab.kind != WallKind::slab) wall.slab.kind = WallKind::half_space;
  const Incidence<float> at = incidence_of(ray.direction, wall.normal);
  const Vec3f point = ray.origin + at.direction * hit.distance;

  if (General) {
    if (ray.side != Side::outside) exits.reflection = exits.scattering = false;
    exits.transmission = exits.transmission && may_go_through(wall, ray.side);
  }
  const bool reflects = exits.reflection && walls.reflection && wanted(point, at.mirror);
  const bool transmits = exits.transmission && walls.transmission && wanted(point, at.direction);
  const bool scatters = Diffuse && exits.scattering && walls.lobes != nullptr && wall.slab.scattering > 0;
  if (!reflects && !transmits && !scatters) return Branch::none;

  const WallMeeting<float> meeting(at, wall.slab);
  PolarizedPair<float> parts[Fields];
  float te_power = 0, tm_power = 0;
  for (int i = 0; i < Fields; ++i) {
    parts[i] = meeting.split(ray.field[i]);
    te_power += norm(parts[i].te);
    tm_power += norm(parts[i].tm);
  }
  const WallPowers<float> powers = meeting.powers(te_power, tm_power);

  if (ray.depth >= kChoicesPerRoulette) ray.roulette = unit_float(subkey(ray.key, ray.depth));
  float chance = 1;
  const Branch branch = spin_roulette(reflects ? powers.reflected : 0, transmits ? powers.transmitted : 0,
                                      scatters ? powers.scattered : 0, ray.roulette, chance);
  if (branch == Branch::none) return branch;
  const bool through = branch == Branch::transmission;
  ray.origin = departure_point(ray.origin, hit.distance, at, walls.tolerance, through);
  ++ray.depth;
  ray.stamina = branch == Branch::reflection
                    ? stamina_after(ray.stamina, wall, at.cosine, powers.reflected / (te_power + tm_power))
                    : 0;
  if (General && through) ray.side = side_behind(wall, ray.side);

  if constexpr (Diffuse) {
    if (branch == Branch::scattering) {
      const Lobe& lobe = walls.lobes[wall.material];
      const LobeSample sample = sample_lobe(lobe, at.direction, at.normal, exits.lobe_rise, exits.lobe_turn);
      if (sample.weight <= 0) return Branch::none;
      ray.direction = sample.direction;
      for (Field<float>& field : ray.field) {
        field = scattered_field(field, wall.slab, lobe, at.direction, sample.direction, wall.normal) *
                std::sqrt(sample.weight / chance);
      }
      return branch;
    }
  }
  const WallExit<float> exit = meeting.exit(through);
  ray.direction = exit.direction;
  for (int i = 0; i < Fields; ++i) ray.field[i] = meeting.follow_by_chance(parts[i], exit, chance);
  return branch;
}

}  // namespace rfsim
