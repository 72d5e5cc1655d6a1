#pragma once

#include "sim/map/kernel/cell_sums.hpp"

namespace rfsim {

/// What the wave over the roofs brings to each cell by way of a facade. It is as noisy as guided rays, and is
/// smoothed with those. Items are (source, cell).
struct StreetPass {
  static constexpr int kMaxRegisters = 128;

  MapSurface surface;
  const Source* sources = nullptr;
  FacadeView facades;  ///< Without slabs.
  RidgeView ridges;
  const Lobe* lobes = nullptr;
  StreetMechanisms mechanisms;
  uint32_t points_in_focus = kSlices, points_beyond = kSlices;  ///< Multiples of that.
  const uint8_t* indoor = nullptr;
  DirectGain* direct = nullptr;  ///< Takes the delays.
  Slices* gains = nullptr;
  Vec3f* departures = nullptr;  ///< Null if not wanted.

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    // The mirrored wave changes slowly across a cell, so one point serves this many.
    constexpr uint32_t kPointsPerMirror = 4;
    const Source& source = sources[static_cast<uint32_t>(item) / surface.cells()];
    const uint32_t cell = static_cast<uint32_t>(item) % surface.cells();
    if (!source.site.over_roof) return 0;
    StreetFinder finder{facades, ridges, source.site.position, source.site.wavenumber(), mechanisms.fewest_bends};
    finder.facades.slabs = source.site.slabs;
    const bool near_building = surface.around(indoor, cell) != Neighbourhood::none;
    const uint32_t key = subkey(source.site.key ^ kGoldenStep, cell);
    const uint32_t points = source.site.attention(surface.plan_center(cell)) < 1 ? points_beyond : points_in_focus;
    const float share = kSlices / static_cast<float>(points);
    CellSums sums(source, lobes);
    StreetPath path;
    Vec3f inside{};
    bool knows_inside = false;
    for (uint32_t i = 0; i < points; ++i) {
      const Vec3f point = surface.point_in(cell, unit_float(subkey(key, 2 * i)), unit_float(subkey(key, 2 * i + 1)));
      const float even = (static_cast<float>(i) + unit_float(key)) / static_cast<float>(points);
      if ((knows_inside && finder.facades.shares_room(tracer, inside, point)) ||
          (near_building && finder.facades.encloses(tracer, point))) {
        inside = point;
        knows_inside = true;
        if (mechanisms.enters && finder.enter(tracer, point, even, share, path)) sums.add(i, 1, path, finder.facades);
        continue;
      }
      if (mechanisms.mirrors && i % kPointsPerMirror == 0 && finder.mirror(tracer, point, path)) {
        path.way.weight = share;
        sums.add(i, kPointsPerMirror, path, finder.facades);
      }
      const float around = unit_float(scramble(key) + i * kGoldenStep);
      if (mechanisms.scatters && finder.scatter(tracer, point, even, around, share, path))
        sums.add(i, 1, path, finder.facades);
    }
    sums.add_to(gains[item], direct[item]);
    if (departures != nullptr) departures[item] = sums.departure();
    return 2 * points;
  }
};

}  // namespace rfsim
