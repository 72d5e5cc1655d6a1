#pragma once
// A cell's own rays cannot tell of those that it happened to miss, but its neighbours' can. So in shadow its error is
// at least that of the cells next to it. Where a whole district is noisy, whole beams are still unfound, and all its
// errors grow. Both effects vanish with the noise. docs/performance.md has the share of cells that the errors then
// cover.

#include "sim/map/kernel/finish_pass.hpp"

namespace rfsim {

/// Items are (source, cell).
struct ErrorPass {
  uint32_t columns = 0, rows = 0;
  const uint8_t* indoor = nullptr;
  const float* path_gain = nullptr;
  const CellNoise* noise = nullptr;
  const uint8_t* line_of_sight = nullptr;
  float* error_db = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    constexpr int kFarthestStep = 16;
    constexpr float kGrowthWhenStarved = 5, kMostShare = 1e15F, kDbPerUnit = 4.3429448F;
    const float gain = path_gain[item];
    error_db[item] = 0;
    if (!(gain > 0)) return;
    const CellNoise own = noise[item];

    Noises near, district;
    float typical = 0;
    if (line_of_sight[item] == 0) {
      gather(item, 1, near);
      for (int step = 4; step <= kFarthestStep; step *= 4) gather(item, step, district);
      for (int step = 1; step <= (own.is_reached ? 1 : kFarthestStep) && typical == 0; step *= 2)
        typical = median_error(item, step);
    }
    const float starved = kGrowthWhenStarved * square(district.mean_squared_share());

    // Levels differ widely within a district, so a cell that enough rays reached is held to its own.
    const float unfound = own.is_reached ? min_of(district.usual_error(), 2 * gain) : district.usual_error();
    const float of_kernel = own.of_kernel > 0 ? own.of_kernel * detail(item) : 0;
    const auto share_of = [&](float error) { return square(min_of(error / gain, kMostShare)); };
    const float of_rays =
        max_of(share_of(max_of(own.of_rays, typical)), own.of_rays > 0 ? near.mean_squared_share() : 0);
    const float share = std::sqrt(of_rays + share_of(own.of_rest) + share_of(of_kernel) + share_of(starved * unfound));
    // Two errors reach as far up as two standard errors of the gain do, and as far down as its largest slice.
    const float both_ways = max_of(kDbPerUnit * min_of(share, 1.F), 5 * std::log10(1 + 2 * share));
    error_db[item] = max_of(both_ways, own.fall_db / 2) * (1 + starved / 2);
  }

 private:
  struct Noises {
    float count = 0, squared_shares = 0, log_errors = 0;

    [[nodiscard]] RF_HD float mean_squared_share() const { return count > 0 ? squared_shares / count : 0; }
    [[nodiscard]] RF_HD float usual_error() const { return count > 0 ? std::exp2(log_errors / count) : 0; }
  };

  /// Calls `visit(i, cell, other_item)` for the nine cells that lie a step apart round this one.
  template <class Visit>
  RF_HD void for_nine(uint64_t item, int step, Visit&& visit) const {
    const uint32_t cell = static_cast<uint32_t>(item) % (columns * rows);
    const auto row = static_cast<int>(cell / columns), column = static_cast<int>(cell % columns);
    for (int i = 0; i < 9; ++i) {
      const int y = row + (i / 3 - 1) * step, x = column + (i % 3 - 1) * step;
      if (y >= 0 && y < static_cast<int>(rows) && x >= 0 && x < static_cast<int>(columns))
        visit(i, y * columns + x, item - cell + (y * columns + x));
    }
  }

  /// Calls `visit(i, other_item)` for those of them that have rays, lie in shadow, and are indoors if this one is.
  template <class Visit>
  RF_HD void for_alike(uint64_t item, int step, Visit&& visit) const {
    const uint8_t own = indoor[static_cast<uint32_t>(item) % (columns * rows)];
    for_nine(item, step, [&](int i, uint32_t cell, uint64_t other) {
      if (noise[other].of_rays > 0 && indoor[cell] == own && line_of_sight[other] == 0) visit(i, other);
    });
  }

  /// 1 where a next cell differs by 2 dB or more, and less in a smooth field, which blurring hardly changes.
  [[nodiscard]] RF_HD float detail(uint64_t item) const {
    constexpr float kLeast = 0.3F, kFullStep = 0.6F;
    float ratio = 1;
    for_nine(item, 1, [&](int /*i*/, uint32_t /*cell*/, uint64_t other) {
      ratio = max_of(
          ratio, max_of(path_gain[other], path_gain[item]) / max_of(min_of(path_gain[other], path_gain[item]), 1e-30F));
    });
    return clamp_to((ratio - 1) / kFullStep, kLeast, 1.F);
  }

  RF_HD void gather(uint64_t item, int step, Noises& noises) const {
    for_alike(item, step, [&](int /*i*/, uint64_t other) {
      ++noises.count;
      noises.squared_shares += square(min_of(noise[other].of_rays / path_gain[other], 1.F));
      noises.log_errors += std::log2(noise[other].of_rays);
    });
  }

  /// The lower one, so that a bright street does not speak for the shadow beside it; 0 of fewer than three.
  [[nodiscard]] RF_HD float median_error(uint64_t item, int step) const {
    float errors[9] = {kFar, kFar, kFar, kFar, kFar, kFar, kFar, kFar, kFar};
    uint32_t count = 0;
    for_alike(item, step, [&](int i, uint64_t other) {
      errors[i] = noise[other].of_rays;
      ++count;
    });
    if (count < 3) return 0;
    float median = 0;
    for (const float error : errors) {
      uint32_t below = 0;
      for (const float other : errors) below += other < error ? 1 : 0;
      if (2 * below < count) median = max_of(median, error);
    }
    return median;
  }
};

/// Counts the cells of a MapAccuracy. Items are (source, run), and the runs' cells are interleaved.
struct AccuracyPass {
  static constexpr uint32_t kRun = 32, kCounts = 3;
  static constexpr float kUnknownDb = 3;

  const Source* sources = nullptr;
  MapSurface surface;
  const float* path_gain = nullptr;
  const float* error_db = nullptr;
  const uint8_t* indoor = nullptr;
  float floor_db = 0, target_db = 0;
  uint64_t* counts = nullptr;  ///< By source: all, those on target, and the unknown ones.

  [[nodiscard]] RF_HD uint32_t runs() const { return (surface.cells() + kRun - 1) / kRun; }

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const uint64_t source = item / runs();
    const uint32_t cells = surface.cells();
    uint32_t found[kCounts] = {};
    for (auto cell = static_cast<uint32_t>(item % runs()); cell < cells; cell += runs()) {
      const float gain = path_gain[source * cells + cell], error = error_db[source * cells + cell];
      if (!(gain > 0) || (indoor[cell] != 0 && !sources[source].site.indoors) ||
          10 * std::log10(gain) + 2 * error < floor_db || sources[source].site.attention(surface.plan_center(cell)) < 1)
        continue;
      ++found[0];
      found[1] += error <= target_db ? 1 : 0;
      found[2] += error > kUnknownDb ? 1 : 0;
    }
    for (uint32_t i = 0; i < kCounts; ++i) {
      if (found[i] > 0) atomic_add(counts + source * kCounts + i, found[i]);
    }
  }
};

}  // namespace rfsim
