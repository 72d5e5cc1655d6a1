#pragma once

#include <vector>

#include "sim/kernel/scatter.hpp"
#include "sim/physics/material.hpp"

namespace rfsim {

std::vector<Lobe> make_lobes(const std::vector<Material>& materials);

}  // namespace rfsim
