#pragma once
// Edges as sources: each is lit by the transmitter directly, or by way of one chain of reflections and transmissions,
// or by another edge that is lit so.

#include "sim/kernel/over_roof.hpp"
#include "sim/kernel/sorted.hpp"
#include "sim/kernel/two_edges.hpp"
#include "sim/map/kernel/source.hpp"

namespace rfsim {

/// The plane dot(normal, p) = offset of one triangle, whose Face has the normal.
struct MirrorFace {
  uint32_t triangle;
  float offset;
};

struct LitEdge {
  static constexpr uint32_t kMostBetween = 2;

  uint32_t edge = kNone;
  uint16_t depth = 0;          ///< Walls in the chain.
  uint16_t foot = 0;           ///< How far along the edge its scout landed, of UINT16_MAX.
  uint32_t transmissions = 0;  ///< Bit i is set if the chain goes through wall i.
  uint32_t chain_key = 0;      ///< The low bits of the hash of its surfaces.
  Vec3f image{};               ///< Of the transmitter, behind the chain's mirrors.
  /// Where each world axis at the transmitter points after the mirrors.
  Vec3f axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
  uint32_t relay = kNone;  ///< The edge that lights it, if any. The chain then leads to that one.
  uint32_t between_count = 0;
  MirrorFace between[kMostBetween] = {};

  /// Before the edge.
  [[nodiscard]] RF_HD uint32_t interactions() const { return depth + (relay == kNone ? 0 : 1 + between_count); }
};

/// A draw from a source's lit edges by their weights.
struct LitEdgePick {
  uint32_t index;
  float fraction;  ///< Of the way along the edge.
  float chance;

  /// At a share `place` of the weights' running sum, among those with a relay or those without.
  RF_HD LitEdgePick(const Source& source, double place, bool is_relayed = false) {
    const uint64_t* sums = source.lit_edge_sums;
    const uint32_t count = source.lit_edge_count + (is_relayed ? source.relayed_count : 0);
    const uint64_t before = is_relayed ? sums[source.lit_edge_count - 1] : 0, total = sums[count - 1] - before;
    const double target = static_cast<double>(before) + place * static_cast<double>(total);
    index = first_not_below(sums, count, clamp_to(static_cast<uint64_t>(target), before, before + total - 1) + 1);
    const uint64_t begin = index == 0 ? 0 : sums[index - 1];
    const auto weight = static_cast<float>(sums[index] - begin);
    fraction = clamp_to(static_cast<float>(target - static_cast<double>(begin)) / weight, 0.F, 1.F);
    chance = weight / static_cast<float>(total);
  }
};

RF_HD Vec3f point_on(const Edge& edge, float fraction) {
  return Line<float>::of(edge).at(fraction * static_cast<float>(edge.length));
}

/// The one way by which a relay reaches a point of its second edge.
struct RelayWay {
  bool exists;
  Vec3f on_first;
  TwoEdgePassage<float> way;  ///< As far as the second edge.

  RF_HD static Vec3f unfolded(const Face* faces, const LitEdge& lit, Vec3f point) {
    for (uint32_t i = lit.between_count; i-- > 0;) {
      const Vec3f normal = faces[lit.between[i].triangle].normal;
      point = point - normal * (2 * (dot(normal, point) - lit.between[i].offset));
    }
    return point;
  }

  RF_HD_OUTLINED static RelayWay to(const Edge* edges, const Face* faces, const LitEdge& lit, float fraction) {
    const auto first = Line<float>::of(edges[lit.relay]);
    const Vec3f landing = unfolded(faces, lit, point_on(edges[lit.edge], fraction));
    const float along = first.touched_between(lit.image, landing);
    const Vec3f before = first.at(along) - lit.image, between = landing - first.at(along);
    TwoEdgePassage<float> way{
        normalized(before), normalized(between), normalized(between), {}, length(before), length(between), 0};
    for (uint32_t i = 0; i < lit.between_count; ++i)
      way.landing = mirrored(way.landing, faces[lit.between[i].triangle].normal);
    return {along >= 0 && along < edges[lit.relay].length && way.between_m > kTwoEdgesApartM, first.at(along), way};
  }
};

RF_HD uint64_t extend_chain(uint64_t chain, uint32_t surface, bool through) {
  return subkey64(chain, uint64_t{surface} * 2 + (through ? 1 : 0));
}

/// The wave that arrives at a point of an edge. By way of a relay, the field is that which reaches the relay.
struct EdgeArrival {
  Vec3f point;  ///< A little off the edge, in the open.
  Vec3f direction;
  Vec3f departure;         ///< From the transmitter.
  float distance_m;        ///< Unfolded.
  float clutter_kept;      ///< As in a MapRay.
  float spreading;         ///< Of its amplitude.
  EdgeField<float> field;  ///< At unit distance.
};

/// What is needed to follow chains to edges.
struct EdgeScene {
  EdgeView edges;
  const uint32_t* surface_of = nullptr;

  /// Whether a wave from `source` meets the edge on its open side.
  [[nodiscard]] RF_HD bool faces(uint32_t edge, Vec3f source) const {
    const Edge& e = edges.edges[edge];
    const WedgeShape<float> wedge = wedge_shape<float>(e);
    return wedge.opens_to(wedge.angle_of(source - e.start.as<float>()));
  }

