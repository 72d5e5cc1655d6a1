#pragma once

#include <vector>

#include "rfsim/error.hpp"
#include "rfsim/scene.hpp"
#include "sim/kernel/slab.hpp"

namespace rfsim {

/// S/m, however the material is given.
double conductivity_of(const Material& material, double frequency_hz);

/// Every material as kernels use it at one frequency. For float and double.
template <class Real>
std::vector<Slab<Real>> make_slabs(const Scene& scene, double frequency_hz);

}  // namespace rfsim
