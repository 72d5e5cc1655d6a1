#pragma once
// Results as dictionaries of NumPy arrays. A dictionary is empty where the scene did not ask for that result.

#include <nanobind/nanobind.h>

#include "rfsim/job.hpp"

namespace rfsim {

/// Views of the outcome's memory, which they keep alive; named as the .npy files.
/// For each MapView, its height, its band's frequency or 0, and its arrays.
nanobind::list map_arrays(nanobind::pointer_and_handle<Outcome> outcome);
/// A row per path.
nanobind::dict path_arrays(const Outcome& outcome);
/// [tx, rx].
nanobind::dict link_arrays(const Outcome& outcome);
/// A row per measurement.
nanobind::dict measurement_arrays(const Outcome& outcome);

}  // namespace rfsim
