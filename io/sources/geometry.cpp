#include "io/sources/geometry.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.hpp"
#include "io/geo/ground_cover.hpp"
#include "io/geo/projection.hpp"
#include "io/sources/geometry_file.hpp"
#include "io/sources/mesh_slips.hpp"
#include "io/sources/raster_sections.hpp"
#include "io/sources/shapes.hpp"
#include "io/sources/terrain_file.hpp"

namespace rfsim {
namespace {

void add_bounds(Box<double>& all, const Box<double>& part) {
  if (part.empty()) return;
  all.add(part.min);
  all.add(part.max);
}

/// Checks an item's keys, which depend on its kind.
void check_geometry_item(const Node& item, bool is_vegetation) {
  using Keys = std::vector<std::string>;
  const Keys kinds = is_vegetation ? Keys{"file", "box"} : Keys{"file", "box", "ground", "city", "terrain"};
  Keys given, keys = kinds;
  std::copy_if(kinds.begin(), kinds.end(), std::back_inserter(given), [&](const auto& kind) { return item.has(kind); });
  if (given.size() > 1) item.fail(fmt::format("one item has both {} and {}; start each with '- '", given[0], given[1]));
  if (!given.empty()) keys = given;
  const auto add_keys = [&](const Keys& more) { keys.insert(keys.end(), more.begin(), more.end()); };
  if (given.empty() || item.has("file")) add_keys(geometry_file_keys());
  if (item.has("terrain")) add_keys(terrain_keys());
  if (is_vegetation) add_keys({"loss"});
  if (!is_vegetation && !item.has("city")) add_keys({"material"});
  if (!is_vegetation && (item.has("file") || item.has("city"))) add_keys({"materials", "own_materials"});
  if (!is_vegetation && (item.has("file") || item.has("box"))) add_keys({"name", "velocity", "route", "rcs"});
  item.allow(keys);
  if (given.empty()) item.fail("an item needs one of " + listed(kinds));
}

/// The sections that decide the geometry, checked and with absolute file names.
Node geometry_sections(const Node& root) {
  Node sections = Node::mapping();
  if (const Node* origin = root.find("origin")) {
    origin->allow({"lat", "lon"});
    sections.set("origin", origin_node(read_lat_lon(*origin)));
  }
  for (const std::string section : {"geometry", "vegetation"}) {
    Nodes items = root.has(section) ? root.at(section).items() : Nodes();
    for (Node& item : items) {
      if (const Node* terrain = item.find("terrain");
          terrain != nullptr && !item.has("file") && is_insite_file(terrain->file())) {
        const Node file = *terrain;
        item.erase("terrain");
        item.set("file", file);
      }
      check_geometry_item(item, section == "vegetation");
      for (const char* key : {"file", "terrain"}) {
        if (item.has(key)) item.find(key)->set_text(item.at(key).file().string());
      }
    }
    sections.set(section, Node::list(std::move(items)));
  }
  if (root.has("population")) sections.set("population", raster_section(root.at("population"), "per"));
  if (root.has("land_cover")) sections.set("land_cover", raster_section(root.at("land_cover"), "heights"));
  return sections;
}

/// For the triangles of an item that have no name of their own.
std::string name_of(const Node& item) {
  if (item.has("file")) return item.at("file").file().stem().string();
  if (item.has("box")) return "box";
  return item.has("terrain") ? "terrain" : "ground";
}

class GeometryAssembler {
 public:
  explicit GeometryAssembler(SceneGeometry& result)
      : result_(result),
        land_(result.land),
        items_(result.resolved.find("geometry")->children()),
        volumes_(result.resolved.find("vegetation")->children()) {}

