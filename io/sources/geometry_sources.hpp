#pragma once
// The kinds of GeometryFile, and what they share.

#include "io/geo/extrude.hpp"
#include "io/sources/geometry_file.hpp"

namespace rfsim {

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
