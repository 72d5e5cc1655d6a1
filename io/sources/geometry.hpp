#pragma once

#include "io/sections/landscape.hpp"
#include "io/sections/materials.hpp"
#include "io/sources/ground_reach.hpp"

namespace rfsim {

/// All that comes of a scene's `origin:`, `geometry:`, `vegetation:`, `land_cover:` and `population:`.
struct SceneGeometry {
  explicit SceneGeometry(const Node& material_definitions) : palette(material_definitions) {}

  bool has_map_data = false;  ///< Or a terrain.
  bool has_rooms = false;     ///< A floor plan with a ceiling.
  Node written;               ///< Those sections as the user wrote them, with absolute file names.
  Node resolved;              ///< The same with the defaults filled in.
  std::shared_ptr<const Mesh> mesh;
  MaterialPalette palette;
  Vegetation vegetation;
  std::shared_ptr<const Terrain> land_cover, population;
  std::shared_ptr<const Mesh> ground_cover;
  Landscape land;
  /// What a map should cover: everything but a ground or terrain that only lies under the rest.
  Box<double> subject;
  Box<double> bounds;  ///< With a ground of its usual size.
  GroundRoom ground_room;
  Box<double> reach;              ///< What the ground has grown to; empty if it has not.
  bool may_be_sea_floor = false;  ///< It has a terrain from a raster, without a water level.
  Warnings warnings;
};

/// Reads the geometry of a scene, or returns `previous` (which may be null) if that is what the scene describes.
/// `reach` is from the `ground_room` of an earlier reading, or empty.
std::shared_ptr<const SceneGeometry> read_geometry(const Node& root, std::shared_ptr<const SceneGeometry> previous,
                                                   const Box<double>& reach);

}  // namespace rfsim
