#pragma once

#include <nanobind/nanobind.h>

#include "rfsim/scene.hpp"

namespace rfsim {

/// Changes that a loop makes at each turn, and that therefore do not read the scene again. Each returns a new scene.
void bind_scene_changes(nanobind::class_<Scene>& scene);

}  // namespace rfsim
