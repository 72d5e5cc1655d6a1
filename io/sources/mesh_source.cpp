#include <fmt/core.h>

#include "base/files.hpp"
#include "base/text.hpp"
#include "geometry/import/ground.hpp"
#include "geometry/import/mesh_file.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/gltf.hpp"
#include "io/sections/materials.hpp"
#include "io/sources/geometry_file.hpp"
#include "io/sources/mesh_slips.hpp"

namespace rfsim {
namespace {

class MeshSource final : public GeometryFile {
 public:
  MeshSource(Node& item, const std::filesystem::path& file) {
    allow_file_keys(item, {"up", "scale", "rotation", "offset", "ground_parts", "crs"}, "a mesh");
    Model& model = content_.model = read_mesh_file(file);
    const std::vector<std::string> axes{"x", "y", "z"};
    if (!model.up && !item.has("up") && !item.has("crs") && looks_y_up(model.mesh)) {
      model.warnings.add(
          "up_axis_suspect", item.where(),
          fmt::format(
              "the ground of {} looks vertical; if the file has Y up, add 'up: y' (or 'up: z' if it is right as it is)",
              in_quotes(file.filename().string())));
    }
    if (extension_of(file) == ".3mf" && !item.has("scale"))
      model.warnings.add("unit_assumed", item.where(),
                         "the file's unit is not read, and is taken as metres; 'scale: 1 mm' says otherwise");
    UpAxis up = model.up.value_or(UpAxis::z);
    item.read("up", up, axes);
    item.set("up", axes[static_cast<size_t>(up)]);
    const Transform placement = read_placement(item, model.unit_m.value_or(1));
    transform_mesh(model.mesh, Transform::upright(up).then(placement), item.where());
    if (const std::string crs = read_crs(item); !crs.empty() && crs != kLocalCrs) {
      gdal(item.where()).to_geographic(model.mesh.vertices, crs, AxisOrder::east_first, item.at("crs").where());
      add_places(geographic_bounds, model.mesh.vertices);
    }
    if (extension_of(file) == ".glb")
      read_extras(item, file, up == UpAxis::y && placement.x == Transform{}.x && placement.origin == Vec3d{});
    if (!own_land.terrain) find_ground(item);
  }

  PlacedItem place(Landscape& land) override {
    if (!geographic_bounds.empty()) project(content_.model.mesh.vertices, land);
    return std::move(content_);
  }

 private:
  void read_extras(const Node& item, const std::filesystem::path& file, bool in_place) {
    const auto extras = parse_gltf_extras(read_bytes(file, limits::kGeometryFileBytes), file.string());
    if (!extras) return;
    if ((!in_place || !geographic_bounds.empty()) &&
        (extras->origin || extras->terrain || extras->land_cover || extras->vegetation.mesh ||
         !extras->ground_cover.triangles.empty())) {
      item.fail("this file has its own origin, terrain or vegetation, and cannot be moved, turned or scaled");
    }
    if (in_place && geographic_bounds.empty()) {
      own_land.flat_ground_z = extras->flat_ground_z;
      content_.subject = extras->subject;
    }
    own_land.origin = extras->origin;
    own_land.terrain = extras->terrain;
    content_.vegetation = extras->vegetation;
    content_.is_map_data = extras->is_map_data;
    content_.land_cover = extras->land_cover;
    content_.ground_cover = extras->ground_cover;
    content_.has_rooms = extras->has_rooms;
    Mesh& mesh = content_.model.mesh;
    if (!extras->objects.empty() && extras->objects.size() != mesh.triangles.size())
      throw InputError({file.string()}, "its triangles were changed since rfsim stored which objects they belong to");
    mesh.objects = extras->objects;
    mesh.object_names = extras->object_names;
    for (Part& part : content_.model.parts) {
      for (const Part& stored : extras->materials) {
        if (stored.material == part.material) part = stored;
      }
    }
  }

  void find_ground(const Node& item) {
    Model& model = content_.model;
    const Node* given = item.find("ground_parts");
    if (given == nullptr) {
      const auto part = geographic_bounds.empty() ? uneven_ground_part(model) : std::nullopt;
      if (!part) return;
      const std::string name = in_quotes(part->material.empty() ? part->object : part->material);
      model.warnings.add(
          "uneven_ground", item.where(),
          fmt::format(
              "the ground seems to be uneven, and maps are level; with \"ground_parts: {}\" maps and heights follow it",
              name));
      return;
    }
    std::vector<bool> is_ground(model.parts.size());
    for (const Node& pattern : given->one_or_more()) {
      for (size_t i = 0; i < model.parts.size(); ++i)
        is_ground[i] = is_ground[i] || part_fits(model.parts[i], pattern.text());
    }
    if (given->is_list() && given->items().empty()) return;
    if (!geographic_bounds.empty()) given->fail("this needs a mesh in the scene's own coordinates, without 'crs:'");
    const auto terrain = terrain_of_parts(model, is_ground);
    if (!terrain)
      given->fail("this fits no part with an area in plan; the names are " + listed(names_of_parts(model), 12));
    own_land.terrain = std::make_shared<Terrain>(*terrain);
  }

  PlacedItem content_;
};

}  // namespace

std::unique_ptr<GeometryFile> open_mesh(const FileItem& source) {
  return std::make_unique<MeshSource>(source.item, source.file);
}

}  // namespace rfsim
