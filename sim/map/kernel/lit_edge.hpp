#pragma once
// Edges as sources: each is lit by the transmitter directly, or by way of one chain of reflections and transmissions.

#include "sim/kernel/over_roof.hpp"
#include "sim/map/kernel/source.hpp"

namespace rfsim {

struct LitEdge {
  uint32_t edge = kNone;
  uint16_t depth = 0;          ///< Walls in the chain.
  uint16_t foot = 0;           ///< How far along the edge its scout landed, of UINT16_MAX.
  uint32_t transmissions = 0;  ///< Bit i is set if the chain goes through wall i.
  uint32_t chain_key = 0;      ///< The low bits of the hash of its surfaces.
  Vec3f image{};               ///< Of the transmitter, behind the chain's mirrors.
  /// Where each world axis at the transmitter points after the mirrors.
  Vec3f axes[3] = {{1, 0, 0}, {0, 1, 0}, {0, 0, 1}};
};

RF_HD uint64_t extend_chain(uint64_t chain, uint32_t surface, bool through) {
  return subkey64(chain, uint64_t{surface} * 2 + (through ? 1 : 0));
}

/// The wave that arrives at a point of an edge.
struct EdgeArrival {
  Vec3f point;  ///< A little off the edge, in the open.
  Vec3f direction;
  Vec3f departure;     ///< From the transmitter.
  float distance_m;    ///< Unfolded.
  Field<float> field;  ///< At unit distance.
  float clutter_kept;  ///< As in a MapRay.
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
  template <class Tracer>
  RF_HD bool illuminate(const Tracer& tracer, const Walls& walls, const Source& source, const LitEdge& lit,
                        float fraction, uint32_t ray_key, EdgeArrival& arrival, uint32_t& segments) const {
    const Edge& edge = edges.edges[lit.edge];
    const WedgeShape<float> wedge = wedge_shape<float>(edge);
    const Vec3f on_edge = edge.start.as<float>() + wedge.axis() * (fraction * static_cast<float>(edge.length));
    // Clear of every face that counts as part of this wedge.
    const float clearance = max_of(2 * walls.tolerance, static_cast<float>(1.5 * kOneWallM));
    const Complex<float> middle = phasor(wedge.n * kPi<float> / 2) * clearance;
    arrival.point = on_edge + wedge.tangent * middle.re + wedge.normal * middle.im;
    arrival.distance_m = max_of(length(on_edge - lit.image), source.site.wavelength_m);
    const Vec3f last = normalized(on_edge - lit.image);

    Ray ray{source.site.position,
            normalized(Vec3f{dot(lit.axes[0], last), dot(lit.axes[1], last), dot(lit.axes[2], last)}), 0};
    arrival.departure = ray.direction;
    arrival.field = source.emit(ray.direction, ray_key, 1);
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
      arrival.field = arrival.field * medium_amplitude(source.site.medium, leg);
      if (!inside) arrival.clutter_kept *= square(clutter_amplitude(source.site.medium.clutter, leg, Wave::coherent));
      if (arriving) break;
      if (inside) {
        arrival.field = arrival.field * indoor_amplitude(hit.distance);
        inside = !wall_of(walls.faces, source.site.slabs, hit.triangle).slab.is_facade();
      }
      const bool through = (lit.transmissions >> wall & 1) != 0;
      chain = extend_chain(chain, surface_of[hit.triangle], through);
      remaining -= hit.distance;
      take_branch(walls, source.site.slabs, hit, through, ray, arrival.field);
    }
    arrival.direction = last;
    return true;
  }

 private:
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
