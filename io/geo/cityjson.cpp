// CityJSON 1.0 to 2.0.

#include "io/geo/cityjson.hpp"

#include "base/number.hpp"
#include "base/text.hpp"
#include "geometry/import/polygon.hpp"
#include "io/geo/json.hpp"

namespace rfsim {
namespace {

using CityJson = nlohmann::json;

/// Null where there is no such member.
const CityJson& member_or_null(const CityJson& owner, const char* key) {
  static const CityJson null;
  return owner.is_object() && owner.contains(key) ? owner[key] : null;
}

const CityJson& item_or_null(const CityJson& list, size_t index) {
  return list.is_array() && index < list.size() ? list[index] : member_or_null(list, "");
}

Vec3d json_point(const CityJson& point) {
  return {point.at(0).get<double>(), point.at(1).get<double>(), point.at(2).get<double>()};
}

/// `https://www.opengis.net/def/crs/EPSG/0/7415` and `urn:ogc:def:crs:EPSG::7415` are EPSG:7415.
std::string crs_code(const std::string& address) {
  return address.find("EPSG") == std::string::npos ? address : "EPSG:" + address.substr(address.find_last_of("/:") + 1);
}

bool is_outer_structure(const std::string& type) {
  for (const char* inner : {"*Room", "*Furniture", "*Storey", "*Unit"}) {
    if (matches_pattern(type, inner)) return false;
  }
  return type.starts_with("Building") || type.starts_with("Bridge") || type == "OtherConstruction";
}

std::string surface_name(const std::string& semantic_type) {
  if (semantic_type == "RoofSurface") return "roof";
  if (semantic_type == "GroundSurface") return "floor";
  return semantic_type == "Window" || semantic_type == "Door" ? lower_case(semantic_type) : "wall";
}

class CityJsonReader {
 public:
  CityJsonReader(const std::string& name, double highest_lod) : where_{name}, highest_lod_(highest_lod) {}

  CityModel read(const std::string& text) {
    try {
      if (text.find("\"CityJSONFeature\"") == std::string::npos) {
        read_document(parse_json(text, {where_.file, 1}));
      } else {
        LineReader lines(text);
        for (std::string_view line; lines.next(line);) {
          if (!trimmed(line).empty()) read_document(parse_json(line, {where_.file, lines.number()}));
        }
      }
    } catch (const CityJson::exception& error) {
      const std::string_view cause = error.what();
      fail("not valid CityJSON:" + as_utf8(cause.substr(cause.find(']') + 1)));
    }
    object_id_.clear();
    std::vector<std::string> counts;
    for (const auto& [type, count] : left_out_) counts.push_back(fmt::format("{} {}", count, in_quotes(type)));
    if (city_.model.mesh.triangles.empty()) {
      fail(fmt::format("the file has no buildings with surfaces at LoD 1 to {:g}; it has {}", highest_lod_,
                       counts.empty() ? "nothing else" : listed(counts)));
    }
    if (!counts.empty())
      city_.model.warnings.add("features_left_out", where_,
                               "only buildings and bridges are used; left out: " + listed(counts));
    return std::move(city_);
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(where_, object_id_.empty() ? cause : fmt::format("object {}: {}", in_quotes(object_id_), cause));
  }

  void read_document(const CityJson& document) {
    if (const CityJson& transform = member_or_null(document, "transform"); !transform.is_null()) {
      scale_ = json_point(transform.at("scale"));
      translation_ = json_point(transform.at("translate"));
    }
    const CityJson& crs = member_or_null(member_or_null(document, "metadata"), "referenceSystem");
    if (crs.is_string()) city_.crs = crs_code(crs.get<std::string>());
    vertices_ = &document.at("vertices");
    const CityJson& objects = document.at("CityObjects");
    std::map<std::string, std::vector<std::string>> families;
    for (const auto& entry : objects.get_ref<const CityJson::object_t&>()) {
      object_id_ = entry.first;
      const auto type = entry.second.at("type").get<std::string>();
      if (is_outer_structure(type)) {
        families[eldest_of(entry.first, objects)].push_back(entry.first);
      } else {
        ++left_out_[type];
      }
    }
    for (const auto& family : families) {
      const size_t first = city_.model.mesh.triangles.size();
      add_family(family.second, objects);
      city_.model.mesh.name_object(first, family.first);
    }
  }

  static std::string eldest_of(std::string id, const CityJson& objects) {
    for (size_t generation = 0; generation < limits::kNesting; ++generation) {
      const CityJson& parent = item_or_null(member_or_null(objects[id], "parents"), 0);
      if (!parent.is_string() || !objects.contains(parent.get<std::string>())) break;
      if (!is_outer_structure(objects[parent.get<std::string>()].at("type").get<std::string>())) break;
      id = parent.get<std::string>();
    }
    return id;
  }

  [[nodiscard]] const CityJson* best_geometry(const CityJson& object) const {
    const CityJson* best = nullptr;
    double best_lod = 0.99;  // LoD 0 is a flat footprint.
    for (const CityJson& geometry : member_or_null(object, "geometry")) {
      const CityJson& given = member_or_null(geometry, "lod");
      const double lod = given.is_number() ? given.get<double>()
                                           : (given.is_string() ? parse_real(given.get<std::string>()).value_or(0) : 0);
      // `lod: 2` takes 2.2 too.
      if (lod <= best_lod || (highest_lod_ == std::floor(highest_lod_) ? std::floor(lod) : lod) > highest_lod_)
        continue;
      best = &geometry;
      best_lod = lod;
    }
    return best;
  }

