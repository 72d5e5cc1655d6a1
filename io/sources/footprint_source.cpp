#include <fmt/core.h>

#include <algorithm>

#include "base/files.hpp"
#include "base/number.hpp"
#include "base/text.hpp"
#include "io/geo/city_model.hpp"
#include "io/geo/floor_plan.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/ground_cover.hpp"
#include "io/geo/osm_xml.hpp"
#include "io/sources/geometry_file.hpp"

namespace rfsim {
namespace {

/// The metres in a drawing's unit, from $INSUNITS in its header.
std::optional<double> drawing_unit_m(const std::filesystem::path& file) {
  const std::string header = lower_case(read_start(file, 1 << 16));
  std::string_view rest = std::string_view(header).substr(std::min(header.find("$insunits"), header.size()));
  take_word(rest);
  take_word(rest);
  const std::map<std::string_view, double> metres{{"1", 0.0254}, {"2", 0.3048}, {"4", 0.001},   {"5", 0.01},
                                                  {"6", 1},      {"7", 1000},   {"10", 0.9144}, {"14", 0.1}};
  const auto found = metres.find(take_word(rest));
  return found == metres.end() ? std::nullopt : std::optional(found->second);
}

/// OSM as XML is sorted in memory. Files too large for that come from tools that sort them.
std::optional<std::string> text_in_place_of(const std::filesystem::path& file) {
  const bool is_osm_xml = extension_of(file) == ".osm" || extension_of(file) == ".xml";
  if (!is_osm_xml || checked_file_size(file, limits::kGeometryFileBytes) > limits::kXmlFileBytes) return std::nullopt;
  return tidied_osm(read_text(file, limits::kXmlFileBytes), file.string());
}

class FootprintSource final : public GeometryFile {
 public:
  explicit FootprintSource(const FileItem& source)
      : source_(source),
        item_(source.item),
        where_{source.file.string()},
        is_drawing_(extension_of(source.file) == ".dxf") {
    allow_file_keys(item_,
                    {"scale", "rotation", "offset", "crs", "default_height", "height_attribute", "height_unit",
                     "level_height", "tree_height", "woods", "walls", "layers", "ceiling", "storeys", "merge_within"},
                    "footprints and plans");
    read_features();
    read_extrusion();
    read_plan();
    keep_buildable(set_, settings_, where_, warnings_);
    read_unit();
    find_parts();
    needs_ground = !source.is_vegetation;
    if (!set_.geographic) return;
    // A forest may reach far beyond the town.
    for (const bool woods_too : {false, true}) {
      for (Feature& feature : set_.features) {
        if (woods_too || !feature.is_wood())
          feature.for_each_line([&](Polyline& line) { add_places(geographic_bounds, line); });
      }
      if (!geographic_bounds.empty()) return;
    }
    for (Feature& feature : set_.cover)
      feature.for_each_line([&](Polyline& line) { add_places(geographic_bounds, line); });
  }

  void leave_to_parts(const std::set<std::string>& ids) override {
    std::erase_if(set_.features,
                  [&](const Feature& feature) { return feature.has_parts() && ids.contains(feature.tag({"id"})); });
  }

  PlacedItem place(Landscape& land) override {
    for (Feature& feature : set_.features) feature.for_each_line([&](Polyline& line) { to_scene(line, land); });
    GroundHeight ground = ground_of(land, placement_.origin.z);
    if (takes_z_) raise_to_z(land);
    const Box<double> drawn = bounds();
    const std::vector<Polygon> rooms = lay_out_rooms();
    // A floor is level, whatever lies under it.
    const double floor_z =
        rooms.empty() || rooms[0].empty() ? placement_.origin.z : ground.at(rooms[0][0][0].x, rooms[0][0][0].y);
    if (!rooms.empty()) ground = {[floor_z](double, double) { return floor_z; }};
    Extrusion built = extrude(set_, settings_, ground, where_);
    stack_storeys(built.solid, rooms, {floor_z, settings_.default_height_m, storeys_}, where_);
    add_faces(built.solid, ground);
    for (Feature& feature : set_.cover) feature.for_each_line([&](Polyline& line) { to_scene(line, land); });
    Mesh cover = ground_cover_of(set_.cover, settings_, where_);
    set_ = {};
    // A drawing's walls are those of rooms, and its faces are a mesh.
    const bool is_town = !settings_.walls && !(is_drawing_ && has_faces_ && geographic_bounds.empty());
    if (is_town) built.solid.mark_as_town();
    PlacedItem placed = placed_extrusion(std::move(built), warnings_);
    placed.is_map_data = is_town;
    placed.ground_cover = std::move(cover);
    placed.has_rooms = !rooms.empty();
    if (placed.has_rooms) placed.subject = drawn;  // The slabs overhang it.
    return placed;
  }

