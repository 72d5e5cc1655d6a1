#pragma once
// An exported .glb holds its own checksum, so that a later export can tell whether anyone has worked on it.

#include <filesystem>
#include <string>

namespace rfsim {

/// What such a file names as its generator until it is sealed.
inline constexpr const char* kUnsealedGenerator = "rfsim, checksum 00000000";

void seal_export(std::string& bytes);

bool is_untouched_export(const std::filesystem::path& file);

}  // namespace rfsim
