#pragma once

#include "io/scene/landscape.hpp"
#include "io/scene/materials.hpp"

namespace rfsim {

/// All that comes of a scene's `origin:`, `geometry:`, `vegetation:` and `land_cover:`.
struct SceneGeometry {
  SceneGeometry(const Node& material_definitions, uint32_t version)
      : format_version(version), palette(material_definitions, version > 1) {}

  uint32_t format_version;    ///< Of the scene file.
  bool has_map_data = false;  ///< Or a terrain.
  Node written;               ///< Those sections as the user wrote them, with absolute file names.
  Node resolved;              ///< The same with the defaults filled in.
  std::shared_ptr<const Mesh> mesh;
  MaterialPalette palette;
  Vegetation vegetation;
  std::shared_ptr<const Terrain> land_cover;
  Landscape land;
  /// What a map should cover: everything but a ground or terrain that only lies under the rest.
  Box<double> subject;
  Box<double> bounds;
  Warnings warnings;
};

/// Reads the geometry of a scene, or returns `previous` (which may be null) if that is what the scene describes.
std::shared_ptr<const SceneGeometry> read_geometry(const Node& root, uint32_t format_version,
                                                   std::shared_ptr<const SceneGeometry> previous);

}  // namespace rfsim
