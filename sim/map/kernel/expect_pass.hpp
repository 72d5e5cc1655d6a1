#pragma once

#include "sim/kernel/expectation.hpp"
#include "sim/map/kernel/source.hpp"
#include "sim/map/kernel/surface.hpp"

namespace rfsim {

/// From each cell's traced gain to its expected one, by the surroundings of its centre. Items are (source, cell).
struct ExpectPass {
  static constexpr int kMaxRegisters = 128;

  MapSurface surface;
  const Source* sources = nullptr;
  Surroundings land;  ///< Without slabs.
  LevelBlend blend;
  const float* path_gain = nullptr;
  float* expected_gain = nullptr;
  float* error_db = nullptr;
  Expectation* expectations = nullptr;  ///< If set, these are kept instead, for any antenna.

  template <class Tracer>
  RF_HD uint32_t operator()(const Tracer& tracer, uint64_t item) const {
    const Source& source = sources[static_cast<uint32_t>(item) / surface.cells()];
    const SiteView& site = source.site;
    const Vec3f point = surface.point_in(static_cast<uint32_t>(item) % surface.cells(), 0.5F, 0.5F);
    Surroundings here = land;
    here.facades.slabs = site.slabs;
    const Expectation expectation = expectation_of(tracer, here, site.medium, site.position, point, site.wavelength_m);
    if (expectations != nullptr) {
      expectations[item] = expectation;
      return 2;
    }
    const ExpectedLevel level = expectation.level(
        blend, path_gain[item], blend.gain_in_clutter(source.antenna, ray_between(site.position, point).direction));
    expected_gain[item] = static_cast<float>(level.gain);
    error_db[item] = level.error_db;
    return 2;
  }
};

}  // namespace rfsim
