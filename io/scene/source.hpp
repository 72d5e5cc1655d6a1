#pragma once

#include "io/scene/objects_section.hpp"
#include "io/scene/written.hpp"

namespace rfsim {

/// The newest. A file of version 1 keeps the defaults of release 0.1.
inline constexpr uint32_t kSceneFormatVersion = 2;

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
  Scene as_read;
  uint32_t receivers_checksum = 0;
};

}  // namespace rfsim
