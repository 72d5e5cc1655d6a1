#include "io/geo/gltf_seal.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "io/format/checksum.hpp"

namespace rfsim {
namespace {

constexpr size_t kSealDigits = 8;

/// Where the checksum's digits stand; npos if there are none.
size_t place_of_seal(std::string_view bytes) {
  constexpr std::string_view kLead = R"("generator":"rfsim, checksum )";
  const size_t lead = bytes.find(kLead);
  return lead == std::string_view::npos ? lead : lead + kLead.size();
}

/// Of all but those digits.
std::string seal_of(std::string_view bytes, size_t place) {
  Checksum sum;
  sum.add(bytes.substr(0, place));
  sum.add(bytes.substr(std::min(place + kSealDigits, bytes.size())));
  return fmt::format("{:0{}x}", sum.value(), kSealDigits);
}

}  // namespace

void seal_export(std::string& bytes) {
  const size_t place = place_of_seal(bytes);
  bytes.replace(place, kSealDigits, seal_of(bytes, place));
}

bool is_untouched_export(const std::filesystem::path& file) {
  if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(file))) return false;
  const std::string bytes = read_start(file, std::filesystem::file_size(file));
  const size_t place = place_of_seal(bytes);
  // Exports of release 0.1 have no checksum, and an editor would have put its own name there.
  if (place == std::string::npos) return bytes.find(R"("generator":"rfsim")") != std::string::npos;
  return bytes.substr(place, kSealDigits) == seal_of(bytes, place);
}

}  // namespace rfsim
