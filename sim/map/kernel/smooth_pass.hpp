#pragma once
// Deep in a shadow a small cell gets less than one diffracted ray, which would leave speckle. So the diffracted power,
// and that of StreetPass and GatherPass, flows between neighbouring cells for as long as they are noisy. The flow
// conserves power, stops at walls, and vanishes as rays are added.

#include "sim/map/kernel/fold_pass.hpp"

namespace rfsim {

/// Marks which cells are joined to the next in their row (bit 0) and in their column (bit 1).
struct JoinCellsPass {
  MapSurface surface;
  const uint8_t* indoor = nullptr;
  uint8_t* joins = nullptr;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    const auto cell = static_cast<uint32_t>(item);
    // An indoor cell at a facade holds power from outside, which must not flow on into the building.
    const auto takes_part = [&](uint32_t i) {
      return indoor[i] == 0 || surface.around(indoor, i) == Neighbourhood::all;
    };
    const bool has_next[2] = {(cell + 1) % surface.columns != 0, cell + surface.columns < surface.cells()};
    uint32_t bits = 0, segments = 0;
    for (uint32_t axis = 0; axis < 2; ++axis) {
      const uint32_t next = cell + (axis == 0 ? 1 : surface.columns);
      if (!has_next[axis] || !takes_part(cell) || !takes_part(next)) continue;
      ++segments;
      if (!tracer.blocked(ray_between(surface.point_in(cell, 0.5F, 0.5F), surface.point_in(next, 0.5F, 0.5F))))
        bits |= 1U << axis;
    }
    joins[cell] = static_cast<uint8_t>(bits);
    return segments;
  }
};

/// One step of the flow. Items are (source, cell).
struct SmoothPass {
  /// The variance, along each axis and in cells squared, that a step adds to the spread of a ray's power.
  static constexpr float kSpreadPerStep = 0.4F;

  uint32_t columns = 0, cells = 0;
  const uint8_t* joins = nullptr;
  const DiffractedCell* before = nullptr;
  DiffractedCell* after = nullptr;
  /// Two cells exchange power while their joint standard error is above this share of their joint gain.
  static constexpr float kNoisy = 0.15F;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint32_t cell = static_cast<uint32_t>(item) % cells;
    const DiffractedCell* own = before + item;
    DiffractedCell result = *own;
    bool changed = false;
    const auto exchange = [&](const DiffractedCell& other) {
      if (own->error + other.error <= kNoisy * (own->total() + other.total())) return;
      for (uint32_t i = 0; i < kSlices; ++i)
        result.slices.gain[i] += kSpreadPerStep / 2 * (other.slices.gain[i] - own->slices.gain[i]);
      changed = true;
    };
    if ((joins[cell] & 1) != 0) exchange(own[1]);
    if ((joins[cell] & 2) != 0) exchange(own[columns]);
    if (cell >= 1 && (joins[cell - 1] & 1) != 0) exchange(own[-1]);
    if (cell >= columns && (joins[cell - columns] & 2) != 0) exchange(*(own - columns));
    if (changed) result.summarize();
    after[item] = result;
  }
};

}  // namespace rfsim
