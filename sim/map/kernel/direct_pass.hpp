#pragma once
// What is evaluated from points of each cell rather than by launched rays: the indoor mask and the direct path.

#include "sim/map/kernel/ray_pass.hpp"

namespace rfsim {

struct IndoorPass {
  MapSurface surface;
  float tolerance = 0;
  uint8_t* indoor = nullptr;

  [[nodiscard]] RF_HD Ray ray_of(uint64_t cell) const {
    return ray_to_sky(surface.point_in(static_cast<uint32_t>(cell), 0.5F, 0.5F), tolerance);
  }
  RF_HD void record(uint64_t cell, bool blocked) const { indoor[cell] = blocked ? 1 : 0; }
};

/// Finds the triangle above each cell's centre, or kNone.
struct CoverPass {
  MapSurface surface;
  float tolerance = 0;
  uint32_t* triangles = nullptr;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t cell) const {
    const Hit hit = tracer.closest(IndoorPass{surface, tolerance}.ray_of(cell));
    triangles[cell] = hit.found() ? hit.triangle : kNone;
    return 1;
  }
};

/// A cell's mean path gain by the direct or the roof path.
struct DirectGain {
  float mean, standard_error;
  float visible;    ///< The share of the cell that sees the transmitter.
  float excess[2];  ///< The mean of the gain times the excess length, and times its square.
  float taken = 0;  ///< The mean gain that clutter took, from the last street too.
};

/// Independent sets of stratified points in one cell. The spread between the sets gives the error.
struct CellSampling {
  uint32_t sets = 0, points_per_set = 0;

  [[nodiscard]] RF_HD uint32_t points() const { return sets * points_per_set; }

  [[nodiscard]] RF_HD Vec3f point(const MapSurface& surface, uint32_t cell, uint32_t key, uint32_t index) const {
    const uint32_t set = index / points_per_set, member = index - set * points_per_set;
    const uint32_t shift = subkey(key, set);
    return surface.point_in(cell, (static_cast<float>(member) + unit_float(shift)) / static_cast<float>(points_per_set),
                            unit_float(member * kGoldenStep + scramble(shift)));
  }
};

/// Takes the gains of a CellSampling's points, in order.
class CellTally {
 public:
  RF_HD explicit CellTally(CellSampling sampling) : sampling_(sampling), left_(sampling.points_per_set) {}

  RF_HD void add(float gain) {
    set_sum_ += gain;
    if (--left_ > 0) return;
    sum_ += set_sum_;
    squares_ += square(double{set_sum_});
    set_sum_ = 0;
    left_ = sampling_.points_per_set;
  }

  RF_HD void store(DirectGain& out) const {
    const double sets = sampling_.sets;
    out.mean = static_cast<float>(sum_ / sampling_.points());
    const double variance = sets > 1 ? max_of(squares_ - square(sum_) / sets, 0.0) / (sets * (sets - 1)) : squares_;
    out.standard_error = static_cast<float>(std::sqrt(variance) / sampling_.points_per_set);
  }

 private:
  CellSampling sampling_;
  uint32_t left_;
  float set_sum_ = 0;
  double sum_ = 0, squares_ = 0;
};

/// Whether a cell's centre sees the transmitter. Items are (source, cell).
struct SightPass {
  MapSurface surface;
  const Source* sources = nullptr;
  uint8_t* in_sight = nullptr;

  [[nodiscard]] RF_HD Ray ray_of(uint64_t item) const {
    return ray_between(sources[static_cast<uint32_t>(item) / surface.cells()].site.position,
                       surface.point_in(static_cast<uint32_t>(item) % surface.cells(), 0.5F, 0.5F));
  }
  RF_HD void record(uint64_t item, bool blocked) const { in_sight[item] = blocked ? 0 : 1; }
};

/// A cell amid shadow gets fewer points, which still find a sliver of light without bias. Items are (source, cell).
struct DirectPass {
  static constexpr int kMaxRegisters = 80;

  MapSurface surface;
  const Source* sources = nullptr;
  CellSampling sampling, in_shadow;
  const uint8_t* in_sight = nullptr;
  DirectGain* gains = nullptr;
  Vec3f* departures = nullptr;  ///< Summed by power; null if not wanted.
  RoundShadows rounds{};

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    const Source& source = sources[static_cast<uint32_t>(item) / surface.cells()];
    const uint32_t cell = static_cast<uint32_t>(item) % surface.cells();
    const uint32_t key = subkey(~source.site.key, cell);
    // Near the transmitter the gain changes fast across a cell.
    const float cells_away = length(surface.point_in(cell, 0.5F, 0.5F) - source.site.position) * surface.cells_per_m;
    const auto wanted = static_cast<uint32_t>(min_of(1024 / square(cells_away), 32.F));
    const CellSampling full{sampling.sets, max_of(sampling.points_per_set, wanted)};
    const bool dark = wanted == 0 && surface.around(in_sight + (item - cell), cell) == Neighbourhood::none;
    const CellSampling points = dark ? in_shadow : full;

    CellTally tally(points);
    uint32_t visible = 0;
    Vec3f departure{};
    float taken = 0;
    const auto ray_of = [&](uint32_t i) {
      return ray_between(source.site.position, points.point(surface, cell, key, i));
    };
    const auto use = [&](const Ray& ray, bool blocked) {
      const float past_rounds = rounds.share_along(tracer, source, ray, blocked);
      blocked = past_rounds < 0 ||
                is_below_horizon(source.site.medium.ground, ray.origin, ray.origin + ray.direction * ray.reach);
      visible += blocked ? 0 : 1;
      const float kept = blocked ? 0 : leg_amplitude(source.site.medium, ray, source.site.in_building);
      const float bare = blocked || source.site.lacks_direct
                             ? 0
                             : source.free_space_gain(ray.direction, ray.reach) * square(kept) * past_rounds;
      const bool meets_clutter = bare > 0 && !source.site.in_building;
      const float gain =
          meets_clutter ? bare * square(clutter_amplitude(source.site.medium.clutter, ray, Wave::coherent)) : bare;
      taken += bare - gain;
      tally.add(gain);
      departure = departure + ray.direction * gain;
    };
    tracer.test_each(points.points(), ray_of, use);
    DirectGain gain{0, 0, static_cast<float>(visible) / static_cast<float>(full.points()), {0, 0}};
    tally.store(gain);
    gain.taken = taken / static_cast<float>(points.points());
    gains[item] = gain;
    if (departures != nullptr) departures[item] = departure;
    return points.points();
  }
};

}  // namespace rfsim
