#include "io/geo/extrude.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/number.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "geometry/import/polygon.hpp"
#include "geometry/import/subdivide.hpp"

namespace rfsim {
namespace {

constexpr double kTallestBuildingM = 1000;

/// The ITU material nearest to a value of OSM's `building:material` or `roof:material`; any other value stays.
std::string material_of_tag(const std::string& tag) {
  constexpr std::pair<const char*, const char*> kAlike[] = {
      {"*concrete*", "concrete"}, {"cement*", "concrete"}, {"plaster", "concrete"}, {"*brick*", "brick"},
      {"*tiles", "brick"},        {"masonry", "brick"},    {"*stone", "marble"},    {"granite", "marble"},
      {"slate", "marble"},        {"timber*", "wood"},     {"metal*", "metal"},     {"steel", "metal"},
      {"copper", "metal"},        {"tin", "metal"},        {"zinc", "metal"},       {"alumin*", "metal"},
      {"mirror", "glass"}};
  std::string first = tag.substr(0, tag.find(';'));
  for (const auto& [pattern, material] : kAlike) {
    if (matches_pattern(first, pattern)) return material;
  }
  return first;
}

double twice_plan_area(const Polyline& ring) {
  double sum = 0;
  for (size_t i = 2; i < ring.size(); ++i) sum += cross(ring[i - 1] - ring[0], ring[i] - ring[0]).z;
  return sum;
}

struct PrismParts {
  uint32_t wall, roof;
  bool floor;
};

void add_upright_quad(Mesh& mesh, uint32_t from, uint32_t to, uint32_t part) {
  mesh.triangles.push_back({from, to, to + 1});
  mesh.triangles.push_back({from, to + 1, from + 1});
  mesh.materials.insert(mesh.materials.end(), 2, part);
}

/// Each corner becomes two vertices, the lower one first. All faces are wound outwards.
void add_prism(Mesh& mesh, Polygon polygon, double bottom, double top, PrismParts parts, const Location& where) {
  std::vector<std::vector<uint32_t>> roof, floor;
  for (Polyline& ring : polygon) {
    if ((twice_plan_area(ring) > 0) != roof.empty()) std::reverse(ring.begin(), ring.end());
    const auto first = static_cast<uint32_t>(mesh.vertices.size()), count = static_cast<uint32_t>(ring.size());
    roof.emplace_back();
    floor.emplace_back();
    for (uint32_t i = 0; i < count; ++i) {
      mesh.vertices.insert(mesh.vertices.end(), {{ring[i].x, ring[i].y, bottom}, {ring[i].x, ring[i].y, top}});
      add_upright_quad(mesh, first + 2 * i, first + 2 * ((i + 1) % count), parts.wall);
      roof.back().push_back(first + 2 * i + 1);
      floor.back().push_back(first + 2 * (count - 1 - i));
    }
  }
  add_polygon(mesh, roof, parts.roof, where);
  if (parts.floor) add_polygon(mesh, floor, parts.wall, where);
  check_triangle_count(mesh.triangles.size(), where);
}

class Extruder {
 public:
  Extruder(const ExtrusionSettings& settings, const GroundHeight& ground, const Location& where)
      : settings_(settings), ground_(ground), where_(where) {}

  Extrusion build(const FeatureSet& set) {
    for (const Feature& feature : set.features) {
      if (settings_.all_woods || feature.is_wood()) {
        add_wood(feature);
      } else if (!feature.polygons.empty()) {
        add_building(feature);
      }
      for (const Polyline& line : feature.lines) add_wall(feature, line);
    }
    if (ground_.detail_m > 0) subdivide_in_plan(result_.woods, std::max(ground_.detail_m, 20.0), where_);
    for (Vec3d& vertex : result_.woods.vertices) vertex.z += ground_.at(vertex.x, vertex.y);
    warn_of_guesses();
    return std::move(result_);
  }

 private:
  struct GroundRange {
    double lowest = kFar, highest = -kFar, mean = 0;
  };

  /// Along a line or round an outline.
  [[nodiscard]] GroundRange ground_under(const Polyline& line, bool closed) const {
    GroundRange range;
    double total = 0;
    for (size_t i = closed ? 0 : 1; i < line.size(); ++i) {
      const Vec3d from = line[(i + line.size() - 1) % line.size()], side = line[i] - from;
      const int steps =
          ground_.detail_m > 0 ? static_cast<int>(std::min(2 * length(side) / ground_.detail_m, 1000.0)) + 1 : 1;
      for (int step = 0; step <= steps; ++step) {
        const Vec3d point = from + side * (1.0 * step / steps);
        const double z = ground_.at(point.x, point.y);
        range = {std::min(range.lowest, z), std::max(range.highest, z), range.mean + z * length(side) / (steps + 1)};
      }
      total += length(side);
    }
    range.mean = range.lowest == range.highest ? range.lowest : range.mean / total;
    if (ground_.detail_m > 0) range.lowest -= 0.5;  // No ray may pass under a wall where the terrain dips.
    return range;
  }

