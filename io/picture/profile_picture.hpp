#pragma once

#include <filesystem>

#include "rfsim/results.hpp"

namespace rfsim {

/// The ground, what stands on it, the line of sight and its first Fresnel zone.
void write_profile_picture(const std::filesystem::path& path, const Scene& scene, const LinkProfile& profile);

}  // namespace rfsim