  void assemble() {
    for (Node& item : items_) open_file(item, false);
    for (Node& item : volumes_) open_file(item, true);
    share_parts();
    choose_origin();
    settle_ground();
    for (Node& item : items_) {
      if (!item.has("ground") && !item.has("terrain")) add_solid(item);
    }
    for (Node& item : volumes_) add_volume(item);
    const Box<double> standing = mesh_.bounds();
    for (Node& item : items_) add_ground(item, standing);
    warn_without_ground();
    result_.bounds = without_growth(mesh_.bounds(), standing);
    if (result_.subject.empty()) result_.subject = result_.bounds;
    result_.mesh = std::make_shared<Mesh>(std::move(mesh_));
    if (Node* people = result_.resolved.find("population"))
      result_.population =
          std::make_shared<Terrain>(read_population(*people, result_.subject, land_, result_.warnings));
    if (Node* cover = result_.resolved.find("land_cover"))
      result_.land_cover = std::make_shared<Terrain>(read_land_cover(*cover, result_.subject, land_, result_.warnings));
    if (!woods_.triangles.empty()) result_.vegetation.mesh = std::make_shared<Mesh>(std::move(woods_));
    if (!cover_.triangles.empty()) result_.ground_cover = std::make_shared<Mesh>(std::move(cover_));
  }

 private:
  void open_file(Node& item, bool is_vegetation) {
    if (item.has("file")) files_.emplace(&item, open_geometry_file(item, is_vegetation));
    if (!item.has("terrain")) return;
    if (terrain_item_ != nullptr) item.fail("a scene has one terrain; join rasters with gdalbuildvrt");
    terrain_item_ = &item;
  }

  /// Overture publishes outlines and parts in separate files.
  void share_parts() {
    for (const auto& parts : files_) {
      for (const auto& outlines : files_) outlines.second->leave_to_parts(parts.second->parts_of);
    }
  }

  /// Defaults must not follow a ground that has grown to fit them.
  [[nodiscard]] Box<double> without_growth(Box<double> box, const Box<double>& standing = {}) const {
    if (result_.reach.empty()) return box;
    const Box<double>& usual = result_.ground_room.usual;
    box = {{usual.min.x, usual.min.y, box.min.z}, {usual.max.x, usual.max.y, box.max.z}};
    add_bounds(box, standing);
    return box;
  }

  void choose_origin() {
    std::vector<std::pair<const Node*, Box<double>>> extents;
    for (const auto* list : {&items_, &volumes_}) {
      for (const Node& item : *list) {
        const Box<double> extent = item.has("file") ? files_.at(&item)->geographic_bounds : Box<double>{};
        if (!extent.empty()) extents.emplace_back(&item, extent);
      }
    }
    for (const auto& extent : extents) add_bounds(geographic_, extent.second);
    const Box<double> all =
        geographic_.empty() && terrain_item_ != nullptr ? terrain_geographic_bounds(*terrain_item_) : geographic_;
    land_.origin_is_free = files_.empty() && terrain_item_ == nullptr;
    if (const Node* origin = result_.resolved.find("origin")) {
      land_.origin = read_lat_lon(*origin);
    }
    for (const Node& item : items_) {
      if (item.has("file")) take_own_origin(item, files_.at(&item)->own_land);
    }
    for (const Node& item : items_) {
      if (item.has("file") && !land_.origin) land_.origin = files_.at(&item)->likely_origin;
    }
    if (!land_.origin && !all.empty()) {
      const auto rounded = [](double degrees) { return std::round(degrees * 1e6) / 1e6; };
      land_.origin = GeoOrigin{rounded(all.center().y), rounded(std::remainder(all.center().x, 360))};
    }
    if (land_.origin) result_.resolved.set("origin", origin_node(*land_.origin));
    for (const auto& extent : extents) check_within_reach(*extent.first, extent.second);
    for (const Node& item : items_) {
      if (item.has("file")) take_own_ground(item, *files_.at(&item));
    }
  }

  void take_own_origin(const Node& item, const Landscape& own) {
    if (own.origin && land_.origin && rough_distance_m(*own.origin, *land_.origin) > 0.01) {
      item.at("file").fail(fmt::format("it was exported with the origin at lat {}, lon {}, and the scene has another",
                                       own.origin->latitude_deg, own.origin->longitude_deg));
    }
    if (own.origin) land_.origin = own.origin;
  }

  void take_own_ground(const Node& item, GeometryFile& file) {
    file.settle(land_);
    const Landscape& own = file.own_land;
    if (own.terrain && (land_.terrain || terrain_item_ != nullptr))
      item.at("file").fail("it holds a terrain, and the scene has another");
    if (own.flat_ground_z) land_.flat_ground_z = own.flat_ground_z;
    if (own.terrain) land_.terrain = own.terrain;
  }

