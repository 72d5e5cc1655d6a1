#include "io/results/manifest.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <fstream>
#include <utility>

#include "io/format/checksum.hpp"
#include "io/format/output_file.hpp"

namespace rfsim {
namespace {

constexpr const char* kManifestHeader = "format_version 2";
constexpr const char* kFirstManifestHeader = "format_version 1";

int64_t modified_ns_of(const std::filesystem::path& file) {
  return std::chrono::nanoseconds(std::filesystem::last_write_time(file).time_since_epoch()).count();
}

uint32_t checksum_of_file(const std::filesystem::path& file) {
  constexpr size_t kPieceBytes = size_t{1} << 18;
  std::ifstream stream(file, std::ios::binary);
  std::string piece(kPieceBytes, '\0');
  Checksum sum;
  while (stream.read(piece.data(), kPieceBytes) || stream.gcount() > 0)
    sum.add(std::string_view(piece).substr(0, stream.gcount()));
  return sum.value();
}

/// Version 1 has sizes alone. It was written last, so a file that is clearly younger has been edited.
void migrate_entry(const std::filesystem::path& file, ManifestEntry& entry) {
  constexpr int64_t kTimeToCopyNs = 10'000'000'000;
  if (std::filesystem::is_regular_file(file))
    entry.modified_ns =
        std::min(modified_ns_of(file), modified_ns_of(file.parent_path() / kManifestName) + kTimeToCopyNs);
}

}  // namespace

ManifestEntry ManifestEntry::of(const std::filesystem::path& file, std::string kind) {
  return {std::move(kind), std::filesystem::file_size(file), modified_ns_of(file), checksum_of_file(file)};
}

bool ManifestEntry::describes(const std::filesystem::path& file) const {
  return std::filesystem::is_regular_file(std::filesystem::symlink_status(file)) &&
         std::filesystem::file_size(file) == bytes &&
         (modified_ns_of(file) == modified_ns || checksum_of_file(file) == checksum);
}

Manifest read_manifest(const std::filesystem::path& folder) {
  std::ifstream file(folder / kManifestName);
  std::string header, name;
  Manifest manifest;
  if (!std::getline(file, header) || (header != kManifestHeader && header != kFirstManifestHeader)) return manifest;
  for (ManifestEntry entry; file >> entry.kind >> entry.bytes;) {
    if (header == kManifestHeader) file >> entry.modified_ns >> entry.checksum;
    if (!std::getline(file >> std::ws, name) || name.find('/') != std::string::npos) continue;
    if (header == kFirstManifestHeader) migrate_entry(folder / name, entry);
    manifest[name] = entry;
  }
  return manifest;
}

void write_manifest(const std::filesystem::path& folder, const Manifest& manifest) {
  std::string text = std::string(kManifestHeader) + "\n";
  for (const auto& [name, entry] : manifest)
    text += fmt::format("{} {} {} {} {}\n", entry.kind, entry.bytes, entry.modified_ns, entry.checksum, name);
  write_file(folder / kManifestName, text);
}

}  // namespace rfsim
