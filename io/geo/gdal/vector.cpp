#include <algorithm>
#include <set>

#include "base/encoding.hpp"
#include "base/files.hpp"
#include "base/limits.hpp"
#include "base/text.hpp"
#include "geometry/import/mesh_file.hpp"
#include "io/geo/gdal/memory_file.hpp"
#include "io/geo/gdal/shapes.hpp"

namespace rfsim {
namespace {

/// GDAL's own settings for OSM give neither heights nor building parts.
std::string osm_settings(const std::vector<std::string>& extra_tags) {
  std::set<std::string> tags{"building",
                             "building:part",
                             "height",
                             "building:height",
                             "min_height",
                             "building:min_height",
                             "building:levels",
                             "building:min_level",
                             "roof:levels",
                             "roof:height",
                             "roof:shape",
                             "roof:direction",
                             "roof:orientation",
                             "building:levels:underground",
                             "layer",
                             "parking",
                             "building:material",
                             "building:facade:material",
                             "roof:material",
                             "landuse",
                             "natural",
                             "leisure",
                             "waterway",
                             "aeroway",
                             "highway",
                             "tunnel",
                             "diameter_crown",
                             "location"};
  tags.insert(extra_tags.begin(), extra_tags.end());
  std::string layer = "osm_id=yes\nother_tags=no\nattributes=";
  for (const std::string& tag : tags) layer += tag + ",";
  layer.back() = '\n';
  // Closed ways are read as lines: only of those does GDAL say when nodes are missing.
  return "closed_ways_are_polygons=none\nattribute_name_laundering=no\n[points]\n" + layer + "[lines]\n" + layer +
         "[multipolygons]\n" + layer;
}

GdalGeometry polygon_of_way(OGRGeometryH way) {
  OGRGeometryH ring = OGR_G_CreateGeometry(wkbLinearRing);
  for (int i = 0; i < OGR_G_GetPointCount(way); ++i) OGR_G_AddPoint_2D(ring, OGR_G_GetX(way, i), OGR_G_GetY(way, i));
  GdalGeometry polygon(OGR_G_CreateGeometry(wkbPolygon));
  OGR_G_AddGeometryDirectly(polygon.get(), ring);
  return polygon;
}

/// GDAL takes the group code 39, a line's extent upwards, for the width of its pen. One that it does not know is passed
/// on.
constexpr std::string_view kDrawnHeightCode = "149";

std::string with_drawn_heights(const std::string& drawing) {
  std::string changed;
  changed.reserve(drawing.size());
  LineReader lines(drawing);
  for (std::string_view line; lines.next(line);) {
    changed += lines.number() % 2 == 1 && trimmed(line) == "39" ? kDrawnHeightCode : trimmed(line);
    changed += '\n';
  }
  return changed;
}

class FeatureReader {
 public:
  explicit FeatureReader(const FeatureQuery& query)
      : query_(query), where_{query.file.string()}, osm_settings_(osm_settings(query.extra_tags), ".ini") {}

  FeatureSet read() {
    open();
    OGRLayerH layer = nullptr;
    while (const GdalFeature next{GDALDatasetGetNextFeature(dataset_.get(), &layer, nullptr, nullptr, nullptr)}) {
      session_.check(where_);
      add(next.get(), layer);
      session_.failure.clear();  // GEOS fails on the polygons that are then repaired or counted.
    }
    session_.check(where_);
    if (features_.empty() && result_.cover.empty() && !query_.layers.empty()) {
      throw InputError(where_, "no layer with data fits 'layers:'; the layers are " +
                                   listed({layer_names_.begin(), layer_names_.end()}));
    }
    choose_faces_or_footprints();
    yield_outlines_to_parts(features_, query_.heights);
    for (size_t i = 0; i < features_.size(); ++i) finish(features_[i], transforms_.at(layers_[i]), result_.features);
    return std::move(result_);
  }