  /// Traces the one ray that can reach the point `fraction` of the way along a lit edge. False if it does not.
  template <bool MayRelay = true, class Tracer>
  RF_HD bool illuminate(const Tracer& tracer, const Walls& walls, const Source& source, const LitEdge& lit,
                        float fraction, uint32_t ray_key, EdgeArrival& arrival, uint32_t& segments) const {
    const bool is_relayed = MayRelay && lit.relay != kNone;
    const Edge& edge = edges.edges[is_relayed ? lit.relay : lit.edge];
    Vec3f on_edge = point_on(edge, fraction);
    if (is_relayed) {
      const RelayWay relay = RelayWay::to(edges.edges, walls.faces, lit, fraction);
      if (!relay.exists) return false;
      on_edge = relay.on_first;
    }
    arrival.point = on_edge + clear_of(edge, walls.tolerance);
    arrival.distance_m = max_of(length(on_edge - lit.image), source.site.wavelength_m);
    const Vec3f last = normalized(on_edge - lit.image);

    Ray ray{source.site.position,
            normalized(Vec3f{dot(lit.axes[0], last), dot(lit.axes[1], last), dot(lit.axes[2], last)}), 0};
    arrival.departure = ray.direction;
    Field<float> field = source.emit(ray.direction, ray_key, 1);
    arrival.clutter_kept = 1;
    float remaining = arrival.distance_m;
    uint64_t chain = 0;
    bool inside = source.site.in_building;
    for (uint32_t wall = 0;; ++wall) {
      const bool arriving = wall == lit.depth;
      if (arriving && (inside || static_cast<uint32_t>(chain) != lit.chain_key)) return false;
      ray.reach = arriving ? length(arrival.point - ray.origin) : remaining;
      if (!(ray.reach > 0)) return false;
      if (arriving) ray.direction = (arrival.point - ray.origin) / ray.reach;
      const Hit hit = tracer.closest(ray);
      ++segments;
      if (hit.found() == arriving) return false;
      const Ray leg{ray.origin, ray.direction, hit.distance};
      field = field * medium_amplitude(source.site.medium, leg);
      if (!inside) arrival.clutter_kept *= square(clutter_amplitude(source.site.medium.clutter, leg, Wave::coherent));
      if (arriving) break;
      if (inside) {
        field = field * indoor_amplitude(hit.distance);
        inside = !wall_of(walls.faces, source.site.slabs, hit.triangle).slab.is_facade();
      }
      const bool through = (lit.transmissions >> wall & 1) != 0;
      chain = extend_chain(chain, surface_of[hit.triangle], through);
      remaining -= hit.distance;
      take_branch(walls, source.site.slabs, hit, through, ray, field);
    }
    arrival.direction = last;
    arrival.spreading = 1 / arrival.distance_m;
    arrival.field = EdgeField<float>::of(field, edge_basis(wedge_shape<float>(edge), last));
    if (!is_relayed) return true;
    segments += 1 + lit.between_count;
    arrival = relayed(tracer, *this, walls.faces, walls.tolerance, source.site.medium, lit, fraction, arrival);
    return arrival.spreading > 0;
  }

 private:
  /// Goes on from the relay to its second edge. The spreading is 0 if something is in the way.
  template <class Tracer>
  RF_HD_OUTLINED static EdgeArrival relayed(const Tracer& tracer, EdgeScene scene, const Face* faces, float tolerance,
                                            const MediumView& medium, const LitEdge& lit, float fraction,
                                            EdgeArrival arrival) {
    const Edge& second = scene.edges.edges[lit.edge];
    const TwoEdgePassage<float> way = RelayWay::to(scene.edges.edges, faces, lit, fraction).way;
    const Vec3f end = point_on(second, fraction) + clear_of(second, tolerance);
    Ray ray = ray_between(arrival.point, RelayWay::unfolded(faces, lit, end));
    float kept = 1;
    arrival.spreading = 0;
    for (uint32_t mirror = 0;; ++mirror) {
      const bool arriving = mirror == lit.between_count;
      if (arriving) ray = ray_between(ray.origin, end);
      const Hit hit = tracer.closest(ray);
      if (hit.found() == arriving) return arrival;
      const Ray leg{ray.origin, ray.direction, hit.distance};
      kept *= medium_amplitude(medium, leg);
      arrival.clutter_kept *= square(clutter_amplitude(medium.clutter, leg, Wave::coherent));
      if (arriving) break;
      if (scene.surface_of[hit.triangle] != scene.surface_of[lit.between[mirror].triangle]) return arrival;
      const Incidence<float> at = incidence_of(ray.direction, faces[hit.triangle].normal);
      ray = {departure_point(ray.origin, hit.distance, at, tolerance, false), at.mirror, ray.reach - hit.distance};
    }
    arrival.point = end;
    arrival.direction = way.landing;
    arrival.distance_m = way.before_m + way.between_m;
    arrival.spreading = kept * inverse_sqrt(way.before_m * way.between_m * arrival.distance_m);
    return arrival;
  }

  RF_HD static void take_branch(const Walls& walls, const Slab<float>* slabs, Hit hit, bool through, Ray& ray,
                                Field<float>& field) {
    const Wall<float> wall = wall_of(walls.faces, slabs, hit.triangle);
    const Incidence<float> at = incidence_of(ray.direction, wall.normal);
    const WallMeeting<float> meeting(at, wall.slab);
    const WallExit<float> exit = meeting.exit(through);
    field = meeting.follow(field, exit);
    ray.origin = departure_point(ray.origin, hit.distance, at, walls.tolerance, through);
    ray.direction = exit.direction;
  }
};

}  // namespace rfsim
