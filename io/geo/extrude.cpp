#include "io/geo/extrude.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/text.hpp"
#include "io/geo/floor_plan.hpp"
#include "io/geo/prism.hpp"

namespace rfsim {
namespace {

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

    return range;
  }

  /// No ray may pass under a wall where the terrain dips.
  [[nodiscard]] double foot_of(const GroundRange& ground) const {
    return ground.lowest - (ground_.detail_m > 0 ? 0.5 : 0);
  }

  TaggedHeights heights_of(const Feature& feature) {
    TaggedHeights heights = tagged_heights(feature, settings_.heights);
    if (!heights.unusable.empty()) unusable_heights_.insert(in_quotes(heights.unusable));
    return heights;
  }

  /// Of a wall or a wood, which has no levels.
  std::optional<double> stated_height(const Feature& feature) {
    const TaggedHeights heights = heights_of(feature);
    return heights.from_levels ? std::nullopt : heights.top;
  }

  void add_building(const Feature& feature) {
    const TaggedHeights tagged = heights_of(feature);
    ++buildings_;
    from_levels_ += tagged.from_levels ? 1 : 0;
    defaulted_ += tagged.top || feature.top_z ? 0 : 1;
    double base = tagged.base;
    const double height =
        tagged.top.value_or(std::max(settings_.default_height_m, base > 0 ? base + settings_.heights.level_m : 0));
    constexpr double kCanopyM = 0.3;
    if (base <= 0 && feature.tag({"building", "building:part"}) == "roof")
      base = height - std::max(kCanopyM, tagged.roof);
    if (base >= height) base = height - kCanopyM;
    Model& model = result_.solid;
    const std::string wall =
        material_of_tag(feature.tag({"building:material", "building:facade:material", "facade_material", "material"}));
    const PrismParts parts{model.part_named(wall, "wall"),
                           model.part_named(material_of_tag(feature.tag({"roof:material", "roof_material"})), "roof"),
                           base > 0 || feature.bottom_z};
    const size_t first = model.mesh.triangles.size();
    for (const Polygon& polygon : feature.polygons) {
      if (polygon.empty()) continue;
      const GroundRange ground = ground_under(polygon[0], true);
      // OSM counts from the lowest ground at the whole building.
      const double zero = !feature.outline.empty() ? ground_under(feature.outline, true).lowest
                                                   : (feature.follows_osm() ? ground.lowest : ground.mean);
      const double top = std::max(feature.top_z.value_or(zero + height), ground.highest + std::min(height, 2.0));
      const double bottom = feature.bottom_z.value_or(base > 0 ? zero + base : foot_of(ground));
      const double eaves = std::max(top - tagged.roof, base > 0 ? bottom : ground.highest);
      if (!add_roofed_prism(model.mesh, feature, polygon, bottom, eaves, top, parts, where_))
        add_prism(model.mesh, polygon, bottom, top, parts, where_);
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

  uint32_t wall_part(const Feature& feature) {
    const std::string material = material_of_tag(feature.tag({"material"}));
    std::vector<Part>& parts = result_.solid.parts;
    const auto [entry, is_new] =
        wall_parts_.try_emplace({material, feature.layer, feature.thickness_m}, static_cast<uint32_t>(parts.size()));
    if (!is_new) return entry->second;
    Part& part = parts.emplace_back(Part{material.empty() ? feature.layer : material, feature.layer});
    part.in_plan = plan_element(feature.layer);
    part.drawn_thickness_m = feature.thickness_m;
    return entry->second;
  }

  void add_wall(const Feature& feature, const Polyline& line) {
    if (line.size() < 2) return;
    const double height = stated_height(feature).value_or(settings_.default_height_m);
    const uint32_t part = wall_part(feature);
    Mesh& mesh = result_.solid.mesh;
    const double bottom = foot_of(ground_under(line, false));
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
              from_levels_ + defaulted_, buildings_, from_levels_, settings_.heights.level_m, defaulted_,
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
  std::map<std::tuple<std::string, std::string, std::optional<double>>, uint32_t> wall_parts_;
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

std::string advice_on_unread(const FeatureSet& set) {
  return fmt::format("entities of the kinds {} are not read; explode them to lines or faces",
                     listed({set.unread_kinds.begin(), set.unread_kinds.end()}, 8));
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
  if (!set.hidden_layers.empty())
    counts.push_back("hidden layers left out: " + listed({set.hidden_layers.begin(), set.hidden_layers.end()}, 8));
  if (!set.unread_kinds.empty()) counts.push_back(advice_on_unread(set));
  if (!counts.empty()) warnings.add("features_left_out", where, listed(counts));
}

}  // namespace

void keep_buildable(FeatureSet& set, const ExtrusionSettings& settings, const Location& where, Warnings& warnings) {
  // A file that tags its buildings may hold anything else too.
  const bool tagged =
      std::any_of(set.features.begin(), set.features.end(), [](const Feature& f) { return f.is_building(); });
  const auto is_built = [&](const Feature& f) {
    if (f.is_wood()) return settings.woods;
    if (settings.all_woods) return !tagged;
    if (f.is_underground() || f.tag({"building"}) == "no") return false;
    return !tagged || f.is_building() || f.is_building_part() || f.tags.contains("height") ||
           f.tags.contains(settings.heights.attribute) || !f.outline.empty();
  };
  size_t passed_over = 0;
  for (Feature& feature : set.features) {
    const bool had_shape = !feature.polygons.empty() || !feature.lines.empty();
    if (!is_built(feature)) feature.polygons.clear();
    if (feature.is_underground()) feature.faces.clear();
    if (!settings.walls) feature.lines.clear();
    if (had_shape && feature.polygons.empty() && feature.lines.empty() && !feature.is_wood() && !settings.all_woods)
      ++passed_over;
  }
  std::erase_if(set.features,
                [](const Feature& f) { return f.polygons.empty() && f.lines.empty() && f.faces.empty(); });
  if (set.features.empty() && !set.unread_kinds.empty()) throw InputError(where, advice_on_unread(set));
  if (set.features.empty() && set.cover.empty())
    throw InputError(where, settings.all_woods ? "the file has no woods" : "the file has no buildings, walls or woods");
  if (!settings.heights.attribute.empty()) check_height_attribute(set, settings.heights.attribute, where);
  warn_of_damage(set, passed_over, where, warnings);
}

Extrusion extrude(const FeatureSet& set, const ExtrusionSettings& settings, const GroundHeight& ground,
                  const Location& where) {
  return Extruder(settings, ground, where).build(set);
}

}  // namespace rfsim
