#pragma once

#include <cmath>

#include "rfsim/scene.hpp"

namespace rfsim {

/// A share of the way along a leg of a route. It keeps its height above `ground(point)`, which gives the ground's z.
template <class Ground>
Vec3d along_leg(Vec3d from, Vec3d to, double share, const Ground& ground) {
  Vec3d position = from + (to - from) * share;
  position.z += ground(position) - std::lerp(ground(from), ground(to), share);
  return position;
}

/// Puts what has a route at its start, and turns each antenna that looks at something towards it. Throws InputError
/// if there is no such thing.
void settle_at_start(Scene& scene);

/// Leaves the transmitters' antennas facing as they do, for a search to turn them.
void stop_looking(Scene& scene);

}  // namespace rfsim
