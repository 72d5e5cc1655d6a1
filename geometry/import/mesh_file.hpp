#pragma once
// Readers of mesh files. Each gives the file's own axes and units, and throws InputError for a damaged file.

#include <filesystem>
#include <string>
#include <string_view>

#include "geometry/import/model.hpp"

namespace rfsim {

/// For the message about a file that is none of them.
inline constexpr char kGeometryFormats[] =
    "rfsim reads meshes (.obj, .ply, .glb, .gltf, .dae, .stl, .fbx), Mitsuba scenes (.xml), OSM (.osm, .pbf), "
    "footprints (.geojson, .shp, .gpkg, .fgb), drawings (.dxf), CityJSON (.json), CityGML (.gml), Wireless InSite "
    "(.city, .ter) and rasters (.tif, .asc, .vrt)";

/// Chooses the reader by the file's extension. A file without triangles is an error, but for a Mitsuba scene.
Model read_mesh_file(const std::filesystem::path& file);

/// `name` stands for the file in messages.
Model parse_ply(std::string_view bytes, const std::string& name);
Model parse_obj(std::string_view text, const std::string& name);
/// `file` names the text in messages, and its folder holds the meshes.
Model parse_mitsuba(const std::string& text, const std::filesystem::path& file);

/// glTF, COLLADA, STL, FBX and whatever else Assimp reads. It runs in a child process, since it may abort or hang.
Model read_with_assimp(const std::filesystem::path& file);

}  // namespace rfsim
