#pragma once

#include "sim/map/launcher.hpp"
#include "sim/map/source_group.hpp"

namespace rfsim {

/// Traces a group's reflected and transmitted rays without a guide, and folds them into its statistics. `end` is the
/// first round not to trace, and a multiple of kLeastRounds.
void trace_rounds(const Scene& scene, World& world, Launcher& launcher, SourceGroup& group, uint32_t end);

}  // namespace rfsim
