#pragma once

#include "rfsim/paths.hpp"
#include "sim/physics/antenna.hpp"

namespace rfsim {

/// Gives a link's paths the transmitter's best beam, and each port its own weights, where it has such.
void choose_beam(const HostAntenna& antenna, Link& link);

/// What one of the transmitter's ports brings to all of the receiver's, between single elements.
double power_from_port(const std::array<std::complex<float>, 4>& ports, size_t port);

}  // namespace rfsim
