#pragma once

#include "io/scene/landscape.hpp"
#include "io/scene/materials.hpp"

namespace rfsim {

/// All that comes of a scene's `origin:`, `geometry:` and `vegetation:`.
struct SceneGeometry {
  explicit SceneGeometry(const Node& material_definitions) : palette(material_definitions) {}

  Node written;   ///< Those sections as the user wrote them, with absolute file names.
  Node resolved;  ///< The same with the defaults filled in.
  std::shared_ptr<const Mesh> mesh;
  MaterialPalette palette;
  Vegetation vegetation;
  Landscape land;
  /// What a map should cover: everything but a ground or terrain that only lies under the rest.
  Box<double> subject;
  Box<double> bounds;
  Warnings warnings;
};

/// Reads the geometry of a scene, or returns `previous` (which may be null) if that is what the scene describes.
std::shared_ptr<const SceneGeometry> read_geometry(const Node& root, std::shared_ptr<const SceneGeometry> previous);

}  // namespace rfsim
