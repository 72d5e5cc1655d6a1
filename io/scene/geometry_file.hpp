#pragma once

#include "geometry/import/model.hpp"
#include "io/scene/landscape.hpp"

namespace rfsim {

/// What an item of `geometry:` adds to the scene.
struct PlacedItem {
  Model model;
  Vegetation vegetation{};
  Box<double> subject{};  ///< What a map should cover of it; empty for all of it.
  bool is_map_data = false;
  std::shared_ptr<const Terrain> land_cover{};
};

/// An item with `file:`. It is read first and placed later, since all geodata together decides the origin.
class GeometryFile {
 public:
  virtual ~GeometryFile() = default;

  /// Call it once.
  virtual PlacedItem place(const Landscape& land) = 0;

  /// Longitude as x and latitude as y; empty for a file that is in the scene's own coordinates.
  Box<double> geographic_bounds;
  /// It is a map of buildings, and brings no ground of its own.
  bool needs_ground = false;
  /// The origin and the terrain that come with the file, if any do.
  Landscape own_land;
};

/// Reads the file, and fills in the item's defaults. In a file of vegetation, every area is a wood.
std::unique_ptr<GeometryFile> open_geometry_file(Node& item, bool is_vegetation);

/// The keys that an item with `file:` takes besides that, for one kind of file or another.
std::vector<std::string> geometry_file_keys();

/// The item's `crs:`, or "".
std::string read_crs(const Node& item);

/// The metres in one of the item's `height_unit:`, if it has that.
std::optional<double> read_height_unit(const Node& item);

}  // namespace rfsim
