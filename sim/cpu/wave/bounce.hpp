#pragma once
// Sends a packet off its walls: the wall model of sim/kernel, with a lane for each ray, and `meet_wall`'s choice
// between reflection and transmission. Included once for each instruction set, by a file compiled wholly for it.

#include "sim/cpu/wave/packet.hpp"
#include "sim/cpu/wave/wide.hpp"

namespace rfsim::RFSIM_WAVE {

/// The lanes in which a ray from `point` can still add to the map.
RF_HD Lanes wanted(const RoundBatch& batch, bool is_last, const Vec3w& point, const Vec3w& direction) {
  const Wide rise = batch.surface.z - point.z;
  const Lanes meets_plane = (rise * direction.z > 0) | (abs(rise) <= batch.surface.half_thickness);
  return is_last ? meets_plane : meets_plane | may_be_hit(batch.walls, point.z.lanes, direction.z.lanes);
}

// NOLINTNEXTLINE(misc-definitions-in-headers): see above.
Lanes bounce_packet(const RoundBatch& batch, uint32_t depth, const PacketWalls& walls, const Floats& distance,
                    RayPacket& packet) {
  const Vec3w origin = wide(packet.origin);
  const Incidence<Wide> at = incidence_of(wide(packet.direction), wide(walls.normal));
  const Vec3w point = origin + at.direction * distance;
  const bool is_last = depth + 1 == batch.walls.max_depth;
  const Lanes reflects = batch.walls.reflection ? wanted(batch, is_last, point, at.mirror) : 0;
  const Lanes transmits = batch.walls.transmission ? wanted(batch, is_last, point, at.direction) : 0;
  if ((reflects | transmits) == 0) return 0;

  const WallMeeting<Wide> meeting(
      at, {{walls.permittivity_re, walls.permittivity_im}, walls.scattering, {walls.thickness_rad}, WallKind::slab});
  const PolarizedPair<Wide> parts = meeting.split({wide(packet.field_re), wide(packet.field_im)});
  const WallPowers<Wide> powers = meeting.powers(norm(parts.te), norm(parts.tm));

  if (depth >= kChoicesPerRoulette) RFSIM_EACH_LANE packet.roulette[lane] = unit_float(subkey(packet.key[lane], depth));
  const Wide reflected = pick(reflects, powers.reflected, 0), transmitted = pick(transmits, powers.transmitted, 0);
  const Wide least = kLeastBranchShare * (reflected + transmitted);
  const Wide first = pick(reflected > 0, max_of(reflected, least), 0);
  const Wide second = pick(transmitted > 0, max_of(transmitted, least), 0);
  const Wide place = min_of(packet.roulette, kLastRoulette) * (first + second);
  const Lanes through = first <= place;
  const Wide width = pick(through, second, first);
  packet.roulette = (pick(through, place - first, place) / width).lanes;

  const WallExit<Wide> exit = pick(through, meeting.transmission(), meeting.reflection());
  const Field<Wide> field = meeting.follow_by_chance(parts, exit, width / (first + second));
  const float tolerance = batch.walls.tolerance;
  packet.origin = vectors_of(pick(through, point_behind_wall<Wide>(origin, distance, at, tolerance),
                                  point_before_wall<Wide>(origin, distance, at, tolerance)));
  packet.direction = vectors_of(exit.direction);
  packet.field_re = vectors_of(field.re);
  packet.field_im = vectors_of(field.im);
  packet.focus_m += distance + pick(through, static_cast<float>(kOneWallM), 0).lanes;
  return least > kFaintestRay;
}

}  // namespace rfsim::RFSIM_WAVE
