#include "io/scene/input_files.hpp"

#include <set>

#include "io/scene/source.hpp"

namespace rfsim {
namespace {

void add_named_files(const Node& node, std::set<std::filesystem::path>& files) {
  static const std::set<std::string> naming{"file", "terrain", "population", "land_cover"};
  for (const Node& child : node.children()) add_named_files(child, files);
  if (!node.is_scalar() || !naming.contains(node.key())) return;
  try {
    files.insert(node.file());
  } catch (const InputError&) {
    // A file that is gone cannot be replaced.
  }
}

}  // namespace

std::vector<std::filesystem::path> input_files(const Scene& scene) {
  if (!scene.source) return {};
  const WrittenScene& written = scene.source->written;
  std::set<std::filesystem::path> files;
  if (!written.file.empty()) files.insert(written.file);
  add_named_files(written.root, files);
  for (const auto& devices : {written.transmitters, written.receivers}) {
    if (devices && devices->as_written().is_mapping()) add_named_files(devices->as_written(), files);
  }
  return {files.begin(), files.end()};
}

}  // namespace rfsim
