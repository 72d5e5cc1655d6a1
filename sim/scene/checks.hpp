#pragma once
// The rules of `check_scene` that no single range states. Each gives what is wrong, or nothing.

#include "rfsim/scene.hpp"

namespace rfsim {

using Fault = std::optional<std::string>;

Fault map_size_fault(double columns, double rows, size_t transmitters);
Fault location_probability_fault(const Scene& scene);
Fault profiles_fault(const Scene& scene);
Fault classes_fault(const std::vector<double>& levels);
Fault array_fault(const ArrayLayout& array);
Fault weights_fault(const Antenna& antenna);

Fault deepmimo_fault(const Scene& scene);

/// As `check_scene` does.
void check_channel(const ChannelSettings& channel);

}  // namespace rfsim
