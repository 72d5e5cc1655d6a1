#include "io/geo/floor_plan.hpp"

#include <algorithm>
#include <utility>

#include "base/text.hpp"
#include "io/geo/gdal.hpp"
#include "io/geo/prism.hpp"

namespace rfsim {
namespace {

/// Whether a word of the name fits. `A-DOOR` has the word `door`, and `Outdoor` has not.
bool has_word(const std::string& name, std::initializer_list<const char*> patterns) {
  std::string spaced = name;
  std::ranges::replace_if(
      spaced, [](char c) { return (c & 0x80) == 0 && std::isalpha(c) == 0; }, ' ');
  std::string_view rest = spaced;
  for (std::string_view word = take_word(rest); !word.empty(); word = take_word(rest)) {
    if (std::ranges::any_of(patterns, [&](const char* pattern) { return matches_pattern(word, pattern); })) return true;
  }
  return false;
}

/// Several sides that each turn a little.
bool is_arc(const Polyline& line) {
  size_t gentle_turns = 0;
  for (size_t i = 2; i < line.size(); ++i) {
    const double cosine = dot(normalized(line[i] - line[i - 1]), normalized(line[i - 1] - line[i - 2]));
    gentle_turns += cosine > 0.9 && cosine < 1 - 1e-6 ? 1 : 0;
  }
  return gentle_turns >= 3;
}

double area_in_plan(const std::vector<Polygon>& polygons) {
  double area = 0;
  for (const Polygon& polygon : polygons) area += polygon.empty() ? 0 : std::abs(twice_plan_area(polygon[0])) / 2;
  return area;
}

}  // namespace

PlanElement plan_element(const std::string& layer) {
  if (has_word(layer, {"door*", "tür*", "tuer*", "porte", "portes", "puerta*", "deur*"})) return PlanElement::door;
  const bool is_window =
      has_word(layer, {"window*", "wind", "win", "glaz*", "glass", "fenster", "fen?tre*", "fen??tre*", "ventana*"});
  return is_window ? PlanElement::window : PlanElement::wall;
}

std::set<std::string> drop_symbols(FeatureSet& set, bool by_name) {
  std::set<std::string> dropped;
  for (Feature& feature : set.features) {
    if (plan_element(feature.layer) == PlanElement::door) std::erase_if(feature.lines, is_arc);
    if (!by_name || !has_word(feature.layer, {"furn*", "anno*", "dim", "dims", "dimension*", "text*", "grid*", "hatch*",
                                              "patt", "iden", "defpoints", "title*", "ttlb", "axis", "axes"}))
      continue;
    dropped.insert(feature.layer);
    feature.lines.clear();
    feature.polygons.clear();
  }
  return dropped;
}

void outline_areas(FeatureSet& set) {
  for (Feature& feature : set.features) {
    for (Polygon& polygon : std::exchange(feature.polygons, {})) {
      for (Polyline& ring : polygon) {
        ring.push_back(Vec3d(ring.front()));
        feature.lines.push_back(std::move(ring));
      }
    }
  }
}

void fill_closed_lines(FeatureSet& set) {
  for (Feature& feature : set.features) {
    for (const Polyline& line : feature.lines) {
      if (line.size() > 3 && line.front() == line.back()) feature.polygons.push_back({{line.begin(), line.end() - 1}});
    }
  }
}

std::vector<Polygon> find_rooms(const FeatureSet& set, bool must_cover, const Location& where, Warnings& warnings) {
  std::vector<Polyline> walls;
  for (const Feature& feature : set.features) walls.insert(walls.end(), feature.lines.begin(), feature.lines.end());
  std::vector<Polygon> hull = gdal(where).enclosed_areas(walls, INFINITY), rooms;
  // Doors first, then the wide openings of a hall.
  for (const double opening_m : {2.5, 6.0}) {
    rooms = gdal(where).enclosed_areas(walls, opening_m);
    if (area_in_plan(rooms) >= 0.5 * area_in_plan(hull)) break;
  }
  if (area_in_plan(rooms) >= 0.25 * area_in_plan(hull)) return rooms;
  if (must_cover) return hull;
  constexpr double kSmallestRoomM2 = 10;
  if (area_in_plan(hull) > kSmallestRoomM2) {
    warnings.add(
        "plan_open", where,
        "the walls enclose little, and the rest lies under open sky; 'ceiling: true' covers all of the plan, and "
        "'ceiling: false' says that none is meant");
  }
  return rooms;
}

void stack_storeys(Model& walls, const std::vector<Polygon>& rooms, Storeys storeys, const Location& where) {
  check_triangle_count(uint64_t{storeys.count} * walls.mesh.triangles.size(), where);
  Mesh storey = walls.mesh;
  for (uint32_t level = 1; level < storeys.count; ++level) {
    for (Vec3d& vertex : storey.vertices) vertex.z += storeys.height_m;
    walls.mesh.append(storey);
  }
  for (uint32_t level = 0; level <= storeys.count && !rooms.empty(); ++level) {
    constexpr double kSlabM = 0.2;
    const uint32_t part = walls.part_named("concrete", level < storeys.count ? "floor" : "ceiling");
    walls.parts[part].thickness_m = kSlabM;
    const double z = storeys.floor_z + level * storeys.height_m;
    for (const Polygon& room : rooms) {
      std::vector<std::vector<uint32_t>> rings;
      for (const Polyline& ring : room) {
        rings.emplace_back();
        for (const Vec3d& corner : ring) rings.back().push_back(add_vertex(walls.mesh, {corner.x, corner.y, z}));
      }
      add_polygon(walls.mesh, rings, part, where);
    }
  }
}

}  // namespace rfsim
