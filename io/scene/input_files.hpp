#pragma once

#include <filesystem>
#include <vector>

#include "rfsim/scene.hpp"

namespace rfsim {

/// The scene's own file and those that it names, as far as they are still there. None for a scene built in code.
std::vector<std::filesystem::path> input_files(const Scene& scene);

}  // namespace rfsim
