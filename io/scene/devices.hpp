#pragma once

#include "io/scene/landscape.hpp"

namespace rfsim {

/// Reads `transmitters:`, with the `frequency` and `bandwidth` beside it as defaults.
void read_transmitters(const Node& root, Landscape& land, Scene& scene);

/// Reads `receivers:` into the scene's receivers or its random drop.
void read_receivers(const Node& section, Landscape& land, Scene& scene);

/// Sets `transmitters:`, and `frequency:` and `bandwidth:` where all transmitters have the same.
void write_transmitters(const std::vector<Transmitter>& transmitters, Node& root);
Node receiver_list_node(const std::vector<Receiver>& receivers);
Node random_drop_node(const RandomDrop& drop);

}  // namespace rfsim
