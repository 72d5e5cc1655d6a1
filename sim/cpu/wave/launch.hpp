#pragma once
// How a packet of rays starts, and how it meets the map.

#include "sim/cpu/wave/packet.hpp"

namespace rfsim::RFSIM_WAVE {

struct PacketPoints {
  Floats u, v, roulette;
  Ints key;
};

RF_HD void place_lane(Lattice lattice, uint32_t ray, PacketPoints& points, int lane) {
  LatticePoint point{};
  lattice.place_ray(ray, point);
  points.u[lane] = point.u;
  points.v[lane] = point.v;
  points.roulette[lane] = point.roulette;
  points.key[lane] = static_cast<int32_t>(point.key);
}

/// With the field of an isotropic, vertical antenna, whose power is the ray's weight.
RF_HD void launch_lane(const float* aim, const PacketPoints& points, RayPacket& packet, int lane) {
  const AimedRay ray = AimedRise(aim, points.u[lane]).ray(points.v[lane], 1);
  packet.direction.set(lane, ray.direction);
  packet.field_re.set(lane, radiated_field(AntennaModel{}, ray.direction, 0) * std::sqrt(ray.weight));
}

/// Starts the rays of the slots from `first_slot` on, and returns those that may hit something.
[[gnu::noinline]] inline Lanes launch_packet(const Round& round, const Walls& walls, uint32_t first_slot,
                                             RayPacket& packet) {
  const Lattice lattice = round.lattice;
  const Source& source = *round.source;
  Ints rays;
  RFSIM_EACH_LANE rays[lane] = static_cast<int32_t>(lattice.ray_in_slot(first_slot + lane));
  Lanes alive = below(rays, all(static_cast<int32_t>(lattice.count)));
  if (alive == 0) return 0;
  PacketPoints points;
  RFSIM_EACH_LANE place_lane(lattice, rays[lane], points, lane);
  const float* aim = source.site.aim;
  RFSIM_EACH_LANE launch_lane(aim, points, packet, lane);
  for (int i = 0; i < 3; ++i) packet.origin.axis[i] = all(source.site.position[i]);
  packet.field_im = {};
  packet.focus_m = Floats{};
  packet.roulette = points.roulette;
  packet.key = points.key;

  alive &= may_be_hit(walls, packet.origin.axis[2], packet.direction.axis[2]);
  if (source.site.horizon != nullptr) {
    const float* horizon = source.site.horizon;
    Floats highest;
    RFSIM_EACH_LANE highest[lane] = horizon[horizon_sector(points.v[lane])];
    alive &= at_most(packet.direction.axis[2], highest);
  }
  if (source.antenna.plain && source.antenna.elements() == 1) return alive;
  for (Lanes left = alive; left != 0; left &= left - 1) {
    const int lane = first_of(left);
    const Field<float> field = source.emit(packet.direction.at(lane), packet.key[lane], packet.field(lane).power());
    packet.field_re.set(lane, field.re);
    packet.field_im.set(lane, field.im);
  }
  return alive;
}

RF_HD float reach_of_lane(const MapSurface& surface, const RayPacket& packet, int lane) {
  return surface.reach_to_plane(packet.line(lane), packet.focus_m[lane]);
}

/// How far the rays of the last depth must be followed.
RF_HD Floats last_reach(MapSurface surface, const RayPacket& packet) {
  Floats reach;
  RFSIM_EACH_LANE reach[lane] = reach_of_lane(surface, packet, lane);
  return reach;
}

/// Where each ray's line meets the map's plane.
struct PacketCrossings {
  Floats distance;
  Vectors point;
  Floats term;
  Ints skims;  ///< 1 for a ray that counts along the plane's thickness instead.
};

RF_HD void cross_lane(const MapSurface& surface, const RayPacket& packet, PacketCrossings& out, int lane) {
  const Ray ray = packet.line(lane);
  const float distance = surface.distance_to_plane(ray);
  out.distance[lane] = distance;
  out.point.set(lane, ray.origin + ray.direction * distance);
  out.term[lane] = packet.field(lane).power() * (1 / std::abs(ray.direction.z));
  out.skims[lane] = surface.is_skimmed_by(ray, packet.focus_m[lane]) ? 1 : 0;
}

RF_HD void cross_packet(MapSurface surface, const RayPacket& packet, PacketCrossings& out) {
  RFSIM_EACH_LANE cross_lane(surface, packet, out, lane);
}

}  // namespace rfsim::RFSIM_WAVE
