#pragma once

#include <cstdint>

#include "rfsim/scene.hpp"

namespace rfsim {

/// Equal for scenes that ask for the same work apart from rays, depth and launch sizes, wherever their files lie.
uint32_t scene_fingerprint(const Scene& scene);

/// Equal only for runs that give the same bytes.
std::string run_fingerprint(const Scene& scene, const std::string& device);

}  // namespace rfsim
