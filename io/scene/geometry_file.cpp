#include "io/scene/geometry_file.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "geometry/import/ground.hpp"
#include "geometry/import/mesh_file.hpp"
#include "geometry/import/transform.hpp"
#include "io/geo/cityjson.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/gltf.hpp"
#include "io/geo/projection.hpp"
#include "io/scene/materials.hpp"
#include "io/scene/slips.hpp"

namespace rfsim {
namespace {

std::vector<std::string> footprint_keys() {
  return {"default_height", "height_attribute", "height_unit", "level_height", "tree_height", "woods", "walls",
          "layers"};
}

void refuse_keys(const Node& item, const std::vector<std::string>& keys, const char* kind) {
  for (const std::string& key : keys) {
    if (item.has(key)) item.at(key).fail(fmt::format("this does not apply to {}", kind));
  }
}

/// `scale`, then `rotation`, then `offset`. Fills in their defaults.
Transform read_placement(Node& item, double scale = 1) {
  double rotation_deg = 0;
  item.read("scale", scale, {Unit::metres, 1e-9, 1e9});
  item.read("rotation", rotation_deg, ranges::kAngle);
  const Vec3d offset = item.has("offset") ? read_vector(item.at("offset"), ranges::kCoordinate) : Vec3d{};
  item.set("scale", scale).set("rotation", rotation_deg).set("offset", std::vector{offset.x, offset.y, offset.z});
  return Transform::scaling({scale, scale, scale})
      .then(Transform::rotation({0, 0, 1}, -rotation_deg))
      .then(Transform::translation(offset));
}

GroundHeight ground_of(const Landscape& land, double lift_m) {
  return {[&land, lift_m](double x, double y) { return land.ground_at(x, y) + lift_m; },
          land.terrain ? std::min(land.terrain->dx, land.terrain->dy) : 0};
}

/// Adds points that are longitudes and latitudes to a box, which stays in one piece across the date line.
void add_places(Box<double>& box, const std::vector<Vec3d>& places) {
  for (const Vec3d& place : places) {
    box.add({box.empty() ? place.x : place.x - 360 * std::round((place.x - box.min.x) / 360), place.y, 0});
  }
}

void project(std::vector<Vec3d>& places, const Landscape& land) {
  const LocalFrame frame(land.origin.value_or(GeoOrigin{}));
  for (Vec3d& place : places) place = frame.to_local(place.y, place.x) + Vec3d{0, 0, place.z};
}

class MeshSource final : public GeometryFile {
 public:
  MeshSource(Node& item, const std::filesystem::path& file) {
    refuse_keys(item, footprint_keys(), "a mesh");
    refuse_keys(item, {"lod"}, "a mesh");
    Model& model = content_.model = read_mesh_file(file);
    const std::vector<std::string> axes{"x", "y", "z"};
    if (!model.up && !item.has("up") && looks_y_up(model.mesh)) {
      model.warnings.add(
          "up_axis_suspect", item.where(),
          fmt::format(
              "the ground of {} looks vertical; if the file has Y up, add 'up: y' (or 'up: z' if it is right as it is)",
              in_quotes(file.filename().string())));
    }
    UpAxis up = model.up.value_or(UpAxis::z);
    item.read("up", up, axes);
    item.set("up", axes[static_cast<size_t>(up)]);
    const Transform placement = read_placement(item);
    transform_mesh(model.mesh, Transform::upright(up).then(placement), item.where());
    if (const std::string crs = read_crs(item); !crs.empty() && crs != kLocalCrs) {
      gdal(item.where()).to_geographic(model.mesh.vertices, crs, item.at("crs").where());
      add_places(geographic_bounds, model.mesh.vertices);
    }
    if (extension_of(file) == ".glb")
      read_extras(item, file, up == UpAxis::y && placement.x == Transform{}.x && placement.origin == Vec3d{});
    if (!own_land.terrain) find_ground(item);
  }

  PlacedItem place(const Landscape& land) override {
    if (!geographic_bounds.empty()) project(content_.model.mesh.vertices, land);
    return std::move(content_);
  }

