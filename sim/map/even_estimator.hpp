#pragma once
// The even estimator: rays leave a source on a lattice, in rounds that are independent of each other.

#include "sim/map/launcher.hpp"
#include "sim/map/source_group.hpp"

namespace rfsim {

/// Traces a group's reflected and transmitted rays without a guide, and folds them into its statistics. `end` is the
/// first round not to trace, and a multiple of kLeastRounds.
void trace_even_rounds(World& world, Launcher& launcher, SourceGroup& group, uint32_t end);

}  // namespace rfsim
