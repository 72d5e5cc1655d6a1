#pragma once
// The passes that gather a site's departures. Items are cells.

#include "sim/map/kernel/smooth_pass.hpp"

namespace rfsim {

/// Empties a stage's slots into the departures so far.
struct FoldDeparturesPass {
  DepartureSlots slots;
  double weight_per_ray = 0;
  Departures* departures = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t cell) const {
    const size_t first = cell * DepartureSlots::kPerCell, end = first + DepartureSlots::kPerCell;
    size_t place = first;
    while (place < end && slots.picks[place] == 0) ++place;
    if (place == end) return;
    Departures gathered = departures[cell];
    for (; place < end; ++place) {
      if (slots.picks[place] == 0) continue;
      gathered.add({static_cast<float>(slots.sum_of(place).take(0, 0) * weight_per_ray),
                    bits_as<Bearing>(static_cast<uint32_t>(slots.picks[place]))});
      slots.picks[place] = 0;
    }
    departures[cell] = gathered;
  }
};

/// Joins the departures of the direct path, the last street and the rays. They move as smoothing moved the power.
struct CellDeparturesPass {
  MapSurface surface;
  Tallies tallies;
  SmoothPass smoothing;  ///< Without `before` if there was none.
  const float* path_gain = nullptr;
  const float* error_db = nullptr;
  const Vec3f* direct = nullptr;
  const Vec3f* streets = nullptr;    ///< Null without a last street.
  const Departures* rays = nullptr;  ///< Null without guided rays.
  CellDepartures* cells = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    constexpr float kDbPerUnit = 4.3429448F, kNegligible = 0.01F;
    const Vec3f toward = surface.point_in(static_cast<uint32_t>(item), 0.5F, 0.5F) - tallies.sources->site.position;
    CellDepartures cell{{1, Bearing::of(toward)}, {}, toward * surface.cells_per_m, 1};
    const float gain = path_gain[item];
    if (gain > 1e-36F) {
      const DirectGain own = tallies.direct[item];
      if (own.mean > 1e-34F) cell.direct.bearing = Bearing::of(direct[item]);
      float kept = 1;
      if (smoothing.before != nullptr) {
        smoothing.for_trades(item, [&](int offset, float share) {
          kept -= share;
          if (share * (smoothing.before + item)[offset].mean > kNegligible * gain)
            gather(item + offset, share / gain, cell.rest);
        });
      }
      gather(item, kept / gain, cell.rest);
      const float found = cell.rest.total();
      if (found > 0) cell.direct.weight = min_of(own.mean / gain, 1.F);
      for (Departure& each : cell.rest.of) each.weight = found > 0 ? each.weight / found * (1 - cell.direct.weight) : 0;
      cell.direct_doubt = min_of(square(kDbPerUnit * own.standard_error / gain / max_of(error_db[item], 1e-6F)), 1.F);
    }
    cells[item] = cell;
  }

 private:
  RF_HD void gather(uint64_t item, float factor, Departures& into) const {
    if (rays != nullptr && tallies.stage_weights > 0) {
      const auto scale = static_cast<float>(factor * tallies.scale(0) / (kSlices * tallies.stage_weights));
      for (const Departure& each : rays[item].of) into.add({each.weight * scale, each.bearing});
    }
    if (streets == nullptr) return;
    float sum = 0;
    for (const float gain : tallies.streets[item].gain) sum += gain;
    into.add({sum * factor / kSlices, Bearing::of(streets[item])});
  }
};

}  // namespace rfsim
