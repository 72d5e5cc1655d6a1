#pragma once
// Finished sites as files in a hidden part of the output folder, for as long as their job has not ended.

#include <filesystem>
#include <memory>

#include "sim/network/site_layers.hpp"

namespace rfsim {

/// Removes what a job with another `fingerprint` left. Nothing is saved into the disk's last `spare_bytes`.
std::unique_ptr<SiteStore> open_site_files(const std::filesystem::path& out, const std::string& fingerprint,
                                           double spare_bytes);

/// Once the results are in place, and the store is gone.
void remove_site_files(const std::filesystem::path& out);

}  // namespace rfsim
