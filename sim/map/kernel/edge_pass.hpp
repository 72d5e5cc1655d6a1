#pragma once
// Diffracted rays: a point on a lit edge, a direction on its Keller cone, and then the life of any other ray.

#include "sim/kernel/cone_sampling.hpp"
#include "sim/map/kernel/lit_edge.hpp"
#include "sim/map/kernel/ray_pass.hpp"

namespace rfsim {

/// The way by a relay is worked out again wherever its ray deposits.
RF_HD_OUTLINED inline EdgeMatrix<float> relayed_coefficient(const Edge* edges, const Face* faces,
                                                            EdgeMedia<float> media, const LitEdge& lit, float fraction,
                                                            Vec3f outgoing, float after_m) {
  TwoEdgePassage<float> way = RelayWay::to(edges, faces, lit, fraction).way;
  way.outgoing = outgoing;
  way.after_m = after_m;
  auto between = BetweenEdges<float>::leaving(edges[lit.relay], way.leaving);
  Vec3f direction = way.leaving;
  for (uint32_t i = 0; i < lit.between_count; ++i) {
    const Wall<float> wall = wall_of(faces, media.slabs, lit.between[i].triangle);
    const WallMeeting<float> meeting(incidence_of(direction, wall.normal), wall.slab);
    between.soft = meeting.follow(between.soft, meeting.reflection());
    between.hard = meeting.follow(between.hard, meeting.reflection());
    between.turn_at(wall.normal);
    direction = meeting.reflection().direction;
  }
  return two_edge_coefficient<float>(edges[lit.relay], edges[lit.edge], media, way, between).matrix;
}

RF_HD_OUTLINED inline float relayed_share_in_roofs(const Edge* edges, const Source& source, uint32_t lit_edge,
                                                   Vec3f point) {
  const LitEdge& lit = source.lit_edges[lit_edge];
  return share_in_roof_path(edges[lit.relay], edges + lit.edge, source.site.position, point, source.site.wavenumber());
}

/// Rays by way of a relay are few and slow, and have a pass of their own so that the others need not carry them.
template <bool General, bool Relayed>
struct EdgeRays {
  static constexpr int kMaxRegisters = Relayed ? 128 : (General ? 96 : 64);

  /// The wedge's coefficient depends on how far the ray goes afterwards, so the ray carries a unit soft and a unit
  /// hard field, and they are combined where it deposits.
  struct State : MapRay<2> {
    uint32_t edge;
    EdgePassage<float> way;     ///< Without the length after the edge.
    EdgeField<float> arriving;  ///< With all sampling weights.
    uint32_t relayed;           ///< Its lit edge.
    float fraction;
  };

  RoundBatch batch;
  EdgeScene scene;
  const uint8_t* indoor = nullptr;

  template <class Tracer>
  RF_HD bool start(const Tracer& tracer, uint64_t item, State& ray, uint32_t& segments) const {
    GuidedDraw drawn;
    if (!batch.draw(item, ray, drawn)) return false;
    const uint32_t* axis = drawn.numbers.axis;
    const Source& source = *ray.round->source;
    ray.key = drawn.key;

    const LitEdgePick pick(source, (axis[kAlongAxis] + 0.5) * 0x1p-32, Relayed);
    const LitEdge& lit = source.lit_edges[pick.index];
    const Edge& edge = scene.edges.edges[lit.edge];
    const WedgeShape<float> wedge = wedge_shape<float>(edge);
    EdgeArrival arrival;
    if (!scene.illuminate<Relayed>(tracer, batch.walls, source, lit, pick.fraction, ray.key, arrival, segments))
      return false;

    if (batch.departures.picks != nullptr) ray.departure = Bearing::of(arrival.departure);
    ConeRay cone;
    if (!cone.draw(wedge, arrival.direction, unit_float(axis[kAroundAxis]))) return false;
    ray.origin = arrival.point;
    ray.direction = cone.direction;

    // The tube from a length dl of edge into an angle dphi carries |D E|^2 sin^2(beta) dl dphi / (4 pi).
    const float weight = cone.sin_squared * static_cast<float>(edge.length) /
                         (4 * kPi<float> * pick.chance * cone.density) * drawn.weight;
    const float scale = std::sqrt(weight) * arrival.spreading;
    const EdgeBasis<float> out = edge_basis(wedge, ray.direction);
    ray.arriving = {arrival.field.soft * scale, arrival.field.hard * scale};
    ray.field[0] = {out.soft, {}};
    ray.field[1] = {out.hard, {}};
    ray.edge = lit.edge;
    ray.relayed = pick.index;
    ray.fraction = pick.fraction;
    ray.way = {arrival.direction, ray.direction, arrival.distance_m, 0};
    ray.length_m = arrival.distance_m;
    ray.clutter_kept = arrival.clutter_kept;
    // An upright edge keeps a ray's slope; any other spreads rays up and down from itself.
    const auto is_upright = [&](uint32_t index) { return std::abs(scene.edges.edges[index].direction.z) > 0.9999; };
    ray.focus_m = is_upright(lit.edge) && (!Relayed || is_upright(lit.relay)) ? arrival.distance_m : 0;
    ray.depth = lit.interactions() + 1;
    ray.roulette = unit_float(axis[kRouletteAxis]);
    ray.side = Side::outside;
    ray.stamina = 0;
    return true;
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return batch.next_ray<General>(ray); }

  RF_HD bool advance(State& ray, Hit hit) const {
    batch.deposit<General, true>(ray, hit, [&](Vec3f point, float distance) {
      const float own = 1 - share_in_roofs(ray, point);
      return own > 0 ? square(own) * power_after(ray, distance) : 0;
    });
    return batch.bounce<General, false>(ray, hit);
  }

 private:
  [[nodiscard]] RF_HD float share_in_roofs(const State& ray, Vec3f point) const {
    const Source& source = *ray.round->source;
    if (ray.depth != (Relayed ? 2 : 1) || !source.site.over_roof) return 0;
    const uint32_t cell = batch.surface.cell_at(point);
    if (cell != kNone && batch.surface.around(indoor, cell) == Neighbourhood::all) return 0;
    if (Relayed) return relayed_share_in_roofs(scene.edges.edges, source, ray.relayed, point);
    return share_in_roof_path(scene.edges.edges[ray.edge], nullptr, source.site.position, point,
                              source.site.wavenumber());
  }

  /// What the ray carries at a distance from its origin.
  [[nodiscard]] RF_HD float power_after(const State& ray, float distance) const {
    const Source& source = *ray.round->source;
    const EdgeMedia<float> media{ray.round->slabs, source.site.wavenumber(), batch.walls.transmission};
    EdgePassage<float> way = ray.way;
    way.after_m = ray.length_m - way.before_m + distance;
    const EdgeMatrix<float> coefficient =
        !Relayed ? edge_coefficient(scene.edges.edges[ray.edge], media, way)
                 : relayed_coefficient(scene.edges.edges, batch.walls.faces, media, source.lit_edges[ray.relayed],
                                       ray.fraction, way.outgoing, way.after_m);
    return (coefficient * ray.arriving).along(ray.field[0], ray.field[1]).power();
  }
};

template <bool General>
struct EdgeRayPass : EdgeRays<General, false> {};
struct RelayedRayPass : EdgeRays<true, true> {};

}  // namespace rfsim