  std::optional<double> stated_height(const Feature& feature) {
    const std::string text = settings_.height_attribute.empty() ? feature.tag({"height", "building:height"})
                                                                : feature.tag({settings_.height_attribute.c_str()});
    const auto height = parse_height(text, settings_.metres_per_height_unit);
    if (height && *height > 0 && *height <= kTallestBuildingM) return height;
    if (!text.empty()) unusable_heights_.insert(in_quotes(text));
    return std::nullopt;
  }

  [[nodiscard]] double levels_m(const std::string& text) const {
    const double height =
        parse_typed_number(text, DecimalMark::comma).value_or(TypedNumber{}).value * settings_.level_height_m;
    return height > 0 && height <= kTallestBuildingM ? height : 0;
  }

  double building_height(const Feature& feature, double base) {
    ++buildings_;
    if (const auto height = stated_height(feature)) return *height;
    if (const double height = levels_m(feature.tag({"building:levels", "building_levels", "levels", "num_floors"}));
        height > 0) {
      ++from_levels_;
      return height + levels_m(feature.tag({"roof:levels"}));
    }
    ++defaulted_;
    return std::max(settings_.default_height_m, base + settings_.level_height_m * (base > 0 ? 1 : 0));
  }

  void add_building(const Feature& feature) {
    double base = parse_height(feature.tag(kMinHeightTags), settings_.metres_per_height_unit)
                      .value_or(levels_m(feature.tag(kMinLevelTags)));
    const double height = building_height(feature, base);
    constexpr double kCanopyM = 0.3;
    if (base <= 0 && feature.tag({"building", "building:part"}) == "roof") base = height - kCanopyM;
    if (base >= height) base = height - kCanopyM;
    Model& model = result_.solid;
    const std::string wall =
        material_of_tag(feature.tag({"building:material", "building:facade:material", "facade_material", "material"}));
    const PrismParts parts{model.part_named(wall, "wall"),
                           model.part_named(material_of_tag(feature.tag({"roof:material", "roof_material"})), "roof"),
                           base > 0};
    const size_t first = model.mesh.triangles.size();
    for (const Polygon& polygon : feature.polygons) {
      if (polygon.empty()) continue;
      const GroundRange ground = ground_under(polygon[0], true);
      const double top = std::max(ground.mean + height, ground.highest + std::min(height, 2.0));
      add_prism(model.mesh, polygon, base > 0 ? ground.mean + base : ground.lowest, top, parts, where_);
    }
    const std::string name = feature.tag({"name", "id", "osm_id", "osm_way_id"});
    model.mesh.name_object(first, name.empty() ? fmt::format("building {}", buildings_) : name);
  }

  void add_wood(const Feature& feature) {
    const double height = stated_height(feature).value_or(settings_.tree_height_m);
    constexpr double kRootsM = 2;  // Keeps its floor clear of the ground.
    for (const Polygon& polygon : feature.polygons)
      add_prism(result_.woods, polygon, -kRootsM, height, {0, 0, true}, where_);
  }

  void add_wall(const Feature& feature, const Polyline& line) {
    if (line.size() < 2) return;
    const double height = stated_height(feature).value_or(settings_.default_height_m);
    const std::string material = material_of_tag(feature.tag({"material"}));
    const uint32_t part = result_.solid.part_named(material.empty() ? feature.layer : material, feature.layer);
    Mesh& mesh = result_.solid.mesh;
    const double bottom = ground_under(line, false).lowest;
    for (const Vec3d& corner : line) {
      const auto foot = static_cast<uint32_t>(mesh.vertices.size());
      mesh.vertices.insert(mesh.vertices.end(), {{corner.x, corner.y, bottom},
                                                 {corner.x, corner.y, ground_.at(corner.x, corner.y) + height}});
      if (&corner != line.data()) add_upright_quad(mesh, foot - 2, foot, part);
    }
  }

