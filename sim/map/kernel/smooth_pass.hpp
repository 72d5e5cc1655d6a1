#pragma once
// Deep in a shadow a small cell gets few guided rays, which would leave speckle. So a noisy cell trades power with the
// neighbours that it cannot be told from, by the weights of non-local means (Rousselle, Knaus and Zwicker, ACM Trans.
// Graph. 31(6), 2012). That conserves power, follows beams, stops at walls, and vanishes as rays are added.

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

/// Lays out the power for smoothing.
struct SampledPass {
  Tallies tallies;
  SampledCell* cells = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    cells[item] = tallies.sampled(item);
  }
};

/// Runs twice: to add up each cell's weights, and to trade. Items are (source, cell).
struct SmoothPass {
  static constexpr int kMostRadius = 3;

  int columns = 0, rows = 0, radius = 0;
  float log_falloff = 0;  ///< Of a neighbour's weight, for each square cell of distance.
  const uint8_t* joins = nullptr;
  const SampledCell* before = nullptr;
  float* weight_sums = nullptr;
  SampledCell* after = nullptr;  ///< Null in the first run.

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    if (after == nullptr) {
      float weights = 1;
      for_weights(item, [&](int /*offset*/, float weight) { weights += weight; });
      weight_sums[item] = weights;
      return;
    }
    const SampledCell* own = before + item;
    SampledCell result = *own;
    for_trades(item, [&](int offset, float share) {
      for (uint32_t i = 0; i < kSlices; ++i)
        result.slices.gain[i] += share * (own[offset].slices.gain[i] - own->slices.gain[i]);
    });
    result.summarize();
    after[item] = result;
  }

  /// After the first run: calls `visit(offset, share)` for each cell with which this one swaps a share of its power.
  template <class Visit>
  RF_HD void for_trades(uint64_t item, Visit&& visit) const {
    for_weights(item, [&](int offset, float weight) {
      visit(offset, weight / max_of(weight_sums[item], (weight_sums + item)[offset]));
    });
  }

 private:
  struct Place {
    int x, y;
  };

  template <class Visit>
  RF_HD void for_weights(uint64_t item, Visit&& visit) const {
    if (!is_noisy(before[item])) return;
    const auto cell = static_cast<int>(item % (uint64_t{1} * columns * rows));
    const Place place{cell % columns, cell / columns};
    for_joined(place, [&](int dx, int dy) {
      if (const float weight = weight_of(before + item, place, dx, dy); weight > 0) visit(dy * columns + dx, weight);
    });
  }

  RF_HD static bool is_noisy(const SampledCell& cell) {
    constexpr float kQuiet = 0.02F;
    return cell.mean == 0 || cell.error > kQuiet * cell.total();
  }

  [[nodiscard]] RF_HD bool is_inside(Place place, int dx, int dy) const {
    return place.x + dx >= 0 && place.x + dx < columns && place.y + dy >= 0 && place.y + dy < rows;
  }

  /// Visits the cells within the radius that joins lead to, without turning back.
  template <class Visit>
  RF_HD void for_joined(Place place, Visit&& visit) const {
    const auto bit = [](int dx, int dy) {
      return uint64_t{1} << ((dy + kMostRadius) * (2 * kMostRadius + 1) + dx + kMostRadius);
    };
    const auto outward = [](int step) { return step % 2 == 0 ? -step / 2 : (step + 1) / 2; };
    uint64_t reached = bit(0, 0);
    for (int i = 0; i <= 2 * radius; ++i) {
      for (int j = i == 0 ? 1 : 0; j <= 2 * radius; ++j) {
        const int dx = outward(j), dy = outward(i), other = (place.y + dy) * columns + place.x + dx;
        if (dx * dx + dy * dy > radius * radius + 1 || !is_inside(place, dx, dy)) continue;
        const bool along_row = dx != 0 && (reached & bit(dx > 0 ? dx - 1 : dx + 1, dy)) != 0 &&
                               (joins[dx > 0 ? other - 1 : other] & 1) != 0;
        const bool along_column = dy != 0 && (reached & bit(dx, dy > 0 ? dy - 1 : dy + 1)) != 0 &&
                                  (joins[dy > 0 ? other - columns : other] & 2) != 0;
        if (!along_row && !along_column) continue;
        reached |= bit(dx, dy);
        visit(dx, dy);
      }
    }
  }

  /// The square of the gap between two cells, in their joint standard errors.
  RF_HD static float gap(const SampledCell& a, const SampledCell& b) {
    constexpr float kScale = 1e12F;  // Keeps the squares of gains within a float's range.
    return square((a.mean - b.mean) * kScale) / (square(a.error * kScale) + square(b.error * kScale) + 1e-30F);
  }

  /// The same from either cell. The gaps between the four cells round each count too, since one pair alone is noisy.
  [[nodiscard]] RF_HD float weight_of(const SampledCell* own, Place place, int dx, int dy) const {
    constexpr float kMostGapBeside = 12, kGapsPerFold = 1.5F, kSwampingRatio = 5, kLeastWeight = 2e-3F;
    const SampledCell* other = own + dy * columns + dx;
    if (!is_noisy(*other) || own->mean + other->mean == 0) return 0;
    float gaps = 2 * min_of(gap(*own, *other), 1e3F);
    for (int side = 0; side < 4; ++side) {
      const int x = side < 2 ? 2 * side - 1 : 0, y = side < 2 ? 0 : 2 * side - 5;
      const bool exists = is_inside(place, x, y) && is_inside(place, dx + x, dy + y);
      gaps += exists ? min_of(gap(own[y * columns + x], other[y * columns + x]), kMostGapBeside) : 1;
    }
    // A far brighter cell would swamp the other, unless it is all noise.
    const float ratio = (other->mean - own->mean) / (kSwampingRatio * min_of(own->total(), other->total()) +
                                                     max_of(own->error, other->error) / 2 + 1e-35F);
    const float power = log_falloff * static_cast<float>(dx * dx + dy * dy) - max_of(gaps / 6 - 1, 0.F) / kGapsPerFold;
    const float weight = exponential(max_of(power, -60.F)) / (1 + square(ratio));
    return weight > kLeastWeight ? weight : 0;
  }
};

}  // namespace rfsim
