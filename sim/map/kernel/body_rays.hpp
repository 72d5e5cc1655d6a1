#pragma once
// What bodies do to a map. Its rays carry power, so each body sends them where its echo's power goes.

#include "sim/kernel/physical_optics.hpp"
#include "sim/kernel/rounds.hpp"
#include "sim/kernel/sensing_targets.hpp"
#include "sim/map/kernel/source.hpp"

namespace rfsim {

/// The share of a source's power that arrives along a blocked line, if only round bodies stand in it; else -1.
template <class Tracer>
RF_HD_OUTLINED float share_behind_rounds(const Tracer& tracer, BodyView bodies, const Face* faces, const Source& source,
                                         Ray line, bool transmits) {
  const Vec3d from = line.origin.as<double>(), direction = line.direction.as<double>(),
              to = from + direction * double{line.reach};
  Field<float> fields[2] = {source.emit(line.direction, 0, 1), source.emit(line.direction, 1, 1)};
  const float sent = fields[0].power() + fields[1].power();
  const Body* passed = nullptr;
  for (Ray ray = line; ray.reach > 0;) {
    const Hit hit = tracer.closest(ray);
    if (!hit.found()) break;
    const Body* round = bodies.round_at(hit.triangle);
    if (round == nullptr || round->holds(from) || round->holds(to)) return -1;
    const RoundWay way(*round, from, to);
    if (round != passed && way.shadows()) {
      const Slab<float> wall = wall_of(faces, source.site.slabs, round->face).slab;
      const PolarizedPair<float> left = way.in_shadow(wall, source.site.wavenumber(), transmits);
      for (Field<float>& field : fields)
        field = field_in_shadow(field, left, way.te_across(direction, true), direction);
    }
    passed = round;
    const float advance = hit.distance + static_cast<float>(kOneWallM);
    ray = {ray.origin + ray.direction * advance, ray.direction, ray.reach - advance};
  }
  return sent > 0 ? (fields[0].power() + fields[1].power()) / sent : 0;
}

/// What the direct path needs to pass round bodies.
struct RoundShadows {
  BodyView bodies;
  const Face* faces = nullptr;
  bool transmits = false;

  /// Negative if the line is blocked for good.
  template <class Tracer>
  RF_HD float share_along(const Tracer& tracer, const Source& source, Ray line, bool is_blocked) const {
    if (!is_blocked) return 1;
    return bodies.has_rounds ? share_behind_rounds(tracer, bodies, faces, source, line, transmits) : -1;
  }
};

/// A ray that has met a body.
struct BodyBounce {
  Branch branch;
  Vec3f origin, direction;
  Field<float> field;
  bool is_wall = false;  ///< Then it has only met one of its faces, as any wall.

