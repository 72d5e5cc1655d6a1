#pragma once

#include "sim/map/kernel/cell_sums.hpp"

namespace rfsim {

/// What the wave over the roofs brings to each cell by way of a facade or of clutter, and what furniture scatters. It
/// is as noisy as guided rays, and is smoothed with those. Items are (source, cell).
struct StreetPass {
  static constexpr int kMaxRegisters = 128;

  MapSurface surface;
  const Source* sources = nullptr;
  FacadeView facades;  ///< Without slabs.
  RidgeView ridges;
  const Lobe* lobes = nullptr;
  StreetMechanisms mechanisms;
  bool has_facades = false;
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
    const bool over_roofs = source.site.over_roof && mechanisms.over_roofs();
    if (!over_roofs && !mechanisms.furniture_scatters) return 0;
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
      const float around = unit_float(scramble(key) + i * kGoldenStep);
      const bool is_inside = has_facades && ((knows_inside && finder.facades.shares_room(tracer, inside, point)) ||
                                             (near_building && finder.facades.encloses(tracer, point)));
      add_scatterers(tracer, finder, {point, i, points, subkey(~key, i), is_inside}, source.site, sums);
      if (!over_roofs) continue;
      if (is_inside) {
        inside = point;
        knows_inside = true;
        if (mechanisms.enters && finder.enter(tracer, point, even, share, path)) sums.add(i, 1, path, finder.facades);
        continue;
      }
      if (mechanisms.mirrors && i % kPointsPerMirror == 0 && finder.mirror(tracer, point, path)) {
        path.way.weight = share;
        sums.add(i, kPointsPerMirror, path, finder.facades);
      }
      if (mechanisms.scatters && finder.scatter(tracer, point, even, around, share, path))
        sums.add(i, 1, path, finder.facades);
    }
    sums.add_to(gains[item], direct[item]);
    if (departures != nullptr) departures[item] = sums.departure();
    return 2 * points;
  }

 private:
  /// One of `count` points of a cell.
  struct CellPoint {
    Vec3f place;
    uint32_t index, count, key;
    bool is_inside;
  };

  template <class Tracer>
  RF_HD void add_scatterers(const Tracer& tracer, const StreetFinder& finder, const CellPoint& point,
                            const SiteView& site, CellSums& sums) const {
    const bool of_furniture = mechanisms.furniture_scatters && !point.is_inside && !site.in_building;
    const bool of_canopy = site.over_roof && (point.is_inside ? mechanisms.canopy_enters : mechanisms.canopy_scatters);
    // Most scatterers are hidden, which one ray tells, so few points take more of them.
    const uint32_t draws = !of_furniture && !of_canopy ? 0 : (point.count <= 2 * kSlices ? 4 : 2);
    const float share = kSlices / static_cast<float>(point.count * draws);
    for (uint32_t i = 0; i < draws; ++i) {
      const float outwards = (static_cast<float>(i) + unit_float(point.key)) / static_cast<float>(draws);
      const float around = unit_float(scramble(point.key) + i * kGoldenStep);
      if (of_furniture) {
        const Scatterer drawn = RoomScatterers::Kernel{RoomScatterers::kRadiusM}.drawn(
            point.place, outwards, around, unit_float(subkey(point.key, i)), share);
        sums.add_by_furniture(tracer, point.index, RoomScatterers::place(site.medium.clutter, drawn), point.place,
                              finder.facades, mechanisms.walls_before_furniture);
        continue;
      }
      const Scatterer drawn =
          CanopyScatterers::Kernel{CanopyScatterers::kRadiusM}.drawn(point.place, outwards, around, 0, share);
      const Scatterer raised = CanopyScatterers::place(site.medium.clutter, drawn, point.place);
      if (StreetPath path; finder.off_clutter(tracer, point.place, point.is_inside, raised, path))
        sums.add(point.index, 1, path, finder.facades);
    }
  }
};

}  // namespace rfsim
