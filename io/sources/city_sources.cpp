#include <algorithm>

#include "base/files.hpp"
#include "geometry/import/ground.hpp"
#include "io/geo/city_model.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/projection.hpp"
#include "io/sources/geometry_file.hpp"

namespace rfsim {
namespace {

class CityModelSource final : public GeometryFile {
 public:
  CityModelSource(const FileItem& source, const std::string& text, bool is_gml) : where_{source.file.string()} {
    Node& item = source.item;
    allow_file_keys(item, {"scale", "rotation", "offset", "crs", "lod"}, is_gml ? "CityGML" : "CityJSON");
    double lod = 3;
    item.read("lod", lod, {Unit::none, 1, 4});
    item.set("lod", lod);
    city_ = (is_gml ? parse_citygml : parse_cityjson)(text, where_.file, lod);
    placement_ = read_placement(item);
    needs_ground = true;
    const std::string crs = item.has("crs") ? read_crs(item) : city_.crs;
    if (crs.empty()) fail_without_crs(where_, "the file has no reference system");
    if (crs == kLocalCrs) return;
    gdal(where_).to_geographic(city_.model.mesh.vertices, crs,
                               is_gml ? AxisOrder::as_defined : AxisOrder::mostly_east_first, where_);
    add_places(geographic_bounds, city_.model.mesh.vertices);
  }

  PlacedItem place(Landscape& land) override {
    if (!geographic_bounds.empty()) project(city_.model.mesh.vertices, land);
    transform_mesh(city_.model.mesh, placement_, where_);
    triangulate(city_, where_);
    stand_on_ground(city_, ground_of(land, placement_.origin.z));
    city_.model.mark_as_town();
    return {.model = std::move(city_.model), .is_map_data = true};
  }

 private:
  Location where_;
  CityModel city_;
  Transform placement_;
};

class InSiteSource final : public GeometryFile {
 public:
  explicit InSiteSource(const FileItem& source) : item_(source.item), where_{source.file.string()} {
    allow_file_keys(source.item, {"scale", "rotation", "offset", "crs"}, "a Wireless InSite file");
    file_ = parse_insite(read_text(source.file, limits::kGeometryFileBytes), where_.file);
    if (item_.has("crs") && read_crs(item_) != kLocalCrs)
      item_.at("crs").fail("a Wireless InSite file takes only 'local'");
    if (item_.has("crs")) file_.reference.reset();
    transform_mesh(file_.city.model.mesh, read_placement(source.item), where_);
    triangulate(file_.city, where_);
    likely_origin = file_.reference;
    needs_ground = !file_.is_terrain && !source.is_vegetation;
  }

  void settle(const Landscape& land) override {
    Model& model = file_.city.model;
    if (file_.reference && land.origin) {
      if (rough_distance_m(*file_.reference, *land.origin) > kFarthestPlaceM)
        item_.at("file").fail(
            "its reference point is far from the scene's origin; 'crs: local' takes its coordinates as the scene's");
      const Vec3d offset =
          LocalFrame(*land.origin).to_local(file_.reference->latitude_deg, file_.reference->longitude_deg);
      transform_mesh(model.mesh, Transform::translation(offset), where_);
    }
    if (!file_.is_terrain) return;
    if (const Box<double> bounds = model.mesh.bounds(); bounds.size().z < 0.01) {
      own_land.flat_ground_z = bounds.max.z;
      for (Part& part : model.parts) part.role = MaterialRole::ground;
      return;
    }
    const auto terrain = terrain_of_parts(model, std::vector(model.parts.size(), true));
    if (!terrain) throw InputError(where_, "the terrain has no area in plan");
    own_land.terrain = std::make_shared<Terrain>(*terrain);
  }

  PlacedItem place(Landscape& land) override {
    std::vector<Vec3d>& points = file_.city.model.mesh.vertices;
    for (const CityModel::Object& object : file_.city.objects) {
      if (!file_.follows_terrain || file_.is_terrain) break;
      double lowest = kFar;
      for (uint32_t i = object.first_vertex; i < object.end_vertex; ++i)
        lowest = std::min(lowest, land.ground_at(points[i].x, points[i].y));
      for (uint32_t i = object.first_vertex; i < object.end_vertex; ++i) points[i].z += lowest;
    }
    return {.model = std::move(file_.city.model), .is_ground = file_.is_terrain};
  }

 private:
  const Node& item_;
  Location where_;
  InSiteFile file_;
};

}  // namespace

std::unique_ptr<GeometryFile> open_city_model(const FileItem& source, const std::string& text, bool is_gml) {
  return std::make_unique<CityModelSource>(source, text, is_gml);
}

std::unique_ptr<GeometryFile> open_insite(const FileItem& source) {
  return std::make_unique<InSiteSource>(source);
}

}  // namespace rfsim
