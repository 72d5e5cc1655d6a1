#pragma once
// One round's rays as points of the unit square, each with a roulette number: stratified, and ordered for warps.

#include "sim/kernel/random.hpp"

namespace rfsim {

/// Neighbouring rays are dealt out to this many warps, each of which draws its roulette numbers from its own slice
/// of [0, 1). A warp's rays then mostly take the same branches and stay together, and the branches are stratified.
inline constexpr uint32_t kRouletteStrata = 8;

/// Work is split only at multiples of this many rays.
inline constexpr uint32_t kRayGranule = 32 * kRouletteStrata;

struct LatticePoint {
  float u, v;
  float roulette;
  uint32_t key;  ///< For this ray's other random numbers.
};

/// The square is cut along u into bands. Points step evenly along v through one band after another; their roulette
/// numbers and heights in the band are the first two dimensions of Sobol's sequence, which makes the three a
/// (0, m, 3)-net (Niederreiter, 1992). All three are shifted at random.
struct Lattice {
  uint32_t count = 0;
  uint32_t bands = 1;
  uint32_t key = 0;
  uint64_t step = 0, offset = 0;  ///< Along all bands laid end to end, in units of 2^-64.

  Lattice() = default;
  Lattice(uint32_t count, uint32_t bands, uint32_t key)
      : count(count),
        bands(bands),
        key(key),
        step(~uint64_t{0} / max_of(count, 1U)),
        offset((step >> 32) * scramble(~key)) {}

  /// The number of indices or slots to try, of which `count` give a point.
  [[nodiscard]] RF_HD uint32_t padded_count() const { return (count + kRayGranule - 1) / kRayGranule * kRayGranule; }

  /// Slots run through neighbouring points, and a slot's remainder by kRouletteStrata decides its stratum.
  [[nodiscard]] RF_HD uint32_t ray_in_slot(uint32_t slot) const { return slot ^ (key % kRouletteStrata); }

  RF_HD bool point_in_slot(uint32_t slot, LatticePoint& out) const {
    const uint32_t ray = ray_in_slot(slot);
    if (ray >= count) return false;
    place_ray(ray, out);
    return true;
  }

  RF_HD void place_ray(uint32_t ray, LatticePoint& out) const {
    const auto place = static_cast<uint32_t>((ray * step + offset) >> 32);  // Times `bands`, its overflow is the band.
    const uint32_t band = high_product(place, bands), shift = subkey(key, band);
    const float height = unit_float(second_sobol_dimension(ray) ^ shift);
    out.u = min_of((static_cast<float>(band) + height) / static_cast<float>(bands), 1 - 0x1p-24F);
    out.v = unit_float(place * bands);
    out.roulette = unit_float(reversed_bits(ray ^ key));
    out.key = subkey(shift, ray);
  }

  /// Each 32 indices give neighbours of one stratum.
  RF_HD bool point(uint32_t index, LatticePoint& out) const {
    return point_in_slot(
        index / kRayGranule * kRayGranule + index % 32 * kRouletteStrata + index / 32 % kRouletteStrata, out);
  }
};

/// For directions, where u is the height on the sphere and v the azimuth: the number of bands with which `together`
/// consecutive points of `count` form a square patch at the equator.
inline uint32_t sphere_bands(uint64_t count, uint32_t together) {
  return 1 + static_cast<uint32_t>(std::sqrt(static_cast<double>(count) / (kPi<double> * together)));
}

inline Lattice sphere_lattice(uint32_t count, uint32_t key) {
  return {count, sphere_bands(count, kRayGranule), key};
}

}  // namespace rfsim