  void check_within_reach(const Node& item, const Box<double>& extent) const {
    const GeoOrigin origin = land_.origin.value_or(GeoOrigin{}), center{extent.center().y, extent.center().x};
    const double distance = std::max(rough_distance_m(origin, {extent.min.y, extent.min.x}),
                                     rough_distance_m(origin, {extent.max.y, extent.max.x}));
    if (distance <= kFarthestPlaceM) return;
    const bool swapped = rough_distance_m({origin.longitude_deg, origin.latitude_deg}, center) <= kFarthestPlaceM;
    item.at("file").fail(fmt::format(
        "it lies round lat {:.5f}, lon {:.5f}, and reaches {:.0f} km from the scene's "
        "origin at lat {:.5f}, lon {:.5f}; {}",
        center.latitude_deg, center.longitude_deg, distance / 1000, origin.latitude_deg, origin.longitude_deg,
        swapped ? "latitude and longitude look swapped" : "check 'origin:' and 'crs:'"));
  }

  /// The height of the ground must be known before anything can stand on it.
  void settle_ground() {
    const auto needs_ground = [](const auto& file) { return file.second->needs_ground; };
    if (!ground_is_stated() && std::any_of(files_.begin(), files_.end(), needs_ground)) {
      items_.push_back(Node().set("ground", Node::mapping()));
    }
    for (const Node& item : items_) {
      if (!item.has("city") && !has_flat_ground(item)) continue;
      double z = 0;
      if (item.has("ground")) item.at("ground").read("z", z, ranges::kCoordinate);
      land_.flat_ground_z = std::min(z, land_.flat_ground_z.value_or(z));
    }
    if (terrain_item_ == nullptr) return;
    Box<double> wanted;
    if (land_.origin && !geographic_.empty()) {
      const LocalFrame frame(*land_.origin);
      for (const Vec3d corner : {geographic_.min, geographic_.max}) wanted.add(frame.to_local(corner.y, corner.x));
    }
    SampledRaster raster = read_terrain(*terrain_item_, {wanted, result_.reach}, land_, result_.warnings);
    land_.terrain = std::make_shared<Terrain>(std::move(raster.grid));
    result_.ground_room = raster.room;
    result_.may_be_sea_floor = !terrain_item_->has("water_level");
  }

  [[nodiscard]] bool ground_is_stated() const {
    const auto is_ground = [](const Node& item) {
      return item.has("ground") || item.has("terrain") || item.has("city");
    };
    return land_.terrain || land_.flat_ground_z || std::any_of(items_.begin(), items_.end(), is_ground);
  }

  void warn_without_ground() {
    const auto file = std::find_if(items_.begin(), items_.end(), [](const Node& item) { return item.has("file"); });
    if (file == items_.end() || ground_is_stated() || !lacks_ground(mesh_)) return;
    result_.warnings.add("no_ground", file->where(),
                         "the geometry seems to have no ground; the item '- ground: true' adds one, and '- "
                         "ground: false' says that none is meant");
  }

  static bool has_flat_ground(const Node& item) {
    const Node* ground = item.find("ground");
    return ground != nullptr && (!ground->is_scalar() || ground->flag());
  }

  PlacedItem placed(Node& item) {
    if (item.has("box")) return {read_box(item.at("box"))};
    if (item.has("file")) return files_.at(&item)->place(land_);
    PlacedItem town{read_city(*item.find("city"))};
    town.model.mark_as_town();
    return town;
  }

  void add_model(Model model, const Node& item, bool material_is_default = false) {
    result_.warnings.append(model.warnings);
    check_triangle_count(mesh_.triangles.size() + model.mesh.triangles.size(), item.where());
    if (const Node* name = item.find("name")) {
      model.mesh.objects.clear();
      model.mesh.object_names.clear();
      model.mesh.name_object(0, name->text());
    }
    model.name_objects(name_of(item));
    if (const Node* own = item.find("own_materials"); own != nullptr && own->flag()) model.part_by_object();
    result_.palette.paint(model, item, result_.warnings, material_is_default);
    if (mesh_.triangles.empty()) {
      mesh_ = std::move(model.mesh);
    } else {
      mesh_.append(model.mesh);
    }
  }