  RF_HD Branch turn(RayState<1>& ray) const {
    ray.origin = origin;
    ray.direction = direction;
    ray.field[0] = field;
    return branch;
  }
};

namespace body_detail {

/// Through its shadow goes what an absorbing strip as wide would leave far behind it.
RF_HD BodyBounce off_round(const Body& round, const Wall<float>& wall, Vec3f point, const RayState<1>& ray,
                           float before_m, float wavenumber, Exits exits, float roulette) {
  const Vec3d own = round.to_own(point.as<double>() - round.center);
  const Vec3f normal =
      normalized(round.from_own({own.x, own.y, round.kind == BodyKind::sphere ? own.z : 0})).as<float>();
  Incidence<float> at = incidence_of(ray.direction, normal);
  at.from_behind = dot(ray.direction, wall.normal) > 0;
  const WallMeeting<float> meeting(at, wall.slab);
  const Field<float> reflected = meeting.follow(ray.field[0], meeting.reflection());
  const float aside = static_cast<float>(round.half.x) * sqrt(wavenumber / before_m);
  const float round_it = square(2 * static_cast<float>(kInverseRootTwoPi)) * norm(fresnel_tail(aside)) *
                         fading(aside, kCornerFadesFrom, kCornerFadesTo);
  const float passed = max_of(round_it, exits.transmission ? square(meeting.transmission().most_power()) : 0);
  float chance = 1;
  const Branch branch =
      spin_roulette(exits.reflection ? reflected.power() : 0, passed * ray.field[0].power(), 0, roulette, chance);
  if (branch == Branch::reflection) return {branch, point, at.mirror, reflected * inverse_sqrt(chance)};
  return {branch, point, ray.direction, ray.field[0] * sqrt(passed / chance)};
}

RF_HD Vec3f any_direction(uint32_t key) {
  const float z = 2 * unit_float(subkey(key, 0)) - 1;
  const Complex<float> around = phasor(2 * kPi<float> * unit_float(subkey(key, 1))) * sqrt(1 - z * z);
  return {around.re, around.im, z};
}

/// The rays that it stops share its cross-section, which takes the area that it shows from that of its bounds.
RF_HD BodyBounce off_target(const Body& target, const RayState<1>& ray, uint32_t key) {
  const Vec3f outgoing = any_direction(key);
  const Vec3f own = target.to_own(-ray.direction.as<double>()).as<float>(), half = target.half.as<float>();
  const Vec3f sides{4 * half.y * half.z, 4 * half.x * half.z, 4 * half.x * half.y};
  const float fill = min_of(target.area_m2 / (2 * (sides.x + sides.y + sides.z)), 1.F);
  const float shown_m2 = dot(Vec3f{abs(own.x), abs(own.y), abs(own.z)}, sides) *
                         (min_of(min_of(half.x, half.y), half.z) < 1e-3F ? 1 : fill);
  const float share =
      cross_section_m2(target.cross_section, own, target.to_own(outgoing.as<double>()).as<float>()) / shown_m2;
  return {Branch::reflection, target.center.as<float>(), outgoing,
          turned_by_conductor(ray.field[0], ray.direction, outgoing) * sqrt(share)};
}

/// An angle from the pattern sinc^2 of an aperture, in units of the wavelength over pi times its width. It is drawn
/// from Cauchy's density, and `weight` takes the rest.
RF_HD float draw_sinc_squared(uint32_t bits, float& weight) {
  const float x = tan(kPi<float> * 0.999F * (unit_float(bits) - 0.5F));
  weight *= abs(x) < 1e-3F ? 1 : square(phasor(x).im) * (1 + 1 / square(x));
  return x;
}

}  // namespace body_detail

/// At a round body or a target. Inside one, a ray goes through the faces as if they were not there.
RF_HD_OUTLINED inline BodyBounce meet_body(BodyView bodies, Wall<float> wall, float tolerance, const SiteView& site,
                                           Hit hit, RayState<1> ray, float before_m, Exits exits) {
  const Body* own = bodies.at(hit.triangle);
  const Body* body = own->kind == BodyKind::target ? own : bodies.round_at(hit.triangle);
  const bool is_inside = body != nullptr && body->holds(ray.origin.as<double>());
  if (body == nullptr || body->holds(site.position.as<double>()) || (body != own && !is_inside))
    return {Branch::none, {}, {}, {}, true};
  const Incidence<float> at = incidence_of(ray.direction, wall.normal);
  const Vec3f point = ray.origin + ray.direction * hit.distance,
              step = at.normal * clearance_after(hit.distance, tolerance);
  if (is_inside) return {Branch::transmission, point - step, ray.direction, ray.field[0]};
  const uint32_t key = subkey(subkey(~ray.key, hit.triangle), ray.depth);
  if (body->kind == BodyKind::target)
    return exits.reflection ? body_detail::off_target(*body, ray, key) : BodyBounce{Branch::none, {}, {}, {}};
  BodyBounce bounce =
      body_detail::off_round(*body, wall, point, ray, before_m, site.wavenumber(), exits, unit_float(key));
  bounce.origin = bounce.branch == Branch::reflection ? point + step : point - step;
  return bounce;
}

/// Spreads a ray that a body has reflected, as its size spreads the echo. That tells only far from it.
RF_HD_OUTLINED inline BodyBounce spread_by_body(const Body& body, Vec3f normal, float wavenumber, float before_m,
                                                Vec3f last_origin, RayState<1> ray) {
  using body_detail::draw_sinc_squared;
  const bool is_wall =
      body.holds(last_origin.as<double>()) || !(small_share(body.mirror_side_mm, before_m, wavenumber) > 0);
  if (is_wall || body.kind == BodyKind::sphere || body.kind == BodyKind::target)
    return {Branch::reflection, ray.origin, ray.direction, ray.field[0], is_wall};
  const uint32_t key = subkey(~ray.key, ray.depth);
  if (dot(normal, ray.direction) < 0) normal = -normal;
  Vec3f axes[2] = {body.axes[0].as<float>(), body.axes[1].as<float>()};
  const float fill = sqrt(body.area_m2 / static_cast<float>(4 * body.half.x * body.half.y));
  float halves_m[2] = {static_cast<float>(body.half.x) * fill, static_cast<float>(body.half.y) * fill};
  if (body.kind != BodyKind::plate) {
    axes[0] = body.kind == BodyKind::cylinder ? body.axes[2].as<float>() : perpendicular(normal);
    axes[1] = cross(normal, axes[0]);
    const bool is_flat = body.kind == BodyKind::shell && body.mirror_side_mm > 0;
    halves_m[0] = is_flat ? static_cast<float>(body.mirror_side_mm) / 2e3F
                          : static_cast<float>(body.kind == BodyKind::shell ? length(body.half) : body.half.z);
    halves_m[1] = body.kind == BodyKind::cylinder ? kFar : halves_m[0];
  }
  float weight = 1;
  Vec3f along = ray.direction - normal * dot(ray.direction, normal);
  for (uint32_t i = 0; i < 2; ++i) {
    // The normals of a curved shell lie anywhere between those of its facets.
    const float between = (2 * unit_float(subkey(key, 2 + i)) - 1) * (body.mirror_side_mm > 0 ? 0 : body.crease_rad);
    along = along + axes[i] * (between + (halves_m[i] < kFar
                                              ? draw_sinc_squared(subkey(key, i), weight) / (wavenumber * halves_m[i])
                                              : 0));
  }
  const float rise_squared = 1 - dot(along, along);
  if (!(rise_squared > 0)) return {Branch::none, {}, {}, {}};
  const Vec3f direction = normalized(along + normal * sqrt(rise_squared));
  const Vec3f te = te_axis(ray.direction, direction);
  return {Branch::reflection, ray.origin, direction,
          join_field(split_field(ray.field[0], te, ray.direction), te, direction) * sqrt(weight)};
}

}  // namespace rfsim
