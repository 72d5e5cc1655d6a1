#pragma once

#include "sim/kernel/last_street.hpp"
#include "sim/map/kernel/fold_pass.hpp"

namespace rfsim {

/// What the wave over the roofs brings to each cell by way of a facade. It is as noisy as diffracted power, and is
/// smoothed with that. Items are (source, cell).
struct StreetPass {
  static constexpr int kMaxRegisters = 128;

  MapSurface surface;
  const Source* sources = nullptr;
  FacadeView facades;  ///< Without slabs.
  RidgeView ridges;
  const Lobe* lobes = nullptr;
  StreetMechanisms mechanisms;
  uint32_t points = kSlices;  ///< A multiple of that.
  const uint8_t* indoor = nullptr;
  DirectGain* direct = nullptr;  ///< Takes the delays.
  Slices* gains = nullptr;

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    // The mirrored wave changes slowly across a cell, so one point serves this many.
    constexpr uint32_t kPointsPerMirror = 4;
    const Source& source = sources[static_cast<uint32_t>(item) / surface.cells()];
    const uint32_t cell = static_cast<uint32_t>(item) % surface.cells();
    Slices sum{};
    StreetFinder finder{facades, ridges, source.site.position, source.site.wavenumber(), mechanisms.fewest_bends};
    finder.facades.slabs = source.site.slabs;
    const bool near_building = surface.around(indoor, cell) != Neighbourhood::none;
    const uint32_t key = subkey(source.site.key ^ kGoldenStep, cell);
    const float share = 1 / static_cast<float>(points);
    StreetPath path;
    for (uint32_t i = 0; i < points && source.site.over_roof; ++i) {
      const auto add = [&](uint32_t slices) {
        const float gain = gain_of(path, source, finder.facades) * share;
        for (uint32_t slice = i; slice < i + slices; ++slice) sum.gain[slice % kSlices] += gain * kSlices;
        const float straight_m = length(path.way.points[1] - source.site.position);
        const float excess = max_of(path.roof.length_m + path.way.length_m() - straight_m, 0.F) / kExcessUnitM;
        direct[item].excess[0] += gain * static_cast<float>(slices) * excess;
        direct[item].excess[1] += gain * static_cast<float>(slices) * square(excess);
      };
      const Vec3f point = surface.point_in(cell, unit_float(subkey(key, 2 * i)), unit_float(subkey(key, 2 * i + 1)));
      const float even = (static_cast<float>(i) + unit_float(key)) * share;
      if (near_building && finder.facades.encloses(tracer, point)) {
        if (mechanisms.enters && finder.enter(tracer, point, even, 1, path)) add(1);
        continue;
      }
      if (mechanisms.mirrors && i % kPointsPerMirror == 0 && finder.mirror(tracer, point, path)) add(kPointsPerMirror);
      const float around = unit_float(scramble(key) + i * kGoldenStep);
      if (mechanisms.scatters && finder.scatter(tracer, point, even, around, 1, path)) add(1);
    }
    gains[item] = sum;
    return source.site.over_roof ? 2 * points : 0;
  }

 private:
  [[nodiscard]] RF_HD float gain_of(const StreetPath& path, const Source& source, const FacadeView& walls) const {
    const Vec3f departure = path.roof.departure(), arrival = path.roof.arrival();
    float power = 0;
    for (uint32_t port = 0; port < source.antenna.ports; ++port) {
      const Field<float> field = bend_field(source.emit(departure, port, 1), departure, arrival);
      power += path.way.follow(field, arrival, lobes, [&](uint32_t face) { return walls.wall(face); }).power();
    }
    const float amplitude = source.site.wavelength_m /
                            (4 * kPi<float>)*path.way.spreading(source.site.medium, path.roof.length_m) *
                            string_amplitude(source.site.medium, path.roof.points, path.roof.bends + 2);
    return power / static_cast<float>(source.antenna.ports) * source.antenna.peak_gain * norm(path.roof.factor) *
           square(amplitude);
  }
};

}  // namespace rfsim
