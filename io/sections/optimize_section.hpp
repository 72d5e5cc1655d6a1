#pragma once
// `optimize:`, whose defaults follow from the scene and from each other.

#include "io/document/yaml.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

OptimizeSettings read_optimize(const Node& node, const Scene& scene);
/// The scene's, or the defaults for it.
OptimizeSettings optimize_settings(const Scene& scene);
Node optimize_node(const OptimizeSettings& settings);

/// In the order of the enumerators.
std::vector<std::string> goal_names();
std::vector<std::string> goal_cell_names();

}  // namespace rfsim
