#pragma once
// Rays from the transmitter that count once they have scattered.

#include "sim/map/kernel/ray_pass.hpp"

namespace rfsim {

struct ScatteredRayPass {
  static constexpr int kMaxRegisters = 96;

  struct State : MapRay<1> {
    float lobe_rise, lobe_turn;
    bool has_scattered;
    bool may_scatter_again;  ///< It comes straight from a facade that the transmitter lights.
  };

  RoundBatch batch;
  bool scatters_twice = false;

  template <class Tracer>
  RF_HD bool start(const Tracer& /*tracer*/, uint64_t item, State& ray, uint32_t& /*segments*/) const {
    GuidedDraw drawn;
    if (!batch.draw(item, ray, drawn)) return false;
    ray.lobe_rise = unit_float(drawn.numbers.axis[kLobeRiseAxis]);
    ray.lobe_turn = unit_float(drawn.numbers.axis[kLobeTurnAxis]);
    ray.has_scattered = ray.may_scatter_again = false;
    const bool is_launched = batch.launch(drawn, ray);
    ray.stamina = 0;
    return is_launched;
  }

  [[nodiscard]] RF_HD Ray next_ray(const State& ray) const { return batch.next_ray<true>(ray); }

  RF_HD bool advance(State& ray, Hit hit) const {
    if (ray.has_scattered) batch.deposit<true, true>(ray, hit, [&](Vec3f, float) { return ray.field[0].power(); });
    const Walls& walls = batch.walls;
    if (!hit.found() || ray.depth >= walls.max_depth) return false;
    const bool is_facade = wall_of(walls.faces, ray.round->slabs, hit.triangle).slab.is_facade();
    const bool last = ray.depth + 1 == walls.max_depth;
    Exits exits{true, true, ray.may_scatter_again && is_facade, ray.lobe_rise, ray.lobe_turn};
    // Nothing scatters inside a building.
    if (!ray.has_scattered)
      exits = {!last, !last && !(is_facade && ray.side == Side::outside), true, ray.lobe_rise, ray.lobe_turn};

    const Branch branch = batch.leave_wall<true, true>(ray, hit, exits, last);
    ray.may_scatter_again = scatters_twice && branch == Branch::scattering && ray.depth == 1 && is_facade;
    if (branch == Branch::scattering) {
      if (ray.has_scattered) ray.depth = walls.max_depth;
      ray.has_scattered = true;
      ray.lobe_rise = unit_float(subkey(~ray.key, 0));
      ray.lobe_turn = unit_float(subkey(~ray.key, 1));
    }
    return branch != Branch::none;
  }
};

}  // namespace rfsim
