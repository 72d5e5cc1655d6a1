// CityJSON 1.0 to 2.0.

#include "io/geo/city_model.hpp"

#include "base/number.hpp"
#include "base/text.hpp"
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
    city_.account_for(highest_lod_, where_);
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
    if (document.contains("geometry-templates")) templates_ = document["geometry-templates"];
    vertices_ = &document.at("vertices");
    const CityJson& objects = document.at("CityObjects");
    std::map<std::string, std::vector<std::string>> families;
    for (const auto& entry : objects.get_ref<const CityJson::object_t&>()) {
      object_id_ = entry.first;
      const auto type = entry.second.at("type").get<std::string>();
      if (is_outer_structure(type)) {
        families[eldest_of(entry.first, objects)].push_back(entry.first);
      } else {
        ++city_.left_out[type];
      }
    }
    for (const auto& family : families) add_family(family.first, family.second, objects);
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

  static bool is_instance(const CityJson& geometry) { return member_or_null(geometry, "type") == "GeometryInstance"; }

  [[nodiscard]] const CityJson& template_of(const CityJson& instance) const {
    return templates_.at("templates").at(instance.at("template").get<size_t>());
  }

  [[nodiscard]] const CityJson* best_geometry(const CityJson& object) const {
    const CityJson* best = nullptr;
    double best_lod = 0.99;  // LoD 0 is a flat footprint.
    for (const CityJson& geometry : member_or_null(object, "geometry")) {
      const CityJson& given = member_or_null(is_instance(geometry) ? template_of(geometry) : geometry, "lod");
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

  void add_family(const std::string& name, const std::vector<std::string>& ids, const CityJson& objects) {
    own_vertex_.clear();
    for (const std::string& id : ids) {
      object_id_ = id;
      if (const CityJson* geometry = best_geometry(objects[id])) {
        instance_ = is_instance(*geometry) ? geometry : nullptr;
        add_geometry(instance_ != nullptr ? template_of(*geometry) : *geometry);
      }
    }
    city_.end_object(name, !objects[ids[0]]["type"].get<std::string>().starts_with("Bridge"));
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
    city_.add_surface(std::move(rings), meaning.is_number_unsigned()
                                            ? meanings.at(meaning.get<size_t>()).at("type").get<std::string>()
                                            : "");
  }

  [[nodiscard]] const CityJson& listed_vertex(const CityJson& vertices, const CityJson& index) const {
    if (!index.is_number_unsigned() || index.get<size_t>() >= vertices.size())
      fail(fmt::format("a surface uses a vertex that is not among the file's {}", vertices.size()));
    return vertices.at(index.get<size_t>());
  }

  [[nodiscard]] Vec3d point_at(const CityJson& index) const {
    const Vec3d stored = json_point(listed_vertex(*vertices_, index));
    return Vec3d{stored.x * scale_.x, stored.y * scale_.y, stored.z * scale_.z} + translation_;
  }

  uint32_t vertex(const CityJson& index) {
    if (instance_ != nullptr) {
      const Vec3d own = json_point(listed_vertex(templates_.at("vertices-templates"), index));
      const Vec3d placed =
          affine_of_rows(instance_->at("transformationMatrix").get<std::array<double, 16>>()).point(own);
      return city_.add_vertex(placed + point_at(instance_->at("boundaries").at(0)), where_);
    }
    const Vec3d point = point_at(index);
    const auto [own, is_new] = own_vertex_.try_emplace(index.get<size_t>());
    if (is_new) own->second = city_.add_vertex(point, where_);
    return own->second;
  }

  Location where_;
  double highest_lod_;
  CityModel city_;
  Vec3d scale_{1, 1, 1}, translation_{};
  const CityJson *vertices_ = nullptr, *instance_ = nullptr;
  CityJson templates_;
  std::string object_id_;
  std::map<size_t, uint32_t> own_vertex_;  ///< Of the current building, which moves apart from its neighbours.
};

}  // namespace

bool is_cityjson(std::string_view text) {
  return text.find("\"CityObjects\"") != std::string_view::npos || text.find("\"CityJSON\"") != std::string_view::npos;
}

CityModel parse_cityjson(const std::string& text, const std::string& name, double highest_lod) {
  return CityJsonReader(name, highest_lod).read(text);
}

}  // namespace rfsim
