#pragma once

#include <filesystem>

#include "geometry/import/model.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// What a scene file's reader knows of the geometry, and a Scene does not.
struct GltfSite {
  Box<double> subject;  ///< What a map covers by default; may be empty.
  std::optional<double> flat_ground_z;
};

/// Writes the scene's geometry as binary glTF (.glb), with a mesh for each material. It also holds the origin, the
/// materials, the objects, the terrain's grid and the vegetation, so that `file:` can load it in place of all the
/// geodata.
void write_gltf(const std::filesystem::path& file, const Scene& scene, const GltfSite& site = {});

/// An export holds its own checksum, so that a later one can tell whether anyone has worked on it.
bool is_untouched_export(const std::filesystem::path& file);

/// What write_gltf() adds to the meshes.
struct GltfExtras : GltfSite {
  std::optional<GeoOrigin> origin;
  std::shared_ptr<const Terrain> terrain, land_cover;
  Mesh ground_cover;
  bool has_rooms = false;
  bool is_map_data = false;
  Vegetation vegetation;
  std::vector<Part> materials;
  std::vector<uint32_t> objects;  ///< As in a Mesh, for the triangles in the file's order. Release 0.1 wrote none.
  std::vector<std::string> object_names;
};

/// Nothing for a .glb file that rfsim did not write.
std::optional<GltfExtras> parse_gltf_extras(std::string bytes, const std::string& name);

}  // namespace rfsim
