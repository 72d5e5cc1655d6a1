#pragma once
// The steps of SourceRayPass<false> for a packet. There is no physics here: each loop calls the code that the GPU
// runs, and the compiler vectorises it. For that, a lane works on copies in which whatever needs a loop, a call or a
// lookup is switched off by a constant, or has been fetched beforehand. `.ci/run` checks that this still works.

#include "sim/cpu/wave/sheaves.hpp"

namespace rfsim::RFSIM_WAVE {

/// A value in every lane, without the compiler knowing. GCC 12 gives up on a loop that combines a condition on the
/// lane with one that is the same for all.
template <class T>
RF_HD auto varying(T value) {
  auto lanes = all(value);
  asm("" : "+v"(lanes));
  return lanes;
}

struct PacketPoints {
  Floats u, v, weight, roulette;
  Ints key;
};

template <bool Guided>
RF_HD void place_lane(Lattice lattice, uint32_t ray, PacketPoints& points, int lane) {
  if (!Guided) lattice.guide.knots = nullptr;
  LatticePoint point{};
  lattice.place_ray(ray, point);
  points.u[lane] = point.u;
  points.v[lane] = point.v;
  points.weight[lane] = point.weight;
  points.roulette[lane] = point.roulette;
  points.key[lane] = static_cast<int32_t>(point.key);
}

template <bool Guided>
RF_HD void place_packet(const Lattice& lattice, Ints rays, PacketPoints& points) {
  RFSIM_EACH_LANE place_lane<Guided>(lattice, rays[lane], points, lane);
}

RF_HD void launch_lane(Vec3f position, const float* aim, const PacketPoints& points, RayPacket& packet, int lane) {
  Source source{};
  source.position = position;
  source.aim = aim;
  LatticePoint point{};
  point.u = points.u[lane];
  point.v = points.v[lane];
  point.weight = points.weight[lane];
  point.roulette = points.roulette[lane];
  point.key = points.key[lane];
  MapRay<1> ray{};
  source.launch(point, ray);
  packet.set(lane, ray);
}

/// Starts the rays of the slots from `first_slot` on, and returns those that may hit something.
[[gnu::noinline]] inline Lanes launch_packet(const Round& round, const Walls& shared_walls, uint32_t first_slot,
                                             RayPacket& packet) {
  const Lattice lattice = round.lattice;
  const Source& source = *round.source;
  Ints rays;
  RFSIM_EACH_LANE rays[lane] = static_cast<int32_t>(lattice.ray_in_slot(first_slot + lane));
  Lanes alive = below(rays, all(static_cast<int32_t>(lattice.count)));
  if (alive == 0) return 0;
  PacketPoints points;
  if (lattice.guide.knots != nullptr) {
    place_packet<true>(lattice, rays, points);
  } else {
    place_packet<false>(lattice, rays, points);
  }
  const Vec3f position = source.position;
  const float* aim = source.aim;
  RFSIM_EACH_LANE launch_lane(position, aim, points, packet, lane);

  const Walls walls = shared_walls;
  const Floats height = varying(position.z);
  Ints may_hit;
  RFSIM_EACH_LANE may_hit[lane] = walls.may_be_hit({0, 0, height[lane]}, packet.direction.at(lane)) ? 1 : 0;
  alive &= equal(may_hit, all(1));
  if (source.horizon != nullptr) {
    const float* horizon = source.horizon;
    Floats highest;
    RFSIM_EACH_LANE highest[lane] = horizon[horizon_sector(points.v[lane])];
    alive &= at_most(packet.direction.axis[2], highest);
  }
  if (source.antenna.plain && source.antenna.elements() == 1) return alive;
  // So far the field is an isotropic antenna's, whose power is the ray's weight.
  for (Lanes left = alive; left != 0; left &= left - 1) {
    const int lane = first_of(left);
    MapRay<1> ray = packet.ray(lane, 0, &round);
    ray.field[0] = source.emit(ray.direction, ray.key, ray.field[0].power());
    packet.set(lane, ray);
  }
  return alive;
}

RF_HD float reach_of_lane(const RoundBatch& batch, const RayPacket& packet, int lane) {
  return batch.next_ray<false>(packet.ray(lane, batch.walls.max_depth, nullptr)).reach;
}

/// How far the rays of the last depth must be followed.
RF_HD Floats last_reach(RoundBatch batch, const RayPacket& packet) {
  Floats reach;
  RFSIM_EACH_LANE reach[lane] = reach_of_lane(batch, packet, lane);
  return reach;
}

/// How each ray meets the map's plane.
struct PacketCrossings {
  Ints pierces, skims;  ///< 0 or 1.
  Vectors point;
  Floats term;
};

RF_HD void cross_lane(const MapSurface& surface, const RayPacket& packet, float reach, PacketCrossings& out, int lane) {
  const MapRay<1> ray = packet.ray(lane, 0, nullptr);
  const Ray segment{ray.origin, ray.direction, reach};
  float distance = 0, weight = 0;
  out.pierces[lane] = surface.pierce_plane(segment, distance, weight);
  out.skims[lane] = surface.is_skimmed_by(segment, ray.focus_m) ? 1 : 0;
  out.point.set(lane, ray.origin + ray.direction * distance);
  out.term[lane] = ray.field[0].power() * weight;
}

RF_HD void cross_packet(MapSurface surface, const RayPacket& packet, Floats reach, PacketCrossings& out) {
  RFSIM_EACH_LANE cross_lane(surface, packet, reach[lane], out, lane);
}

/// The wall that each ray hit.
struct PacketWalls {
  Vectors normal;
  Floats permittivity_re, permittivity_im, thickness_rad, scattering;
  Ints surface;

