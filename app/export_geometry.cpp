#include <fmt/core.h>
#include <unistd.h>

#include "base/files.hpp"
#include "io/geo/gltf.hpp"
#include "io/scene/input_files.hpp"
#include "io/scene/source.hpp"
#include "rfsim/job.hpp"
#include "sim/scene/objects.hpp"

namespace rfsim {
namespace {

void check_may_export_over(const Scene& scene, const std::filesystem::path& file) {
  if (!std::filesystem::exists(std::filesystem::symlink_status(file))) return;
  const auto refuse = [&](const char* which) {
    throw InputError(
        fmt::format("the export would replace {}, which {}; move it or choose another name", file.string(), which));
  };
  if (is_among(file, input_files(scene))) refuse("the scene reads");
  if (!is_untouched_export(file)) refuse("is not as rfsim exported it");
}

}  // namespace

void export_geometry(const Scene& scene, const std::filesystem::path& file) {
  if (extension_of(file) != ".glb")
    throw InputError(file.string() + ": geometry is exported as binary glTF, so the name must end in .glb");
  check_may_export_over(scene, file);
  if (file.has_parent_path()) std::filesystem::create_directories(file.parent_path());
  const std::filesystem::path partial = file.parent_path() / fmt::format(".{}.{}", file.filename().string(), getpid());
  try {
    const SceneGeometry* read = scene.source ? scene.source->geometry.get() : nullptr;
    write_gltf(partial, with_objects_in_mesh(scene),
               read != nullptr ? GltfSite{read->subject, read->land.flat_ground_z} : GltfSite{});
    std::filesystem::rename(partial, file);
  } catch (...) {
    std::error_code ignored;
    std::filesystem::remove(partial, ignored);
    throw;
  }
}

}  // namespace rfsim
