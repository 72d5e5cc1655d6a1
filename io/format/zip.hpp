#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace rfsim {

/// Names and contents.
using ZipEntries = std::vector<std::pair<std::string, std::string>>;

void write_zip(const std::filesystem::path& file, const ZipEntries& entries);

}  // namespace rfsim
