#pragma once

#include <filesystem>

#include "io/results/steps.hpp"

namespace rfsim {

/// Writes paths.csv and receivers.csv and, if the scene has a `channel`, its responses.
void write_channel_files(const std::filesystem::path& folder, const Steps& steps);

}  // namespace rfsim
