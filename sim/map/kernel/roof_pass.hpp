#pragma once
// One source's path over the roofs, which replaces the gains of DirectPass.

#include "sim/kernel/roof_wedges.hpp"
#include "sim/map/kernel/direct_pass.hpp"
#include "sim/map/kernel/roof_fan.hpp"

namespace rfsim {

/// A roof path costs many rays, and changes slowly except at walls and shadow boundaries. So the cells are put on two
/// lists, which get different numbers of points.
struct RoofListPass {
  MapSurface surface;
  Vec3f source;
  const uint8_t* indoor = nullptr;
  const DirectGain* gains = nullptr;
  uint32_t* lists = nullptr;  ///< The smooth cells from the start, and the rough ones back from the end.
  uint64_t* sizes = nullptr;

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    const auto cell = static_cast<uint32_t>(item);
    const Neighbourhood covered = surface.around(indoor, cell);
    if (covered == Neighbourhood::all) return;
    const float cells_away = length(surface.point_in(cell, 0.5F, 0.5F) - source) * surface.cells_per_m;
    if (covered == Neighbourhood::some || (gains[cell].visible > 0 && gains[cell].visible < 1) || cells_away < 32) {
      lists[surface.cells() - 1 - atomic_add(sizes + 1, 1)] = cell;
    } else {
      lists[atomic_add(sizes, 1)] = cell;
    }
  }
};

/// Means over one set of a cell's points, as in DirectGain.
struct RoofSet {
  float gain, excess[2];
  Vec3f departure;
  float taken;
};

/// Items are (listed cell, set).
struct RoofPass {
  static constexpr int kMaxRegisters = 80;

