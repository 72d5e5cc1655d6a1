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
    const SiteView& site = source.site;
    StreetFinder finder{facades, ridges, site.position, site.wavenumber(), mechanisms.fewest_bends};
    finder.facades.slabs = site.slabs;
    const bool near_building = surface.around(indoor, cell) != Neighbourhood::none;
    const uint32_t key = subkey(site.key ^ kGoldenStep, cell);
    const uint32_t points = site.attention(surface.plan_center(cell)) < 1 ? points_beyond : points_in_focus;
    const float share = kSlices / static_cast<float>(points);
    CellSums sums(source, lobes);
    StreetPath path;
    Vec3f inside{};
    bool knows_inside = false;
    for (uint32_t i = 0; i < points; ++i) {
      const Vec3f point = surface.point_in(cell, unit_float(subkey(key, 2 * i)), unit_float(subkey(key, 2 * i + 1)));
      const float even = (static_cast<float>(i) + unit_float(key)) / static_cast<float>(points);
      const float around = unit_float(scramble(key) + i * kGoldenStep);
      const bool backwards = mechanisms.over_roofs() &&
                             street_is_the_transmitters(ridges.ground, site.position, site.indoors, point) &&
                             !(near_building && tracer.blocked(ray_to_sky(point, facades.tolerance)));
      const bool over_roofs = mechanisms.over_roofs() && (backwards || site.over_roof);
      if (!over_roofs && !mechanisms.furniture_scatters) continue;
      const bool is_inside = has_facades && !backwards &&
                             ((knows_inside && finder.facades.shares_room(tracer, inside, point)) ||
                              (near_building && finder.facades.encloses(tracer, point)));
      if (is_inside) inside = point;
      knows_inside = knows_inside || is_inside;
      finder.source = backwards ? point : site.position;
      const StreetEnd end{backwards ? site.position : point, backwards ? site.in_building : is_inside, backwards};
      const Draw draw{i, points, subkey(~key, i)};
      if (mechanisms.furniture_scatters && !is_inside && !site.in_building)
        add_furniture(tracer, finder.facades, point, draw, site, sums);
      if (!over_roofs) continue;
      if (end.is_inside ? mechanisms.canopy_enters : mechanisms.canopy_scatters)
        add_outdoor_clutter(tracer, finder, end, draw, site, sums);
      if (end.is_inside) {
        if (mechanisms.enters && finder.enter(tracer, end.place, even, share, path))
          sums.add(i, 1, path, finder.facades, backwards);
        continue;
      }
      if (mechanisms.mirrors && i % kPointsPerMirror == 0 && finder.mirror(tracer, end.place, path)) {
        path.way.weight = share;
        sums.add(i, kPointsPerMirror, path, finder.facades, backwards);
      }
      if (mechanisms.scatters && finder.scatter(tracer, end.place, even, around, share, path))
        sums.add(i, 1, path, finder.facades, backwards);
    }
    sums.add_to(gains[item], direct[item]);
    if (departures != nullptr) departures[item] = sums.departure();
    return 2 * points;
  }

 private:
  /// The end of a link whose street it is.
  struct StreetEnd {
    Vec3f place;
    bool is_inside, is_transmitter;
  };

  /// The scatterers for one of `count` points of a cell.
  struct Draw {
    uint32_t index, count, key;

    /// Most scatterers are hidden, which one ray tells, so few points take more of them.
    [[nodiscard]] RF_HD uint32_t scatterers() const { return count <= kSlices ? 4 : 2; }

    template <class Scatterers>
    [[nodiscard]] RF_HD Scatterer scatterer(Vec3f centre, uint32_t i) const {
      const float outwards = (static_cast<float>(i) + unit_float(key)) / static_cast<float>(scatterers());
      return typename Scatterers::Kernel{Scatterers::kRadiusM}.drawn(
          centre, outwards, unit_float(scramble(key) + i * kGoldenStep), unit_float(subkey(key, i)),
          kSlices / static_cast<float>(count * scatterers()));
    }
  };

  template <class Tracer>
  RF_HD void add_furniture(const Tracer& tracer, const FacadeView& walls, Vec3f point, const Draw& draw,
                           const SiteView& site, CellSums& sums) const {
    for (uint32_t i = 0; i < draw.scatterers(); ++i) {
      const Scatterer placed = RoomScatterers::place(site.medium.clutter, draw.scatterer<RoomScatterers>(point, i));
      sums.add_by_furniture(tracer, draw.index, placed, point, walls, mechanisms.walls_before_furniture);
    }
  }

  template <class Tracer>
  RF_HD static void add_outdoor_clutter(const Tracer& tracer, const StreetFinder& finder, const StreetEnd& end,
                                        const Draw& draw, const SiteView& site, CellSums& sums) {
    for (uint32_t i = 0; i < draw.scatterers(); ++i) {
      const Scatterer raised =
          CanopyScatterers::place(site.medium.clutter, draw.scatterer<CanopyScatterers>(end.place, i), end.place);
      if (StreetPath path; finder.off_canopy(tracer, end.place, end.is_inside, raised, path))
        sums.add(draw.index, 1, path, finder.facades, end.is_transmitter);
    }
    if (end.is_inside) return;
    // These are all much alike, so one serves.
    Scatterer low = draw.scatterer<GroundScatterers>(end.place, draw.key % draw.scatterers());
    low.weight *= static_cast<float>(draw.scatterers());
    if (StreetPath path;
        finder.off_ground(tracer, end.place, GroundScatterers::place(site.medium.clutter, low, end.place), path))
      sums.add(draw.index, 1, path, finder.facades, end.is_transmitter);
  }
};

}  // namespace rfsim