 private:
  void open() {
    const std::string extension = extension_of(query_.file), start = read_start(query_.file, 4);
    const bool is_wide = start.starts_with("\xFF\xFE") || start.starts_with("\xFE\xFF");
    if (query_.text) decoded_.emplace(*query_.text, ".osm");
    if (is_wide && extension.find("json") != std::string::npos)
      decoded_.emplace(read_text(query_.file, limits::kGeometryFileBytes), extension);
    if (extension == ".dxf" && start != "Auto")  // As a binary drawing starts.
      decoded_.emplace(with_drawn_heights(is_wide ? read_text(query_.file, limits::kGeometryFileBytes)
                                                  : read_bytes(query_.file, limits::kGeometryFileBytes)),
                       extension);
    // These drivers tell of what they leave out only in their debug messages.
    session_.set_option("CPL_DEBUG", "OSM,DXF");
    session_.set_option("OSM_CONFIG_FILE", osm_settings_.name().c_str());
    session_.set_option("OSM_USE_CUSTOM_INDEXING", "NO");  // It needs rising ids, which an edited file does not have.
    session_.set_option("OGR_GEOJSON_MAX_OBJ_SIZE", "1000");
    session_.set_option("DXF_INCLUDE_RAW_CODE_VALUES", "TRUE");
    session_.set_option("DXF_MERGE_BLOCK_GEOMETRIES", "FALSE");
    session_.on_debug_message = [this](const char* message) { note_gap(message); };
    const char* const drivers[] = {"OSM",  "GeoJSON",    "GeoJSONSeq", "ESRIJSON", "TopoJSON", "ESRI Shapefile",
                                   "GPKG", "FlatGeobuf", "DXF",        nullptr};
    const std::string name =
        decoded_ ? decoded_->name() : (extension == ".zip" ? "/vsizip/" : "") + query_.file.string();
    dataset_.reset(GDALOpenEx(name.c_str(), GDAL_OF_VECTOR | GDAL_OF_VERBOSE_ERROR, drivers, nullptr, nullptr));
    if (!dataset_) session_.fail(where_, std::string("cannot be read as geodata; ") + kGeometryFormats);
    driver_ = GDALGetDriverShortName(GDALGetDatasetDriver(dataset_.get()));
    // Otherwise it buffers the other layers, and gives up on a large file.
    if (driver_ == "OSM")
      GDALDatasetExecuteSQL(dataset_.get(), "SET interest_layers = points,lines,multipolygons", nullptr, nullptr);
  }

  void note_gap(std::string_view message) {
    if (matches_pattern(message, "DXF: Ignoring * entity '*'*") && message.find("VIEWPORT") == std::string_view::npos) {
      const std::string_view kind = message.substr(message.find('\'') + 1);
      result_.unread_kinds.insert(as_utf8(kind.substr(0, kind.rfind('\''))));
    }
    constexpr std::string_view kPartWay = "OSM: For way ";
    if (message.starts_with(kPartWay))
      partial_ways_.emplace(message.substr(kPartWay.size(), message.find(',') - kPartWay.size()));
    if (message.ends_with("Discarding it") || message.ends_with("Ignoring it")) ++result_.lost;
  }

  static std::map<std::string, std::string> tags_of(OGRFeatureH feature) {
    std::map<std::string, std::string> tags;
    for (int i = 0; i < OGR_F_GetFieldCount(feature); ++i) {
      if (OGR_F_IsFieldSetAndNotNull(feature, i) == 0) continue;
      const std::string value = as_utf8(trimmed(OGR_F_GetFieldAsString(feature, i)));
      if (!value.empty()) tags[lower_case(as_utf8(OGR_Fld_GetNameRef(OGR_F_GetFieldDefnRef(feature, i))))] = value;
    }
    return tags;
  }

  [[nodiscard]] bool is_cover(const Feature& feature) const { return query_.has_cover && feature.ground_cover(); }

  [[nodiscard]] bool is_wanted(const Feature& feature) const {
    const bool is_solid = feature.is_building() || feature.is_building_part() || feature.is_wood();
    if (driver_ == "OSM" && !is_cover(feature) && (!is_solid || feature.layer == "points")) return false;
    // The notes on a drawing are made of lines too.
    for (const char* note : {"*Dimension*", "*Leader*", "*Hatch*", "*Text*"}) {
      if (driver_ == "DXF" &&
          (matches_pattern(feature.tag({"subclasses"}), note) || feature.tag({"paperspace"}) == "1"))
        return false;
    }
    return query_.layers.empty() || std::any_of(query_.layers.begin(), query_.layers.end(), [&](const auto& pattern) {
             return matches_pattern(feature.layer, pattern);
           });
  }

  /// False for what the drawing does not show, unless its layer is asked for by name.
  bool take_drawn(OGRFeatureH source, Feature& feature) {
    // GDAL draws frozen and switched-off layers in a colour without opacity.
    const char* style = OGR_F_GetStyleString(source);
    const auto is_named = [&](const std::string& name) { return lower_case(name) == lower_case(feature.layer); };
    if (style != nullptr && matches_pattern(style, "*c:#??????00*") && std::ranges::none_of(query_.layers, is_named)) {
      result_.hidden_layers.insert(feature.layer);
      return false;
    }
    feature.tags.erase("rawcodevalues");
    char** codes = OGR_F_GetFieldAsStringList(source, OGR_F_GetFieldIndex(source, "RawCodeValues"));
    for (; codes != nullptr && *codes != nullptr; ++codes) {
      std::string_view rest = *codes;
      if (take_word(rest) == kDrawnHeightCode) feature.tags["drawn_height"] = trimmed(rest);
    }
    return true;
  }