  MapSurface surface;
  const Source* source = nullptr;
  RidgeView ridges;
  RoofFan fan;
  float tolerance = 0;
  CellSampling sampling;
  const uint32_t* cells = nullptr;
  RoofSet* sets = nullptr;
  WedgeView wedges;
  RoundShadows rounds{};

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    const uint32_t cell = cells[item / sampling.sets], key = subkey(~source->site.key, cell);
    const uint32_t first = static_cast<uint32_t>(item % sampling.sets) * sampling.points_per_set;
    RoofSet set{};
    for (uint32_t i = first; i < first + sampling.points_per_set; ++i) {
      Vec3f point = sampling.point(surface, cell, key, i);
      const uint32_t radial = move_onto_radial(cell, subkey(~key, i), point);
      const Arrival wave = wave_at(tracer, point, radial);
      const float bare = wave.bare_gain / static_cast<float>(sampling.points_per_set), gain = bare * wave.clutter_kept;
      set = {set.gain + gain,
             {set.excess[0] + gain * wave.excess, set.excess[1] + gain * square(wave.excess)},
             set.departure + wave.departure * gain,
             set.taken + (bare - gain)};
    }
    sets[item] = set;
    return 2 * sampling.points_per_set;
  }

 private:
  struct Arrival {
    float bare_gain = 0, clutter_kept = 1, excess = 0;
    Vec3f departure{};
  };

  /// The point stays in its cell. Where radials are too far apart for that, it stays as it is and has none.
  RF_HD uint32_t move_onto_radial(uint32_t cell, uint32_t key, Vec3f& point) const {
    constexpr uint32_t kTries = 8;
    Vec3f tried = point;
    for (uint32_t i = 0; i < kTries && fan.radials > 0; ++i) {
      const float run = std::sqrt(square(tried.x - fan.origin.x) + square(tried.y - fan.origin.y));
      if (4 * kPi<float> * run > surface.cell_m * static_cast<float>(fan.radials) || run < kOneWallM) break;
      const uint32_t radial = fan.radial_at(std::rint(fan.azimuth_of(tried)));
      const Vec3f moved = fan.origin + fan.heading(radial) * run;
      if (surface.cell_at(moved) == cell) {
        point = surface.point_at(moved.x, moved.y);
        return radial;
      }
      tried = surface.point_in(cell, unit_float(subkey(key, 2 * i)), unit_float(subkey(key, 2 * i + 1)));
    }
    return kNone;
  }

  [[nodiscard]] RF_HD RoofPath<float> path_to(Vec3f point, uint32_t radial, bool clear, MainRidges<float>& main) const {
    if (radial != kNone) {
      const Vec3f offset = point - fan.origin;
      const RoofProfile<float> profile =
          fan.profile_to(radial, {std::sqrt(square(offset.x) + square(offset.y)), offset.z});
      // What stands above a clear line is a bridge or an eave, which the fan cannot leave out.
      if (!clear || !profile.rises_above_line()) {
        const RoofPath<float> path =
            roof_path_over(profile, ridges.ground, fan.origin, point, fan.heading(radial), clear, fan.wavenumber);
        if (!wedges.empty() && path.bends <= 2) main = MainRidges<float>::of(profile, fan.origin, fan.heading(radial));
        return path;
      }
    }
    return path_without_fan(ridges, source->site, point, clear, wedges.empty() ? nullptr : &main);
  }

  static RF_HD_OUTLINED RoofPath<float> path_without_fan(RidgeView ridges, const SiteView& site, Vec3f point,
                                                         bool clear, MainRidges<float>* main) {
    return roof_path(ridges, site.position, point, clear, site.wavenumber(), 0.F, main);
  }

  /// In place of the factor's square, for the antenna's polarisations. Also turns the departure.
  static RF_HD_OUTLINED float share_over_wedges(WedgeView wedges, bool transmits, const Source& source,
                                                const RoofPath<float>& path, const MainRidges<float>& main, bool clear,
                                                Vec3f& departure) {
    const RoofWave<float> wave =
        roof_wave<float>(wedges, {source.site.slabs, source.site.wavenumber(), transmits}, path, main, clear);
    departure = wave.departure;
    const EdgeBasis<float> basis = roof_basis(path.points[0], path.points[path.bends + 1], departure);
    float sent = 0, arrives = 0;
    for (uint32_t port = 0; port < source.antenna.ports; ++port) {
      const Field<float> field = source.emit(departure, port, 1);
      sent += field.power();
      arrives += (wave.matrix * EdgeField<float>::of(field, basis)).power();
    }
    return sent > 0 ? arrives / sent : 0;
  }

  template <class Tracer>
  RF_HD Arrival wave_at(const Tracer& tracer, Vec3f point, uint32_t radial) const {
    const SiteView& site = source->site;
    const Ray line = ray_between(site.position, point);
    const float past_rounds = rounds.share_along(tracer, *source, line, tracer.blocked(line));
    const bool clear = past_rounds >= 0 && !is_below_horizon(ridges.ground, line.origin, point);
    if (clear && site.lacks_direct) return {};
    if (tracer.blocked(ray_to_sky(point, tolerance)) || line.reach < site.wavelength_m) {
      if (!clear) return {};
      return {source->free_space_gain(line.direction, line.reach) * past_rounds *
                  square(medium_amplitude(site.medium, line)),
              square(clutter_amplitude(site.medium.clutter, line, Wave::coherent)), 0, line.direction};
    }
    MainRidges<float> main;
    const RoofPath<float> path = path_to(point, radial, clear, main);
    Vec3f departure = path.departure();
    const float share = main.count == 0
                            ? norm(path.factor)
                            : share_over_wedges(wedges, rounds.transmits, *source, path, main, clear, departure);
    return {source->free_space_gain(departure, path.length_m) * share * (clear ? past_rounds : 1) *
                square(string_amplitude(site.medium, path.points, path.bends + 2)),
            square(clutter_amplitude(site.medium.clutter, path.points, path.bends + 2, Wave::coherent)),
            max_of(path.length_m - line.reach, 0.F) / kExcessUnitM, departure};
  }
};

/// Items are listed cells.
struct RoofTallyPass {
  uint32_t sets_per_cell = 0;
  const uint32_t* cells = nullptr;
  const RoofSet* sets = nullptr;
  DirectGain* gains = nullptr;
  Vec3f* departures = nullptr;  ///< Null if not wanted.

  template <class Tracer>
  RF_HD void operator()(const Tracer& /*tracer*/, uint64_t item) const {
    DirectGain gain = gains[cells[item]];
    CellTally tally({sets_per_cell, 1});
    Vec3f departure{};
    gain.taken = 0;
    for (const RoofSet* set = sets + item * sets_per_cell; set < sets + (item + 1) * sets_per_cell; ++set) {
      tally.add(set->gain);
      departure = departure + set->departure;
      gain.taken += set->taken / static_cast<float>(sets_per_cell);
      for (int i = 0; i < 2; ++i) gain.excess[i] += set->excess[i] / static_cast<float>(sets_per_cell);
    }
    tally.store(gain);
    gains[cells[item]] = gain;
    if (departures != nullptr) departures[cells[item]] = departure;
  }
};

}  // namespace rfsim
