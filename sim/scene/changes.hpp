#pragma once

#include "sim/scene/keys.hpp"

namespace rfsim {

/// The first difference between two scenes that makes one kind of thing stale, in words such as `with another
/// solver.seed`; nothing if there is none. Both scenes have their defaults.
std::optional<std::string> stale_by(Stale what, const Scene& before, const Scene& now);

/// The terrain that is traced as rounded hills; null if there is none.
inline std::shared_ptr<const Terrain> rounded_terrain(const Scene& scene) {
  return scene.earth ? scene.terrain : nullptr;
}

}  // namespace rfsim
