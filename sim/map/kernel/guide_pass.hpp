#pragma once
// The passes that turn a stage's rays into a better guide. A ray's importance is what it added to a cell, beside what
// that cell holds. Boxes of many sizes are then laid round the rays, by their importance: small ones find a narrow beam
// again, and large ones its other parts, and with them the neighbouring cells that it lights. This is population Monte
// Carlo (Cappe, Guillin, Marin and Robert, 2004), with the target of Gruson et al. (ACM Trans. Graph. 36(1), 2016).

#include "sim/map/kernel/fold_pass.hpp"

namespace rfsim {

/// Whether nothing stands within the density kernel, straight above or below a cell's centre.
struct RoomPass {
  MapSurface surface;
  uint8_t* roomy = nullptr;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    const Vec3f point = surface.point_in(static_cast<uint32_t>(item), 0.5F, 0.5F);
    roomy[item] =
        tracer.blocked({point - Vec3f{0, 0, surface.kernel_radius_m}, {0, 0, 1}, 2 * surface.kernel_radius_m}) ? 0 : 1;
    return 1;
  }
};

/// Finds from the map so far the importance of a term in each cell, and which cells are noisy enough for the density
/// kernel. Items are square blocks of cells.
struct ImportancePass {
  Tallies tallies;
  uint64_t first_item = 0;  ///< The source's, in the tallies.
  MapSurface surface;
  uint32_t side = 1;  ///< Of a block, in cells.
  const uint8_t* indoor = nullptr;
  float floor = 0;  ///< Fainter cells matter less and less.
  float rays = 0;   ///< In a stage.
  float indoor_importance = 1;
  const uint8_t* roomy = nullptr;  ///< Null without a density kernel.
  float* importance_map = nullptr;
  uint8_t* uses_kernel = nullptr;
  /// Unless null, gets what the shares of all terms would add up to if they doubled the map, in kUnitImportance.
  uint64_t* whole_map = nullptr;

  [[nodiscard]] RF_HD uint32_t across(uint32_t cells) const { return (cells + side - 1) / side; }
  [[nodiscard]] uint32_t blocks() const { return across(surface.columns) * across(surface.rows); }

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint32_t first_row = static_cast<uint32_t>(item) / across(surface.columns) * side;
    const uint32_t first_column = static_cast<uint32_t>(item) % across(surface.columns) * side;
    const auto for_each_cell = [&](const auto& visit) {
      for (uint32_t row = first_row; row < min_of(first_row + side, surface.rows); ++row) {
        for (uint32_t column = first_column; column < min_of(first_column + side, surface.columns); ++column)
          visit(row * surface.columns + column);
      }
    };
    double gains[2] = {}, cells[2] = {};
    for_each_cell([&](uint32_t cell) {
      constexpr float kNoisy = 0.04F;
      const SampledCell sampled = tallies.sampled(first_item + cell);
      const bool is_noisy = sampled.error > kNoisy * sampled.total() ||
                            (sampled.mean == 0 && tallies.direct[first_item + cell].visible == 0);
      if (roomy != nullptr) uses_kernel[cell] = is_noisy ? roomy[cell] : 0;
      gains[indoor[cell]] += sampled.total() + floor;
      ++cells[indoor[cell]];
    });
    const SiteView& site = tallies.sources[first_item / tallies.cells].site;
    const double per_term = tallies.scale(first_item) / (rays * square(static_cast<float>(side)));
    double whole = 0;
    for_each_cell([&](uint32_t cell) {
      const double per_gain = cells[indoor[cell]] / gains[indoor[cell]];
      const float weight =
          (indoor[cell] != 0 ? indoor_importance : 1) * square(site.attention(surface.plan_center(cell)));
      importance_map[cell] = static_cast<float>(min_of(per_term * per_gain, 1e30)) * weight;
      whole += max_of(1 - floor * per_gain, 0.0) * weight;
    });
    if (whole_map != nullptr) atomic_add(whole_map, static_cast<uint64_t>(whole / (side * side) * kUnitImportance));
  }
};

/// The ends of the boxes of the last few stages.
struct BoxRing {
  uint64_t* ends = nullptr;
  uint32_t boxes = 0, first = 0;

  [[nodiscard]] RF_HD uint64_t& operator[](uint64_t end) const { return ends[(2 * first + end) % (2 * boxes)]; }
};

