#pragma once
// Diffracted rays: a point on a lit edge, a direction on its Keller cone, and then the life of any other ray.

#include "sim/map/kernel/cone_sampling.hpp"
#include "sim/map/kernel/lit_edge.hpp"
#include "sim/map/kernel/ray_pass.hpp"

namespace rfsim {

template <bool General>
struct EdgeRayPass {
  static constexpr int kMaxRegisters = General ? 96 : 64;

  /// The wedge's coefficient depends on how far the ray goes afterwards, so the ray carries a unit soft and a unit
  /// hard field, and they are combined where it deposits.
  struct State : MapRay<2> {
    uint32_t edge;
    EdgePassage<float> way;     ///< Without the length after the edge.
    EdgeField<float> arriving;  ///< With all sampling weights.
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

    float fraction = 0, share = 0;
    const LitEdge& lit = source.lit_edges[pick(source, (axis[kAlongAxis] + 0.5) * 0x1p-32, fraction, share)];
    const Edge& edge = scene.edges.edges[lit.edge];
    const WedgeShape<float> wedge = wedge_shape<float>(edge);
    EdgeArrival arrival;
    if (!scene.illuminate(tracer, batch.walls, source, lit, fraction, ray.key, arrival, segments)) return false;

    if (batch.departures.picks != nullptr) ray.departure = Bearing::of(arrival.departure);
    const float cos_beta = dot(arrival.direction, wedge.axis());
    const float sin_squared = 1 - square(cos_beta);
    if (sin_squared < 1e-6F) return false;
    const ConeSampling cone(wedge.n * kPi<float>, wedge.angle_of(-arrival.direction));
    const float angle = cone.angle(unit_float(axis[kAroundAxis]));
    const Complex<float> around = phasor(angle) * std::sqrt(sin_squared);
    ray.origin = arrival.point;
    ray.direction = normalized(wedge.axis() * cos_beta + wedge.tangent * around.re + wedge.normal * around.im);

    // The tube from a length dl of edge into an angle dphi carries |D E|^2 sin^2(beta) dl dphi / (4 pi rho^2).
    const float weight =
        sin_squared * static_cast<float>(edge.length) / (4 * kPi<float> * share * cone.density(angle)) * drawn.weight;
    const Field<float> field = arrival.field * (std::sqrt(weight) / arrival.distance_m);
    const EdgeBasis<float> out = edge_basis(wedge, ray.direction);
    ray.arriving = EdgeField<float>::of(field, edge_basis(wedge, arrival.direction));
    ray.field[0] = {out.soft, {}};
    ray.field[1] = {out.hard, {}};
    ray.edge = lit.edge;
    ray.way = {arrival.direction, ray.direction, arrival.distance_m, 0};
    ray.length_m = arrival.distance_m;
    ray.clutter_kept = arrival.clutter_kept;
    // An upright edge keeps a ray's slope; any other spreads rays up and down from itself.
    ray.focus_m = std::abs(wedge.axis().z) > 0.9999F ? arrival.distance_m : 0;
    ray.depth = lit.depth + 1;
    ray.roulette = unit_float(axis[kRouletteAxis]);
    ray.side = Side::outside;
    return true;
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return batch.next_ray<General>(ray); }

  RF_HD bool advance(State& ray, Hit hit) const {
    batch.deposit<General, true>(ray, hit, [&](Vec3f point, float distance) {
      return is_part_of_roof_path(ray, point) ? 0 : power_after(ray, distance);
    });
    return batch.bounce<General, false>(ray, hit);
  }

 private:
  /// Finds the lit edge at a share `place` of the running sum, how far along it that is, and its chance.
  RF_HD static uint32_t pick(const Source& source, double place, float& fraction, float& share) {
    const uint64_t* sums = source.lit_edge_sums;
    const uint64_t total = sums[source.lit_edge_count - 1];
    const double target = place * static_cast<double>(total);
    const uint64_t whole = min_of(static_cast<uint64_t>(target), total - 1);
    const uint32_t low = first_not_below(sums, source.lit_edge_count, whole + 1);
    const uint64_t begin = low == 0 ? 0 : sums[low - 1];
    const auto weight = static_cast<float>(sums[low] - begin);
    fraction = clamp_to(static_cast<float>(target - static_cast<double>(begin)) / weight, 0.F, 1.F);
    share = weight / static_cast<float>(total);
    return low;
  }

  [[nodiscard]] RF_HD bool is_part_of_roof_path(const State& ray, Vec3f point) const {
    const Source& source = *ray.round->source;
    if (ray.depth != 1 || !source.site.over_roof) return false;
    const uint32_t cell = batch.surface.cell_at(point);
    if (cell != kNone && batch.surface.around(indoor, cell) == Neighbourhood::all) return false;
    return replaced_by_roof_path(scene.edges.edges[ray.edge], source.site.position, point);
  }

  /// What the ray carries at a distance from its origin.
  [[nodiscard]] RF_HD float power_after(const State& ray, float distance) const {
    EdgePassage<float> way = ray.way;
    way.after_m = ray.length_m - way.before_m + distance;
    const EdgeMeeting<float> meeting(scene.edges.edges[ray.edge], ray.round->slabs, way,
                                     ray.round->source->site.wavenumber());
    return meeting.diffract(ray.arriving, ray.field[0], ray.field[1]).power();
  }
};

}  // namespace rfsim
