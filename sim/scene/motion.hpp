#pragma once

#include "rfsim/scene.hpp"

namespace rfsim {

/// Puts what has a route at its start, and turns each antenna that looks at something towards it. Throws InputError
/// if there is no such thing.
void settle_at_start(Scene& scene);

/// Leaves the transmitters' antennas facing as they do, for a search to turn them.
void stop_looking(Scene& scene);

}  // namespace rfsim