  RF_HD void set(Lanes lanes, const Face& face, const Slab<float>& slab, uint32_t surface_id) {
    for (int i = 0; i < 3; ++i) normal.axis[i] = select(lanes, all(face.normal[i]), normal.axis[i]);
    permittivity_re = select(lanes, all(slab.permittivity.re), permittivity_re);
    permittivity_im = select(lanes, all(slab.permittivity.im), permittivity_im);
    thickness_rad = select(lanes, all(slab.thickness_rad), thickness_rad);
    scattering = select(lanes, all(slab.scattering), scattering);
    surface = select(lanes, all(static_cast<int32_t>(surface_id)), surface);
  }
};

RF_HD int32_t bounce_lane(RoundBatch batch, int32_t branches, uint32_t depth, const PacketWalls& walls, float distance,
                          RayPacket& packet, int lane) {
  const Face face{walls.normal.at(lane), 0};
  const Slab<float> slab{
      {walls.permittivity_re[lane], walls.permittivity_im[lane]}, walls.thickness_rad[lane], walls.scattering[lane]};
  Round round{};
  round.slabs = &slab;
  batch.walls.faces = &face;
  batch.walls.reflection = (branches & 2) != 0;
  batch.walls.transmission = (branches & 4) != 0;
  MapRay<1> ray = packet.ray(lane, depth, &round);
  const bool goes_on = batch.bounce<false, false>(ray, {distance, 0});
  packet.set(lane, ray);
  return goes_on ? 1 : 0;
}

/// Returns the rays that go on.
[[gnu::noinline]] inline Lanes bounce_packet(const RoundBatch& shared_batch, uint32_t depth, const PacketWalls& walls,
                                             Floats distance, RayPacket& packet) {
  const RoundBatch batch = shared_batch;
  // Above the lowest bit, which GCC would read as a bool and could not vectorise.
  const Ints branches = varying((batch.walls.reflection ? 2 : 0) + (batch.walls.transmission ? 4 : 0));
  const Ints depths = varying(static_cast<int32_t>(depth));
  Ints goes_on;
  RFSIM_EACH_LANE goes_on[lane] = bounce_lane(batch, branches[lane], depths[lane], walls, distance[lane], packet, lane);
  return equal(goes_on, all(1));
}

}  // namespace rfsim::RFSIM_WAVE
