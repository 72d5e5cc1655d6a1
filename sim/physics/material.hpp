#pragma once

#include <vector>

#include "rfsim/error.hpp"
#include "rfsim/scene.hpp"
#include "sim/kernel/slab.hpp"

namespace rfsim {

/// S/m, however the material is given.
double conductivity_of(const Material& material, double frequency_hz);

/// With all its layers.
double thickness_of(const Material& material);

/// Where a material's layers start among the slabs.
uint32_t first_layer_of(const std::vector<Material>& materials, size_t material);

/// Every material as kernels use it at one frequency, and then all layers. For float and double.
template <class Real>
std::vector<Slab<Real>> make_slabs(const Scene& scene, double frequency_hz);

}  // namespace rfsim
