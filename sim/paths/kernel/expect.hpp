#pragma once

#include "sim/kernel/expectation.hpp"

namespace rfsim {

/// One item is one receiver.
struct ExpectLinksPass {
  Surroundings land;
  MediumView medium;
  Vec3f source;
  float wavelength_m;
  const Vec3d* points;
  Expectation* expectations;

  template <class Tracer>
  RF_HD void operator()(const Tracer& tracer, uint64_t item) const {
    expectations[item] = expectation_of(tracer, land, medium, source, points[item].as<float>(), wavelength_m);
  }
};

}  // namespace rfsim
