#pragma once

#include <filesystem>

#include "io/picture/layers.hpp"

namespace rfsim {

/// For Google Earth: the main layers as overlays with their legends, and the transmitters. The scene needs an origin.
void write_kmz(const std::filesystem::path& file, const Outcome& outcome, const std::vector<MapLayer>& layers);

}  // namespace rfsim
