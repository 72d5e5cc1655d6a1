#pragma once

#include "io/scene/written.hpp"
#include "io/sources/objects_section.hpp"

namespace rfsim {

/// What it takes to use again what a section of places gave, without reading it.
struct PlacesRead {
  Landscape land;                        ///< As the section found it.
  std::optional<GeoOrigin> origin_left;  ///< Its first place may have become the origin.
  Warnings warnings;
  Node section;  ///< If it is a table or a route: with absolute file names.
};

/// What a scene file said that cannot be told from the Scene.
struct SceneSource {
  WrittenScene written;
  std::shared_ptr<const SceneGeometry> geometry;
  std::shared_ptr<const ObjectShapes> objects;
  PlacesRead receivers, measurements;
  /// The scene before any change in code. A checksum stands for its receivers, which may fill gigabytes.
  std::shared_ptr<const Scene> as_read;
  uint32_t receivers_checksum = 0;
  /// The overrides of plain keys since then, which `written` and `as_read` lack. Each key stands once.
  std::vector<std::shared_ptr<const Override>> plain_overrides;
};

}  // namespace rfsim
