#pragma once

#include <filesystem>

#include "rfsim/paths.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// Writes paths.csv and receivers.csv and, if the scene has a `channel`, cir_a.npy, cir_tau.npy and cfr.npy.
/// `scene` is the simulator's, in which a random drop has become receivers.
void write_channel_files(const std::filesystem::path& folder, const Scene& scene, const PathResults& results);

}  // namespace rfsim
