#pragma once
// One antenna of a site, as the map's passes see it.

#include "sim/kernel/antenna.hpp"
#include "sim/kernel/bounce.hpp"
#include "sim/map/kernel/site.hpp"

namespace rfsim {

struct LitEdge;

struct Source {
  SiteView site;
  AntennaModel antenna;

  // The site's lit edges, weighted by what this antenna sends to them.
  const LitEdge* lit_edges;
  const uint64_t* lit_edge_sums;  ///< The running sum of their sampling weights.
  uint32_t lit_edge_count;
  uint32_t relayed_count = 0;  ///< Of those that follow them in both lists, and that other edges light.

  /// The field sent in a direction, relative to the antenna's peak. Each ray takes one of the ports at random.
  [[nodiscard]] RF_HD Field<float> emit(Vec3f direction, uint32_t ray_key, float weight) const {
    const uint32_t port = ray_key & (antenna.ports - 1);
    const float scale = std::sqrt(weight * norm(array_factor(antenna, direction, port)) / antenna.peak_gain);
    return {radiated_field(antenna, direction, port) * scale, {}};
  }

  /// Friis' path gain at a distance along a direction. It is held constant within a wavelength, so that the
  /// transmitter's own cell has a finite mean.
  [[nodiscard]] RF_HD float free_space_gain(Vec3f direction, float distance_m) const {
    return beam_gain(antenna, direction) *
           square(site.wavelength_m / (4 * kPi<float> * max_of(distance_m, site.wavelength_m)));
  }

  /// From the mean of what rays add to a cell to its path gain: the mean power density over the cell, times the
  /// effective area of an isotropic antenna.
  [[nodiscard]] RF_HD double gain_per_term(double cell_area_m2) const {
    return antenna.peak_gain * square(double{site.wavelength_m}) / (4 * kPi<double> * cell_area_m2);
  }

  /// Starts the ray of a lattice point, weighted by how much of the sphere it stands for. False if it would hit
  /// nothing.
  RF_HD bool launch(const LatticePoint& point, const float* aim, float weight, RayState<1>& ray) const {
    const AimedRise rise(aim, point.u);
    if (site.horizon != nullptr && rise.z() > site.horizon[horizon_sector(point.v)]) return false;
    const AimedRay aimed = rise.ray(point.v, weight);
    ray.origin = site.position;
    ray.direction = aimed.direction;
    ray.field[0] = emit(ray.direction, point.key, aimed.weight);
    ray.roulette = point.roulette;
    ray.key = point.key;
    ray.depth = 0;
    ray.stamina = 1;
    ray.side = site.in_building ? Side::leaving : Side::outside;
    return true;
  }
};

}  // namespace rfsim
