#pragma once
// The list of the files that rfsim wrote in a folder, by which it tells them from the user's.

#include <cstdint>
#include <filesystem>
#include <map>
#include <string>

namespace rfsim {

inline constexpr const char* kManifestName = ".rfsim-files";

/// A file as rfsim left it.
struct ManifestEntry {
  std::string kind;  ///< Of the run that wrote it.
  uintmax_t bytes = 0;
  int64_t modified_ns = 0;
  uint32_t checksum = 0;

  static ManifestEntry of(const std::filesystem::path& file, std::string kind);
  /// Whether the file is there, and holds what it held. It is read only if its time has changed, as in a copy.
  [[nodiscard]] bool describes(const std::filesystem::path& file) const;
};

/// By name.
using Manifest = std::map<std::string, ManifestEntry>;

Manifest read_manifest(const std::filesystem::path& folder);
void write_manifest(const std::filesystem::path& folder, const Manifest& manifest);

}  // namespace rfsim
