#pragma once
// The sections of a scene that are about a network, and about the answers wanted of it.

#include "io/scene/yaml.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

void read_network(const Node& node, NetworkSettings& network);
Node network_node(const NetworkSettings& network);

/// The keys of `map:` that `read_map_options` reads.
std::vector<std::string> map_option_keys();
/// After the grid's own. `ground_z` is that of a flat ground, if heights count from z = 0.
void read_map_options(const Node& section, double ground_z, Scene& scene);
void write_map_options(const Scene& scene, Node& section);

OptimizeSettings read_optimize(const Node& node, const Scene& scene);
/// The scene's, or the defaults for it.
OptimizeSettings optimize_settings(const Scene& scene);
Node optimize_node(const OptimizeSettings& settings);

/// In the order of the enumerators.
std::vector<std::string> goal_names();
std::vector<std::string> goal_cell_names();

}  // namespace rfsim