  /// A polygon with a z is a roof if the file has walls in 3D, and else a footprint.
  void choose_faces_or_footprints() {
    for (ShapedFeature& shaped : features_) {
      Feature& feature = shaped.feature;
      if (feature.faces.empty() || !shaped.area) continue;
      if (has_walls_in_3d_) {
        shaped.area.reset();
        continue;
      }
      for (const Polygon& face : feature.faces)
        feature.highest_z = std::max(feature.highest_z.value_or(-kFar), std::ranges::max(face[0], {}, &Vec3d::z).z);
      feature.faces.clear();
    }
  }

  void add(OGRFeatureH source, OGRLayerH layer) {
    ShapedFeature shaped;
    shaped.feature.tags = tags_of(source);
    shaped.feature.layer = driver_ == "DXF" ? shaped.feature.tag({"layer"}) : as_utf8(OGR_L_GetName(layer));
    layer_names_.insert(shaped.feature.layer);
    if (!is_wanted(shaped.feature) || OGR_L_GetGeomType(layer) == wkbNone) return;
    if (driver_ == "DXF" && !take_drawn(source, shaped.feature)) return;
    OGRGeometryH geometry = OGR_F_GetGeometryRef(source);
    if (geometry == nullptr || OGR_G_IsEmpty(geometry) != 0) {
      ++result_.skipped;
      return;
    }
    const bool is_way = driver_ == "OSM" && shaped.feature.layer == "lines";
    if (is_cover(shaped.feature)) return add_cover(std::move(shaped), geometry, is_way, layer);
    shaped.feature.faces = faces_of(geometry);
    if (has_upright_face(shaped.feature.faces)) {
      has_walls_in_3d_ = true;
    } else {
      take_geometry(is_way ? polygon_of_way(geometry).get() : geometry, shaped, result_);
    }
    if (is_way && shaped.area && partial_ways_.contains(shaped.feature.tag({"osm_id"}))) ++result_.clipped;
    if (!shaped.area && shaped.feature.lines.empty() && shaped.feature.faces.empty()) return;
    find_transform(layer);
    features_.push_back(std::move(shaped));
    layers_.push_back(layer);
  }

  void add_cover(ShapedFeature shaped, OGRGeometryH geometry, bool is_way, OGRLayerH layer) {
    const GroundCover kind = shaped.feature.ground_cover().value();
    FeatureSet damage;  // What is wrong with it costs no building.
    if (wkbFlatten(OGR_G_GetGeometryType(geometry)) == wkbPoint) {
      if (kind == GroundCover::trees) shaped.feature.points = {{OGR_G_GetX(geometry, 0), OGR_G_GetY(geometry, 0), 0}};
    } else if (kind == GroundCover::trees || kind == GroundCover::road || kind == GroundCover::sea || !is_way) {
      take_geometry(geometry, shaped, damage);
    } else {
      take_geometry(polygon_of_way(geometry).get(), shaped, damage);
    }
    find_transform(layer);
    finish(shaped, transforms_.at(layer), result_.cover);
  }

  void find_transform(OGRLayerH layer) {
    if (transforms_.contains(layer)) return;
    const GdalCrs crs = chosen_crs(query_.crs, OGR_L_GetSpatialRef(layer), where_);
    auto& transform = transforms_[layer];
    if (crs) transform.emplace(crs.get(), where_);
    result_.geographic = crs != nullptr;
    result_.height_unit = height_unit_of(crs.get());
  }

  void finish(ShapedFeature& shaped, const std::optional<GeographicTransform>& transform,
              std::vector<Feature>& list) const {
    Feature& feature = list.emplace_back(std::move(shaped.feature));
    feature.polygons = polygons_of(shaped.area.get());
    shaped.area.reset();
    if (!transform) return;
    feature.for_each_line([&](Polyline& line) { transform->apply(line); });
    if (feature.highest_z) *feature.highest_z *= result_.height_unit.metres;
  }

  const FeatureQuery& query_;
  Location where_;
  FeatureSet result_;
  std::set<std::string> partial_ways_, layer_names_;
  GdalSession session_;
  MemoryFile osm_settings_;
  std::optional<MemoryFile> decoded_;
  GdalDataset dataset_;
  std::string driver_;
  bool has_walls_in_3d_ = false;
  std::vector<ShapedFeature> features_;
  std::vector<OGRLayerH> layers_;  ///< Of each feature.
  std::map<OGRLayerH, std::optional<GeographicTransform>> transforms_;
};

}  // namespace

FeatureSet GdalImplementation::read_features(const FeatureQuery& query) const {
  return FeatureReader(query).read();
}

}  // namespace rfsim
