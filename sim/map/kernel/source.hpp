#pragma once
// A transmitter as the map's passes see it.

#include "sim/kernel/antenna.hpp"
#include "sim/kernel/lattice.hpp"
#include "sim/kernel/medium.hpp"
#include "sim/kernel/ray_loop.hpp"

namespace rfsim {

struct LitEdge;

/// Rays are aimed by a table of this many equally likely bands of the direction's z.
inline constexpr uint32_t kAimBands = 256;
inline constexpr uint32_t kHorizonSectors = 256;

/// For an azimuth in turns.
RF_HD uint32_t horizon_sector(float azimuth) {
  return static_cast<uint32_t>(azimuth * kHorizonSectors);
}

struct Source {
  Vec3f position;
  float wavelength_m;
  AntennaModel antenna;
  const Slab<float>* slabs;
  MediumView medium;
  const float* aim;      ///< kAimBands + 1 rising values from -1 to 1.
  const float* horizon;  ///< See HorizonPass; null where finding it would cost more than it saves.
  uint32_t key;
  bool indoors;
  bool over_roof;  ///< Asked for, and not indoors.

  const LitEdge* lit_edges;
  const uint64_t* lit_edge_sums;  ///< The running sum of their sampling weights.
  uint32_t lit_edge_count;

  [[nodiscard]] RF_HD float wavenumber() const { return 2 * kPi<float> / wavelength_m; }

  /// The field sent in a direction, relative to the antenna's peak. Each ray takes one of the ports at random.
  [[nodiscard]] RF_HD Field<float> emit(Vec3f direction, uint32_t ray_key, float weight) const {
    const float scale = std::sqrt(weight * array_gain(antenna, direction) / antenna.peak_gain);
    return {radiated_field(antenna, direction, ray_key & (antenna.ports - 1)) * scale, {}};
  }

  /// Friis' path gain at a distance along a direction. It is held constant within a wavelength, so that the
  /// transmitter's own cell has a finite mean.
  [[nodiscard]] RF_HD float free_space_gain(Vec3f direction, float distance_m) const {
    const Vec3f field = radiated_field(antenna, direction, 0);
    return dot(field, field) * array_gain(antenna, direction) *
           square(wavelength_m / (4 * kPi<float> * max_of(distance_m, wavelength_m)));
  }

  /// From the mean of what rays add to a cell to its path gain: the mean power density over the cell, times the
  /// effective area of an isotropic antenna.
  [[nodiscard]] RF_HD double gain_per_term(double cell_area_m2) const {
    return antenna.peak_gain * square(double{wavelength_m}) / (4 * kPi<double> * cell_area_m2);
  }

  /// Starts the ray of a lattice point, weighted by how much of the sphere it stands for. False if it would hit
  /// nothing.
  RF_HD bool launch(const LatticePoint& point, RayState<1>& ray) const {
    const float place = point.u * kAimBands;
    const auto band = static_cast<uint32_t>(place);
    const float low = aim[band];
    const float height = aim[band + 1] - low;
    const float z = low + (place - static_cast<float>(band)) * height;
    if (horizon != nullptr && z > horizon[horizon_sector(point.v)]) return false;
    const Complex<float> around = phasor(2 * kPi<float> * point.v);
    const float radius = std::sqrt(max_of((1 - z) * (1 + z), 0.F));
    ray.origin = position;
    ray.direction = normalized(Vec3f{radius * around.re, radius * around.im, z});
    ray.field[0] = emit(ray.direction, point.key, point.weight * height * (kAimBands / 2.F));
    ray.roulette = point.roulette;
    ray.key = point.key;
    ray.depth = 0;
    return true;
  }
};

}  // namespace rfsim