 private:
  void read_extras(const Node& item, const std::filesystem::path& file, bool in_place) {
    const auto extras = parse_gltf_extras(read_bytes(file, limits::kGeometryFileBytes), file.string());
    if (!extras) return;
    if ((!in_place || !geographic_bounds.empty()) &&
        (extras->origin || extras->terrain || extras->land_cover || extras->vegetation.mesh)) {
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

class CityJsonSource final : public GeometryFile {
 public:
  CityJsonSource(Node& item, const std::string& text, const std::filesystem::path& file) : where_{file.string()} {
    refuse_keys(item, footprint_keys(), "CityJSON");
    refuse_keys(item, {"up", "ground_parts"}, "CityJSON");
    double lod = 3;
    item.read("lod", lod, {Unit::none, 1, 4});
    item.set("lod", lod);
    city_ = parse_cityjson(text, file.string(), lod);
    placement_ = read_placement(item);
    needs_ground = true;
    const std::string crs = item.has("crs") ? read_crs(item) : city_.crs;
    if (crs.empty()) fail_without_crs(where_, "the file has no reference system");
    if (crs == kLocalCrs) return;
    gdal(where_).to_geographic(city_.model.mesh.vertices, crs, where_);
    add_places(geographic_bounds, city_.model.mesh.vertices);
  }

  PlacedItem place(const Landscape& land) override {
    if (!geographic_bounds.empty()) project(city_.model.mesh.vertices, land);
    transform_mesh(city_.model.mesh, placement_, where_);
    stand_on_ground(city_, ground_of(land, placement_.origin.z));
    city_.model.mark_as_town();
    return {.model = std::move(city_.model), .is_map_data = true};
  }

 private:
  Location where_;
  CityModel city_;
  Transform placement_;
};

/// The metres in a drawing's unit, from $INSUNITS in its header.
std::optional<double> drawing_unit_m(const std::filesystem::path& file) {
  const std::string header = read_start(file, 1 << 16);
  std::string_view rest = std::string_view(header).substr(std::min(header.find("$INSUNITS"), header.size()));
  take_word(rest);
  take_word(rest);
  const std::map<std::string_view, double> metres{{"1", 0.0254}, {"2", 0.3048}, {"4", 0.001},   {"5", 0.01},
                                                  {"6", 1},      {"7", 1000},   {"10", 0.9144}, {"14", 0.1}};
  const auto found = metres.find(take_word(rest));
  return found == metres.end() ? std::nullopt : std::optional(found->second);
}

class FootprintSource final : public GeometryFile {
 public:
  FootprintSource(Node& item, const std::filesystem::path& file, bool is_vegetation) : where_{file.string()} {
    refuse_keys(item, {"up", "ground_parts", "lod"}, "footprints and plans");
    const bool is_drawing = extension_of(file) == ".dxf";
    FeatureQuery query{file, is_drawing && !item.has("crs") ? kLocalCrs : read_crs(item), {}, {}};
    if (const Node* layers = item.find("layers")) {
      for (const Node& layer : layers->one_or_more()) query.layers.push_back(layer.text());
    }
    if (const Node* attribute = item.find("height_attribute")) query.extra_tags.push_back(attribute->text());
    set_ = gdal(where_).read_features(query);
    read_extrusion(item, is_drawing, is_vegetation);
    keep_buildable(set_, settings_, where_, warnings_);
    const auto unit_m = is_drawing && !set_.geographic ? drawing_unit_m(file) : 1;
    if (!unit_m && !item.has("scale"))
      warnings_.add("unit_assumed", where_,
                    "the drawing states no unit, and is taken as metres; 'scale: 1 mm' says otherwise");
    placement_ = read_placement(item, unit_m.value_or(1));
    needs_ground = !is_vegetation;
    if (!set_.geographic) return;
    // A forest may reach far beyond the town.
    for (const bool woods_too : {false, true}) {
      for (Feature& feature : set_.features) {
        if (woods_too || !feature.is_wood())
          for_each_line(feature, [&](Polyline& line) { add_places(geographic_bounds, line); });
      }
      if (!geographic_bounds.empty()) break;
    }
  }

  PlacedItem place(const Landscape& land) override {
    for (Feature& feature : set_.features) for_each_line(feature, [&](Polyline& line) { to_scene(line, land); });
    Extrusion built = extrude(set_, settings_, ground_of(land, placement_.origin.z), where_);
    set_ = {};
    warnings_.append(built.solid.warnings);
    built.solid.warnings = warnings_;
    // A plan's walls are those of rooms.
    if (!settings_.walls) built.solid.mark_as_town();
    return {
        std::move(built.solid), {std::make_shared<Mesh>(std::move(built.woods)), {std::nullopt}}, {}, !settings_.walls};
  }

 private:
  static void for_each_line(Feature& feature, const std::function<void(Polyline&)>& visit) {
    std::for_each(feature.lines.begin(), feature.lines.end(), visit);
    for (Polygon& polygon : feature.polygons) std::for_each(polygon.begin(), polygon.end(), visit);
  }

  void to_scene(Polyline& line, const Landscape& land) const {
    if (set_.geographic) project(line, land);
    for (Vec3d& corner : line) {
      corner = placement_.point(corner);
      if (!is_usable_point(corner))
        throw InputError(where_, fmt::format("a point lies beyond the limit of {:g} m", limits::kCoordinateM));
    }
  }

  void read_extrusion(Node& item, bool is_drawing, bool is_vegetation) {
    constexpr Range kHeightRange{Unit::metres, 0.01, 1000};
    const bool only_lines =
        std::all_of(set_.features.begin(), set_.features.end(), [](const Feature& f) { return f.polygons.empty(); });
    settings_.all_woods = is_vegetation;
    settings_.walls = !is_vegetation && (is_drawing || only_lines);
    if (settings_.walls) settings_.default_height_m = settings_.level_height_m;
    if (is_vegetation) settings_.default_height_m = settings_.tree_height_m;
    item.read("default_height", settings_.default_height_m, kHeightRange);
    if (is_vegetation) settings_.tree_height_m = settings_.default_height_m;
    item.read("level_height", settings_.level_height_m, kHeightRange);
    item.read("tree_height", settings_.tree_height_m, kHeightRange);
    item.read("woods", settings_.woods);
    item.read("walls", settings_.walls);
    item.read("height_attribute", settings_.height_attribute);
    settings_.height_attribute = lower_case(settings_.height_attribute);
    settings_.metres_per_height_unit = read_height_unit(item).value_or(1);
    item.set("default_height", settings_.default_height_m).set("level_height", settings_.level_height_m);
    item.set("tree_height", settings_.tree_height_m).set("woods", settings_.woods).set("walls", settings_.walls);
  }

  Location where_;
  FeatureSet set_;
  ExtrusionSettings settings_;
  Transform placement_;
  Warnings warnings_;
};

}  // namespace

std::vector<std::string> geometry_file_keys() {
  std::vector<std::string> keys = footprint_keys();
  keys.insert(keys.begin(), {"up", "scale", "rotation", "offset", "ground_parts", "crs", "lod"});
  return keys;
}

std::string read_crs(const Node& item) {
  std::string crs;
  item.read("crs", crs);
  return lower_case(crs) == kLocalCrs ? kLocalCrs : crs;
}

std::optional<double> read_height_unit(const Node& item) {
  if (!item.has("height_unit")) return std::nullopt;
  const std::vector<std::string> names = unit_names(Unit::metres);
  return convert(1, names[item.at("height_unit").choice(names)], Unit::metres);
}

std::unique_ptr<GeometryFile> open_geometry_file(Node& item, bool is_vegetation) {
  const std::filesystem::path file = item.at("file").file();
  const std::string extension = extension_of(file);
  checked_file_size(file, limits::kGeometryFileBytes);
  if (extension == ".json" || extension == ".jsonl" || extension == ".cityjson") {
    const std::string text = read_text(file, limits::kGeometryFileBytes);
    if (extension == ".cityjson" || is_cityjson(text)) return std::make_unique<CityJsonSource>(item, text, file);
  }
  bool is_geodata = extension == ".xml" && read_start(file, 4096).find("<osm") != std::string::npos;
  for (const char* known :
       {".osm", ".pbf", ".geojson", ".geojsonl", ".json", ".jsonl", ".shp", ".zip", ".gpkg", ".fgb", ".dxf"}) {
    is_geodata = is_geodata || extension == known;
  }
  if (is_geodata) return std::make_unique<FootprintSource>(item, file, is_vegetation);
  return std::make_unique<MeshSource>(item, file);
}

}  // namespace rfsim
