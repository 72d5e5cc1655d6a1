#pragma once
// The sections of a scene that are in the table of keys, with the few rules that join their keys.

#include "io/document/yaml.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// Reads all but `map:`, which needs the geometry.
void read_settings(const Node& root, Scene& scene);

/// Sets those that the scene has, and `optimize:`. The scene has its defaults.
void write_settings(const Scene& scene, Node& root);

}  // namespace rfsim
