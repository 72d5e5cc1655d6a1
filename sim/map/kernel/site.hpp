#pragma once
// A site as the map's passes see it: a position and a band. Its rays are the same for every antenna on it.

#include "sim/kernel/lattice.hpp"
#include "sim/kernel/medium.hpp"
#include "sim/kernel/slab.hpp"

namespace rfsim {

/// Rays are aimed by a table of this many equally likely bands of the direction's z.
inline constexpr uint32_t kAimBands = 256;
/// Of 1.4 degrees each: a tower lifts the horizon of few, and the table takes 1 KB.
inline constexpr uint32_t kHorizonSectors = 256;

/// For an azimuth in turns.
RF_HD uint32_t horizon_sector(float azimuth) {
  return static_cast<uint32_t>(azimuth * kHorizonSectors);
}

struct AimedRay {
  Vec3f direction;
  float weight;  ///< The solid angle that it stands for, over that of an evenly spread ray.
};

struct SiteView {
  Vec3f position;
  float wavelength_m;
  const Slab<float>* slabs;
  MediumView medium;
  const float* aim;         ///< kAimBands + 1 rising values from -1 to 1.
  const float* guided_aim;  ///< The same for scouts and guided rays, which need the walls as well as the map.
  const float* horizon;     ///< See HorizonPass; null where finding it would cost more than it saves.
  uint32_t key;             ///< Of all its random numbers.
  float focus_m;            ///< See Site::focus_m.
  bool indoors;
  bool in_building;   ///< One with facades.
  bool over_roof;     ///< Asked for, and not indoors.
  bool lacks_direct;  ///< The path that meets nothing is switched off.

  /// How much a place counts when work is dealt out: 1 within the focus, and less beyond.
  [[nodiscard]] RF_HD float attention(Vec3f point) const {
    const float squared = square(point.x - position.x) + square(point.y - position.y);
    return focus_m > 0 && squared > square(focus_m) ? square(focus_m) / squared : 1;
  }

  [[nodiscard]] RF_HD float wavenumber() const { return 2 * kPi<float> / wavelength_m; }
};

/// The rise of a lattice point's ray, by a table such as SiteView::aim.
class AimedRise {
 public:
  RF_HD AimedRise(const float* aim, float u) {
    const float place = u * kAimBands;
    const auto band = static_cast<uint32_t>(place);
    const float low = aim[band];
    band_height_ = aim[band + 1] - low;
    z_ = low + (place - static_cast<float>(band)) * band_height_;
  }

  [[nodiscard]] RF_HD float z() const { return z_; }

  /// `v` is the point's, and `weight` one over the density of points there.
  [[nodiscard]] RF_HD AimedRay ray(float v, float weight) const {
    const Complex<float> around = phasor(2 * kPi<float> * v);
    const float radius = std::sqrt(max_of((1 - z_) * (1 + z_), 0.F));
    return {normalized(Vec3f{radius * around.re, radius * around.im, z_}), weight * band_height_ * (kAimBands / 2.F)};
  }

 private:
  float z_, band_height_;
};

}  // namespace rfsim
