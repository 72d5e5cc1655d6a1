#pragma once
// A scenario as version 4 of the `deepmimo` package loads it.

#include <filesystem>

#include "rfsim/job.hpp"

namespace rfsim {

/// Throws InputError if the scene cannot be one.
std::vector<std::string> deepmimo_files(const Scene& scene);

void write_deepmimo(const std::filesystem::path& folder, const Scene& scene, const PathResults& results);

}  // namespace rfsim