 private:
  static constexpr Range kHeightRange{Unit::metres, 0.01, 1000};

  void read_features() {
    FeatureQuery query{source_.file, is_drawing_ && !item_.has("crs") ? kLocalCrs : read_crs(item_), {}, {}};
    if (const Node* layers = item_.find("layers")) {
      for (const Node& layer : layers->one_or_more()) query.layers.push_back(layer.text());
    }
    HeightRules& rules = settings_.heights;
    item_.read("height_attribute", rules.attribute);
    if (!rules.attribute.empty()) query.extra_tags.push_back(rules.attribute);
    rules.attribute = lower_case(rules.attribute);
    item_.read("level_height", rules.level_m, kHeightRange);
    rules.metres_per_unit = read_height_unit(item_, {}, warnings_);
    query.text = text_in_place_of(source_.file);
    query.heights = [&](const Feature& feature) { return tagged_heights(feature, rules); };
    query.has_cover = !source_.is_vegetation && !is_drawing_;
    set_ = gdal(where_).read_features(query);
    const auto any = [&](const auto& holds) { return std::ranges::any_of(set_.features, holds); };
    has_faces_ = any([](const Feature& feature) { return !feature.faces.empty(); });
    takes_z_ = rules.attribute == "z" &&
               any([](const Feature& feature) { return feature.highest_z && !feature.tags.contains("z"); });
    if (takes_z_) rules.attribute.clear();
    const auto has_bare_height = [&](const Feature& feature) {
      const TaggedHeights tagged = tagged_heights(feature, rules);
      return tagged.top && !tagged.from_levels && !feature.follows_osm();
    };
    if (any(has_bare_height)) rules.metres_per_unit = read_height_unit(item_, unit_of_attribute(), warnings_);
    if (!takes_z_ && !is_drawing_ && !source_.is_vegetation && any([&](const Feature& feature) {
          return feature.highest_z.value_or(0) != 0 && !tagged_heights(feature, rules).top;
        })) {
      warnings_.add("heights_unusable", where_,
                    "the footprints have a z, which is not used; 'height_attribute: z' takes it for their roofs");
    }
  }

  [[nodiscard]] HeightUnit unit_of_attribute() const {
    const std::string& name = settings_.heights.attribute;
    if (name.ends_with("_ft") || name.ends_with("feet")) return {0.3048, true};
    return name.ends_with("_m") ? HeightUnit{1, true} : set_.height_unit;
  }

  void read_extrusion() {
    const bool only_lines = set_.cover.empty() && std::ranges::all_of(set_.features, [](const Feature& feature) {
                              return feature.polygons.empty();
                            });
    settings_.all_woods = source_.is_vegetation;
    settings_.walls = !source_.is_vegetation && !has_faces_ && (is_drawing_ || only_lines);
    if (is_drawing_) item_.read("walls", settings_.walls);
    if (settings_.walls) settings_.default_height_m = settings_.heights.level_m;
    if (source_.is_vegetation) settings_.default_height_m = settings_.tree_height_m;
    item_.read("default_height", settings_.default_height_m, kHeightRange);
    if (source_.is_vegetation) settings_.tree_height_m = settings_.default_height_m;
    item_.read("tree_height", settings_.tree_height_m, kHeightRange);
    item_.read("woods", settings_.woods);
    item_.read("walls", settings_.walls);
    item_.set("default_height", settings_.default_height_m).set("level_height", settings_.heights.level_m);
    item_.set("tree_height", settings_.tree_height_m).set("woods", settings_.woods).set("walls", settings_.walls);
  }

  void read_plan() {
    // Lines on a map are fences and barriers.
    const bool is_plan = settings_.walls && !has_faces_ && (is_drawing_ || !set_.geographic);
    if (is_plan && is_drawing_) outline_areas(set_);
    if (is_drawing_ && !settings_.walls && !has_faces_) fill_closed_lines(set_);
    merge_within_m_ = is_plan ? 0.6 : 0;
    has_ceiling_ = is_plan;
    item_.read("merge_within", merge_within_m_, {Unit::metres, 0, 5});
    item_.read("ceiling", has_ceiling_);
    item_.read("storeys", storeys_, 1, 200);
    const char* plan_key =
        has_ceiling_ ? "ceiling" : (storeys_ > 1 ? "storeys" : (merge_within_m_ > 0 ? "merge_within" : nullptr));
    if (plan_key != nullptr && !settings_.walls) item_.at(plan_key).fail("this applies only to walls on lines");
    const std::set<std::string> symbols = is_plan ? drop_symbols(set_, !item_.has("layers")) : std::set<std::string>();
    if (symbols.empty()) return;
    warnings_.add(
        "features_left_out", where_,
        fmt::format("these layers look like furniture or notes, and are left out: {}; 'layers:' chooses others",
                    listed({symbols.begin(), symbols.end()}, 8)));
  }