/// Lays boxes round the rays of a stage. Items are boxes.
struct BoxPass {
  const Round* rounds = nullptr;  ///< All kSlices.
  const uint64_t* running_importance = nullptr;
  uint32_t rays = 0, boxes = 0, key = 0;
  BoxRing ring;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const BoxEnd begin = running_importance[rays - 1] > 0 ? lay_box(static_cast<uint32_t>(item)) : BoxEnd{0, 0, true};
    ring[2 * item] = begin.packed();
    ring[2 * item + 1] =
        BoxEnd{begin.place + (uint64_t{1} << (Curve::kBits - begin.level)), begin.level, false}.packed();
  }

 private:
  [[nodiscard]] RF_HD BoxEnd lay_box(uint32_t box) const {
    const uint32_t own = subkey(key, box);
    const uint64_t total = running_importance[rays - 1];
    const double importance_per_box = static_cast<double>(total) / boxes;
    const auto target = static_cast<uint64_t>((box + double{unit_float(own)}) * importance_per_box);
    const uint32_t index = first_not_below(running_importance, rays, min_of(target + 1, total));
    const Round& round = rounds[index % kSlices];
    const GuidedDraw draw = round.guide.draw(index / kSlices, round.lattice.count, round.lattice.key);

    // A ray stood for some room, which its boxes divide. They are from 8 to 128 times as large as those rooms.
    constexpr float kFewestDoublings = 3, kMostDoublings = 7;
    const uint64_t importance = running_importance[index] - (index == 0 ? 0 : running_importance[index - 1]);
    const float of_ray = std::log2(static_cast<float>(rays) / draw.weight);
    const float of_box = of_ray + std::log2(static_cast<float>(static_cast<double>(importance) / importance_per_box));
    const float coarsest = min_of(of_ray, of_box) - kMostDoublings, finest = of_box - kFewestDoublings;
    const float chosen = coarsest + (finest - coarsest) * unit_float(subkey(own, 0));
    const auto level = static_cast<uint32_t>(clamp_to(chosen + 0.5F, 0.F, float{Curve::kBits}));
    const Curve& curve = round.guide.curve;
    const uint64_t place = curve.place_of(strayed(curve, draw.numbers, level, scramble(own)));
    return {place >> (Curve::kBits - level) << (Curve::kBits - level), level, true};
  }

  /// Boxes lie on a grid, so some go to the ray's neighbours on it. Beams are often long along one axis, so half of
  /// the boxes leap along one. And half try other branches.
  RF_HD static RayNumbers strayed(const Curve& curve, RayNumbers numbers, uint32_t level, uint32_t key) {
    constexpr float kMostLeapDoublings = 6;
    const uint32_t choices = subkey(key, kRayAxes), axes = curve.masks[kLobeRiseAxis] == 0 ? 2 : 4;
    const uint32_t leaping = (choices & 1) != 0 ? kAlongAxis + (choices >> 3) % axes : kNone;
    for (uint32_t axis = kAlongAxis; axis < kRayAxes; ++axis) {
      float boxes_wide = (choices & 2) != 0 ? 1 : 0;
      if (axis == leaping) boxes_wide = std::exp2(1 + kMostLeapDoublings * unit_float(choices));
      const float box_size = std::exp2(32.F - static_cast<float>(curve.halvings(axis, level)));
      numbers.axis[axis] +=
          static_cast<uint32_t>(static_cast<int64_t>((unit_float(subkey(key, axis)) - 0.5F) * boxes_wide * box_size));
    }
    if ((choices & 4) != 0) numbers.axis[kRouletteAxis] = subkey(key, kRouletteAxis);
    return numbers;
  }
};

/// Lists the ends of a box that covers the whole cube, and then those of the others. Items are ends.
struct ListEndsPass {
  BoxRing ring;
  uint64_t* ends = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    ends[item] = item < 2 ? BoxEnd{item << Curve::kBits, 0, item == 0}.packed() : ring[item - 2];
  }
};

/// Runs twice over the sorted ends, each time before a running sum: for the steps of the density, and then to turn
/// densities into masses.
struct MassPass {
  const uint64_t* ends = nullptr;
  uint32_t count = 0;
  uint32_t more_even_boxes = 0;
  bool has_densities = false;
  uint64_t* masses = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const BoxEnd end = BoxEnd::unpacked(ends[item]);
    if (has_densities) {
      const uint64_t width = item + 1 < count ? BoxEnd::unpacked(ends[item + 1]).place - end.place : 0;
      masses[item] = (masses[item] + more_even_boxes) * width;
    } else {
      masses[item] = end.begins ? uint64_t{1} << end.level : 0 - (uint64_t{1} << end.level);
    }
  }
};

}  // namespace rfsim