  void warn_of_guesses() {
    Warnings& warnings = result_.solid.warnings;
    if (from_levels_ + defaulted_ > 0) {
      warnings.add(
          "heights_guessed", where_,
          fmt::format(
              "{} of {} buildings have no height, so it is guessed: {} from their levels at {:g} m each, and {} as "
              "'default_height', {:g} m",
              from_levels_ + defaulted_, buildings_, from_levels_, settings_.level_height_m, defaulted_,
              settings_.default_height_m));
    }
    if (unusable_heights_.empty()) return;
    warnings.add("heights_unusable", where_,
                 fmt::format("these heights are not lengths above 0 and up to {:g} m, and are not used: {}",
                             kTallestBuildingM, listed({unusable_heights_.begin(), unusable_heights_.end()}, 5)));
  }

  const ExtrusionSettings& settings_;
  const GroundHeight& ground_;
  const Location& where_;
  Extrusion result_;
  size_t buildings_ = 0, from_levels_ = 0, defaulted_ = 0;
  std::set<std::string> unusable_heights_;
};

void check_height_attribute(const FeatureSet& set, const std::string& attribute, const Location& where) {
  std::set<std::string> names;
  for (const Feature& feature : set.features) {
    if (feature.tags.contains(attribute)) return;
    for (const auto& tag : feature.tags) names.insert(tag.first);
  }
  const std::vector<std::string> known(names.begin(), names.end());
  throw InputError(where, fmt::format("height_attribute: no feature has {}; the attributes are {}{}",
                                      in_quotes(attribute), listed(known), suggestion(attribute, known)));
}

void warn_of_damage(const FeatureSet& set, size_t passed_over, const Location& where, Warnings& warnings) {
  std::vector<std::string> counts;
  const auto count = [&](size_t number, const char* what) {
    if (number > 0) counts.push_back(fmt::format("{} {}", number, what));
  };
  count(set.repaired, "invalid polygons repaired");
  count(set.clipped, "clipped polygons closed where their nodes end");
  count(set.skipped, "broken polygons skipped");
  count(set.lost, "incomplete ways and relations of any kind skipped");
  count(passed_over, "features passed over that are not buildings above ground");
  if (!counts.empty()) warnings.add("features_left_out", where, listed(counts));
}

}  // namespace

std::optional<double> parse_height(const std::string& text, double metres_per_bare_unit) {
  const std::string first = replace_all(text.substr(0, text.find(';')), "\u2032", "'");
  if (const size_t mark = first.find('\''); mark != std::string::npos) {
    const std::string inches = replace_all(replace_all(first.substr(mark + 1), "\"", ""), "\u2033", "");
    const auto feet = parse_real(trimmed(first.substr(0, mark))),
               more = trimmed(inches).empty() ? 0 : parse_real(trimmed(inches));
    return feet && more ? convert(*feet + *more / 12, "ft", Unit::metres) : std::nullopt;
  }
  const std::string with_point = replace_all(first, ",", ".");  // No building has thousands.
  const auto number = parse_typed_number(with_point);
  if (!number) return std::nullopt;
  return number->unit.empty() ? number->value * metres_per_bare_unit
                              : convert(number->value, number->unit, Unit::metres);
}

void keep_buildable(FeatureSet& set, const ExtrusionSettings& settings, const Location& where, Warnings& warnings) {
  // A file that tags its buildings may hold anything else too.
  const bool tagged =
      std::any_of(set.features.begin(), set.features.end(), [](const Feature& f) { return f.is_building(); });
  const auto is_built = [&](const Feature& f) {
    if (f.is_wood()) return settings.woods;
    if (settings.all_woods) return !tagged;
    if (f.tag({"location"}) == "underground" || f.tag({"building"}) == "no") return false;
    return !tagged || f.is_building() || f.is_building_part() || f.tags.contains("height") ||
           f.tags.contains(settings.height_attribute);
  };
  size_t passed_over = 0;
  for (Feature& feature : set.features) {
    const bool had_shape = !feature.polygons.empty() || !feature.lines.empty();
    if (!is_built(feature)) feature.polygons.clear();
    if (!settings.walls) feature.lines.clear();
    if (had_shape && feature.polygons.empty() && feature.lines.empty() && !feature.is_wood() && !settings.all_woods)
      ++passed_over;
  }
  std::erase_if(set.features, [](const Feature& f) { return f.polygons.empty() && f.lines.empty(); });
  if (set.features.empty())
    throw InputError(where, settings.all_woods ? "the file has no woods" : "the file has no buildings, walls or woods");
  if (!settings.height_attribute.empty()) check_height_attribute(set, settings.height_attribute, where);
  warn_of_damage(set, passed_over, where, warnings);
}

Extrusion extrude(const FeatureSet& set, const ExtrusionSettings& settings, const GroundHeight& ground,
                  const Location& where) {
  return Extruder(settings, ground, where).build(set);
}

}  // namespace rfsim