  void add_vegetation(const Vegetation& more) {
    if (!more.mesh || more.mesh->triangles.empty()) return;
    auto& losses = result_.vegetation.loss_db_per_m;
    Mesh woods = *more.mesh;
    for (uint32_t& kind : woods.materials) kind += static_cast<uint32_t>(losses.size());
    losses.insert(losses.end(), more.loss_db_per_m.begin(), more.loss_db_per_m.end());
    woods_.append(woods);
  }

  void add_solid(Node& item) {
    PlacedItem content = placed(item);
    if (!content.is_ground)
      add_bounds(result_.subject, content.subject.empty() ? content.model.mesh.bounds() : content.subject);
    add_model(std::move(content.model), item);
    add_vegetation(content.vegetation);
    cover_.append(content.ground_cover);
    result_.has_map_data = result_.has_map_data || content.is_map_data;
    result_.has_rooms = result_.has_rooms || content.has_rooms;
    if (content.land_cover) result_.land_cover = content.land_cover;
  }

  void add_volume(Node& item) {
    std::optional<double> loss;
    item.read("loss", loss, ranges::kVegetationLoss);
    PlacedItem content = placed(item);
    result_.warnings.append(content.model.warnings);
    Mesh& volume = content.model.mesh;
    if (!orient_outwards(volume)) item.fail("this must be a closed volume, but its surface is open");
    if (content.vegetation.mesh) volume.append(*content.vegetation.mesh);
    volume.materials.assign(volume.triangles.size(), 0);
    add_vegetation({std::make_shared<Mesh>(std::move(volume)), {loss}});
  }

  void add_ground(Node& item, const Box<double>& standing) {
    if (!item.has("terrain") && !has_flat_ground(item)) return;
    const bool material_is_default = !item.has("material");
    if (material_is_default) item.set("material", "medium_dry_ground");
    Model model;
    if (item.has("terrain")) {
      model = terrain_model(*land_.terrain, item);
      cover_.append(water_cover_of(*land_.terrain, water_level_of(item)));
      result_.has_map_data = true;
      if (!geographic_.empty() && overhang_m(standing, plan_bounds(*land_.terrain)) > 1) {
        result_.warnings.add(
            "terrain_too_small", item.where(),
            "the terrain does not cover all buildings; those beyond it stand at the height of its border");
      }
      if (geographic_.empty()) add_bounds(result_.subject, without_growth(model.mesh.bounds()));
    } else {
      if (item.at("ground").is_scalar()) item.set("ground", Node::mapping());
      const bool sized_by_user = item.at("ground").has("size");
      // Of several grounds only one grows.
      GroundRoom unused;
      const bool may_grow = terrain_item_ == nullptr && result_.ground_room.usual.empty();
      model = read_ground(*item.find("ground"), standing, may_grow ? result_.reach : Box<double>{}, land_,
                          may_grow ? result_.ground_room : unused);
      if (sized_by_user && geographic_.empty()) add_bounds(result_.subject, model.mesh.bounds());
    }
    const auto is_building = [](const Material& material) { return material.role == MaterialRole::building; };
    if (std::ranges::any_of(result_.palette.used(), is_building)) model.parts.front().role = MaterialRole::ground;
    if (item.has("terrain")) model.parts.front().role = MaterialRole::terrain;
    add_model(std::move(model), item, material_is_default);
  }

  SceneGeometry& result_;
  Landscape& land_;
  Nodes &items_, &volumes_;
  std::map<const Node*, std::unique_ptr<GeometryFile>> files_;
  Node* terrain_item_ = nullptr;
  Box<double> geographic_;  ///< Of the files, in degrees.
  Mesh mesh_, woods_, cover_;
};

}  // namespace

std::shared_ptr<const SceneGeometry> read_geometry(const Node& root, std::shared_ptr<const SceneGeometry> previous,
                                                   const Box<double>& reach) {
  const Node definitions = root.has("materials") ? root.at("materials") : Node();
  Node sections = geometry_sections(root);
  if (previous && previous->palette.agrees_with(definitions) &&
      (says_the_same(sections, previous->written) || says_the_same(sections, previous->resolved))) {
    return previous;
  }
  const auto geometry = std::make_shared<SceneGeometry>(definitions);
  geometry->reach = reach;
  geometry->written = sections;
  geometry->resolved = std::move(sections);
  GeometryAssembler(*geometry).assemble();
  return geometry;
}

}  // namespace rfsim
