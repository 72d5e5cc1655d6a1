#pragma once

#include "io/geo/extrude.hpp"
#include "rfsim/scene.hpp"

namespace rfsim {

/// Buildings and bridges as faces in 3D, in a file's own coordinates. Parts are named after the kind of surface:
/// `wall`, `roof`, `window`, `door`, `floor`.
struct CityModel {
  /// An outline, then its holes, as indices of the model's vertices.
  using Rings = std::vector<std::vector<uint32_t>>;
  struct Face {
    Rings rings;
    uint32_t part;
  };
  /// A run of vertices and faces that moves as one.
  struct Object {
    uint32_t first_vertex, end_vertex;
    size_t end_face;
    bool on_ground;  ///< A bridge is not.
    std::string name;
  };

  Model model;  ///< Without triangles, which must wait until x and y are metres.
  std::vector<Face> faces;
  std::vector<Object> objects;
  std::string crs;                         ///< "" if the file does not say.
  std::map<std::string, size_t> left_out;  ///< How many objects of each type.

  /// Throws InputError for a point beyond the limit.
  uint32_t add_vertex(Vec3d point, const Location& where);
  /// `type` is CityGML's name for the kind of surface, or "". A ClosureSurface is not built.
  void add_surface(Rings rings, const std::string& type);
  /// Of all that was added since the last. If that has no faces, it is left out.
  void end_object(std::string name, bool on_ground);
  /// Throws InputError if there are no faces, and else warns of what was left out.
  void account_for(double highest_lod, const Location& where);
};

/// Gives the model its triangles and objects.
void triangulate(CityModel& city, const Location& where);

/// Moves each building up or down until its lowest point is on the ground.
void stand_on_ground(CityModel& city, const GroundHeight& ground);

/// The features' faces, with those that touch or rest on each other as one object. Parts are named after the layers
/// if `by_layer`.
CityModel city_of_faces(const FeatureSet& set, bool by_layer, const Location& where);

/// Whether JSON text is CityJSON, rather than GeoJSON.
bool is_cityjson(std::string_view text);

/// Reads CityJSON or a CityJSON sequence. Of each object it takes the geometry of the highest level of detail up to
/// `highest_lod`.
CityModel parse_cityjson(const std::string& text, const std::string& name, double highest_lod);

/// The same for CityGML 1.0 to 3.0.
CityModel parse_citygml(const std::string& text, const std::string& name, double highest_lod);

/// A .city or .ter file of Remcom's Wireless InSite. Each structure is an object, and each material a part.
struct InSiteFile {
  CityModel city;
  bool is_terrain = false;
  bool follows_terrain = false;        ///< Its z counts from the ground, and not from the sea.
  std::optional<GeoOrigin> reference;  ///< The place of its x = 0, y = 0.
};

InSiteFile parse_insite(const std::string& text, const std::string& name);

}  // namespace rfsim