  Box<double> bounds() {
    Box<double> box;
    for (Feature& feature : set_.features) {
      feature.for_each_line(
          [&](const Polyline& line) { std::ranges::for_each(line, [&](Vec3d corner) { box.add(corner); }); });
    }
    return box;
  }

  void read_unit() {
    const auto unit_m = is_drawing_ && !set_.geographic ? drawing_unit_m(source_.file) : 1;
    const Box<double> box = bounds();
    const double width_m = std::max(box.size().x, box.size().y) * unit_m.value_or(1);
    constexpr double kNarrowestM = 3, kWidestM = 3000;
    if (is_drawing_ && !set_.geographic && !item_.has("scale") &&
        (!unit_m || width_m < kNarrowestM || width_m > kWidestM)) {
      warnings_.add("unit_assumed", where_,
                    fmt::format("{}, which makes it {:g} m wide; 'scale:' is the length of one of its units, as in "
                                "'scale: 1 mm' or 'scale: 1 in'",
                                unit_m ? fmt::format("the drawing states a unit of {:g} m", *unit_m)
                                       : "the drawing states no unit, and is taken as metres",
                                width_m));
    }
    placement_ = read_placement(item_, unit_m.value_or(1));
  }

  void find_parts() {
    for (const Feature& feature : set_.features) {
      if (feature.outline.empty() && feature.tags.contains("building_id"))
        parts_of.insert(feature.tag({"building_id"}));
    }
    for (const Feature& feature : set_.features) parts_of.erase(feature.tag({"id"}));
  }

  void to_scene(Polyline& line, const Landscape& land) const {
    if (set_.geographic) project(line, land);
    for (Vec3d& corner : line) {
      corner = placement_.point(corner);
      if (!is_usable_point(corner))
        throw InputError(where_, fmt::format("a point lies beyond the limit of {:g} m", limits::kCoordinateM));
    }
  }

  /// Over a terrain z is a level, and else a height.
  void raise_to_z(const Landscape& land) {
    for (Feature& feature : set_.features) {
      if (feature.highest_z.value_or(0) == 0) continue;
      const double z = *feature.highest_z * length(placement_.z);
      (land.terrain ? feature.top_z : feature.height_m) = land.terrain ? z + placement_.origin.z : z;
    }
  }

  std::vector<Polygon> lay_out_rooms() {
    for (Feature& feature : set_.features) {
      const TaggedHeights tagged = tagged_heights(feature, settings_.heights);
      if (!feature.lines.empty() && !tagged.from_levels) feature.height_m = tagged.top;
      // Lower than this, it is the width of a pen.
      const double drawn_m = parse_real(feature.tag({"drawn_height"})).value_or(0) * length(placement_.z);
      if (drawn_m > 0.5) feature.height_m = drawn_m;
    }
    if (!settings_.walls) return {};
    std::vector<Polygon> rooms =
        has_ceiling_ ? find_rooms(set_, item_.has("ceiling"), where_, warnings_) : std::vector<Polygon>();
    if (merge_within_m_ > 0) merge_wall_outlines(set_, merge_within_m_);
    return rooms;
  }

  void add_faces(Model& model, const GroundHeight& ground) const {
    if (!has_faces_) return;
    CityModel city = city_of_faces(set_, is_drawing_, where_);
    triangulate(city, where_);
    const Box<double> bounds = city.model.mesh.bounds();
    // A model that was drawn on the scene's ground stays as it is.
    constexpr double kOnGroundM = 5;
    if (set_.geographic ||
        (!bounds.empty() && std::abs(bounds.min.z - ground.at(bounds.center().x, bounds.center().y)) > kOnGroundM))
      stand_on_ground(city, ground);
    for (uint32_t& part : city.model.mesh.materials)
      part = model.part_named(city.model.parts[part].material, city.model.parts[part].object);
    model.mesh.append(city.model.mesh);
  }

  FileItem source_;
  Node& item_;
  Location where_;
  bool is_drawing_, has_faces_ = false, takes_z_ = false, has_ceiling_ = false;
  double merge_within_m_ = 0;
  uint32_t storeys_ = 1;
  FeatureSet set_;
  ExtrusionSettings settings_;
  Transform placement_;
  Warnings warnings_;
};

}  // namespace

std::unique_ptr<GeometryFile> open_footprints(const FileItem& source) {
  return std::make_unique<FootprintSource>(source);
}

}  // namespace rfsim