  void add_family(const std::vector<std::string>& ids, const CityJson& objects) {
    const auto first = static_cast<uint32_t>(city_.model.mesh.vertices.size());
    own_vertex_.clear();
    for (const std::string& id : ids) {
      object_id_ = id;
      if (const CityJson* geometry = best_geometry(objects[id])) add_geometry(*geometry);
    }
    const auto end = static_cast<uint32_t>(city_.model.mesh.vertices.size());
    if (end == first) ++left_out_["without surfaces"];
    if (end > first)
      city_.objects.push_back({first, end, !objects[ids[0]]["type"].get<std::string>().starts_with("Bridge")});
  }

  void add_geometry(const CityJson& geometry) {
    const auto type = geometry.at("type").get<std::string>();
    if (!type.ends_with("Surface") && !type.ends_with("Solid")) return;
    const int lists_above_surface = type.ends_with("Surface") ? 1 : (type == "Solid" ? 2 : 3);
    const CityJson& semantics = member_or_null(geometry, "semantics");
    add_surfaces(geometry.at("boundaries"), member_or_null(semantics, "values"), member_or_null(semantics, "surfaces"),
                 lists_above_surface);
  }

  void add_surfaces(const CityJson& boundary, const CityJson& meaning, const CityJson& meanings, int depth) {
    const auto& items = boundary.get_ref<const CityJson::array_t&>();
    if (depth > 0) {
      for (size_t i = 0; i < items.size(); ++i) add_surfaces(items[i], item_or_null(meaning, i), meanings, depth - 1);
      return;
    }
    std::vector<std::vector<uint32_t>> rings;
    for (const CityJson& ring : items) {
      rings.emplace_back();
      for (const CityJson& index : ring.get_ref<const CityJson::array_t&>()) rings.back().push_back(vertex(index));
    }
    const std::string name = meaning.is_number_unsigned()
                                 ? surface_name(meanings.at(meaning.get<size_t>()).at("type").get<std::string>())
                                 : (lies_flat(rings) ? "roof" : "wall");
    add_polygon(city_.model.mesh, rings, city_.model.part_named(name == "window" ? "glass" : "", name), where_);
    check_triangle_count(city_.model.mesh.triangles.size(), where_);
  }

  [[nodiscard]] bool lies_flat(const std::vector<std::vector<uint32_t>>& rings) const {
    const std::vector<Vec3d>& points = city_.model.mesh.vertices;
    return !rings.empty() && std::all_of(rings[0].begin(), rings[0].end(),
                                         [&](uint32_t i) { return points[i].z == points[rings[0][0]].z; });
  }

  uint32_t vertex(const CityJson& index) {
    if (!index.is_number_unsigned() || index.get<size_t>() >= vertices_->size()) {
      fail(fmt::format("a surface uses a vertex that is not among the file's {}", vertices_->size()));
    }
    std::vector<Vec3d>& points = city_.model.mesh.vertices;
    const auto [own, is_new] = own_vertex_.try_emplace(index.get<size_t>(), static_cast<uint32_t>(points.size()));
    if (!is_new) return own->second;
    const Vec3d stored = json_point(vertices_->at(own->first));
    points.push_back(Vec3d{stored.x * scale_.x, stored.y * scale_.y, stored.z * scale_.z} + translation_);
    if (!is_usable_point(points.back()))
      fail(fmt::format("a vertex lies beyond the limit of {:g} m", limits::kCoordinateM));
    return own->second;
  }

  Location where_;
  double highest_lod_;
  CityModel city_;
  Vec3d scale_{1, 1, 1}, translation_{};
  const CityJson* vertices_ = nullptr;
  std::string object_id_;
  std::map<size_t, uint32_t> own_vertex_;  ///< Of the current building, which moves apart from its neighbours.
  std::map<std::string, size_t> left_out_;
};

}  // namespace

bool is_cityjson(std::string_view text) {
  return text.find("\"CityObjects\"") != std::string_view::npos || text.find("\"CityJSON\"") != std::string_view::npos;
}

CityModel parse_cityjson(const std::string& text, const std::string& name, double highest_lod) {
  return CityJsonReader(name, highest_lod).read(text);
}

void stand_on_ground(CityModel& city, const GroundHeight& ground) {
  std::vector<Vec3d>& points = city.model.mesh.vertices;
  std::vector<double> lifts, building_lifts;
  for (const CityModel::Object& object : city.objects) {
    double base = kFar, lowest_ground = kFar;
    for (uint32_t i = object.first_vertex; i < object.end_vertex; ++i) {
      base = std::min(base, points[i].z);
      lowest_ground = std::min(lowest_ground, ground.at(points[i].x, points[i].y));
    }
    lifts.push_back(lowest_ground - base);
    if (object.on_ground) building_lifts.push_back(lifts.back());
  }
  std::sort(building_lifts.begin(), building_lifts.end());
  for (size_t k = 0; k < city.objects.size(); ++k) {
    const CityModel::Object& object = city.objects[k];
    const double lift =
        object.on_ground || building_lifts.empty() ? lifts[k] : building_lifts[building_lifts.size() / 2];
    for (uint32_t i = object.first_vertex; i < object.end_vertex; ++i) points[i].z += lift;
  }
}

}  // namespace rfsim
