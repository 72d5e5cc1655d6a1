#pragma once

#include "sim/cpu/wave/lanes.hpp"
#include "sim/map/kernel/ray_pass.hpp"

namespace rfsim::RFSIM_WAVE {

/// A MapRay for each lane, without what all rays of a step share.
struct RayPacket {
  Vectors origin, direction, field_re, field_im;
  Floats roulette, focus_m;
  Ints key;
  Ints member;  ///< Which round of the bundle.

  [[nodiscard]] RF_HD Ray line(int lane) const { return {origin.at(lane), direction.at(lane), kFar}; }
  [[nodiscard]] RF_HD Field<float> field(int lane) const { return {field_re.at(lane), field_im.at(lane)}; }

  [[nodiscard]] RF_HD MapRay<1> ray(int lane, uint32_t depth, const Round* round) const {
    MapRay<1> ray{};
    ray.origin = origin.at(lane);
    ray.direction = direction.at(lane);
    ray.field[0] = field(lane);
    ray.roulette = roulette[lane];
    ray.key = key[lane];
    ray.depth = depth;
    ray.round = round;
    ray.focus_m = focus_m[lane];
    return ray;
  }

  /// Fills some lanes from the lanes `from` of another packet.
  RF_HD void take(Lanes lanes, const RayPacket& other, Ints from) {
    using Row = Floats __attribute__((may_alias));
    auto* rows = reinterpret_cast<Row*>(this);
    const auto* others = reinterpret_cast<const Row*>(&other);
#pragma GCC unroll 16
    for (size_t i = 0; i < sizeof(RayPacket) / sizeof(Floats); ++i) {
      rows[i] = select(lanes, permuted(others[i], from), rows[i]);
    }
  }
};

/// The wall that each ray hit. Waves meet no facades, and take a half-space as a slab of infinite thickness.
struct PacketWalls {
  Vectors normal;
  Floats permittivity_re, permittivity_im, thickness_rad, scattering;
  Ints surface;

  RF_HD void set(Lanes lanes, const Wall<float>& wall, uint32_t surface_id) {
    const Slab<float>& slab = wall.slab;
    for (int i = 0; i < 3; ++i) normal.axis[i] = select(lanes, all(wall.normal[i]), normal.axis[i]);
    permittivity_re = select(lanes, all(slab.permittivity.re), permittivity_re);
    permittivity_im = select(lanes, all(slab.permittivity.im), permittivity_im);
    thickness_rad = select(lanes, all(slab.kind == WallKind::slab ? slab.thickness_rad : INFINITY), thickness_rad);
    scattering = select(lanes, all(slab.scattering), scattering);
    surface = select(lanes, all(static_cast<int32_t>(surface_id)), surface);
  }
};

/// Walls::may_be_hit, from the heights of the rays' origins and directions.
RF_HD Lanes may_be_hit(const Walls& walls, Floats from_z, Floats direction_z) {
  const Lanes falls = below(direction_z, Floats{});
  const Lanes level = ~falls & at_most(direction_z, Floats{});
  return (falls & below(all(walls.bounds.min.z), from_z)) | (~falls & below(from_z, all(walls.bounds.max.z))) | level;
}

/// RoundBatch::bounce for a packet whose rays have had `depth` interactions. Returns the rays that go on.
Lanes bounce_packet(const RoundBatch& batch, uint32_t depth, const PacketWalls& walls, const Floats& distance,
                    RayPacket& packet);

}  // namespace rfsim::RFSIM_WAVE
