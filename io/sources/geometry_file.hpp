#pragma once

#include "io/geo/extrude.hpp"
#include "io/sections/landscape.hpp"

namespace rfsim {

/// What an item of `geometry:` adds to the scene.
struct PlacedItem {
  Model model;
  Vegetation vegetation{};
  Box<double> subject{};  ///< What a map should cover of it; empty for all of it.
  bool is_map_data = false;
  std::shared_ptr<const Terrain> land_cover{};
  bool has_rooms = false;
  bool is_ground = false;  ///< It only lies under the rest.
  Mesh ground_cover{};
};

/// An item with `file:`. It is read first and placed later, since all geodata together decides the origin.
class GeometryFile {
 public:
  virtual ~GeometryFile() = default;

  /// Called once the origin is chosen, for a file that needs it to give `own_land` its ground.
  virtual void settle(const Landscape& /*land*/) {}
  /// Another file has the parts of these buildings.
  virtual void leave_to_parts(const std::set<std::string>& /*ids*/) {}
  /// Call it once.
  virtual PlacedItem place(Landscape& land) = 0;

  /// Longitude as x and latitude as y; empty for a file that is in the scene's own coordinates.
  Box<double> geographic_bounds;
  /// It is a map of buildings, and brings no ground of its own.
  bool needs_ground = false;
  /// The origin and the terrain that come with the file, if any do.
  Landscape own_land;
  /// The scene's origin, unless it has one.
  std::optional<GeoOrigin> likely_origin;
  /// The ids of the buildings whose parts it has, without their outlines.
  std::set<std::string> parts_of;
};

/// Reads the file, and fills in the item's defaults. In a file of vegetation, every area is a wood.
std::unique_ptr<GeometryFile> open_geometry_file(Node& item, bool is_vegetation);

bool is_insite_file(const std::filesystem::path& file);

/// The keys that an item with `file:` takes besides that, for one kind of file or another.
std::vector<std::string> geometry_file_keys();

/// The item's `crs:`, or "".
std::string read_crs(const Node& item);

/// The metres in a unit of height: the item's `height_unit:`, else the file's. One that is only likely gets a warning,
/// and is filled in; format version 1 takes metres for it.
double read_height_unit(Node& item, HeightUnit of_file, Warnings& warnings);

/// Whether files that end so hold footprints, map data or a drawing.
bool names_footprints(const std::string& extension);

// The kinds of GeometryFile, and what they share.

struct FileItem {
  Node& item;
  std::filesystem::path file;
  bool is_vegetation;
};

std::unique_ptr<GeometryFile> open_mesh(const FileItem& source);
std::unique_ptr<GeometryFile> open_footprints(const FileItem& source);
std::unique_ptr<GeometryFile> open_city_model(const FileItem& source, const std::string& text, bool is_gml);
std::unique_ptr<GeometryFile> open_insite(const FileItem& source);
std::unique_ptr<GeometryFile> open_surface_model(const FileItem& source);

/// Throws InputError for one of geometry_file_keys() that is not among `keys`.
void allow_file_keys(const Node& item, const std::vector<std::string>& keys, const char* kind);

/// `scale`, then `rotation`, then `offset`. Fills in their defaults.
Transform read_placement(Node& item, double scale = 1);

GroundHeight ground_of(const Landscape& land, double lift_m);

/// Adds points that are longitudes and latitudes to a box, which stays in one piece across the date line.
void add_places(Box<double>& box, const std::vector<Vec3d>& places);

/// Turns those into the scene's metres.
void project(std::vector<Vec3d>& places, const Landscape& land);

/// With the volumes of its woods.
PlacedItem placed_extrusion(Extrusion built, const Warnings& earlier);

}  // namespace rfsim
