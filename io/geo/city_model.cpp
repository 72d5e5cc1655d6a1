#include "io/geo/city_model.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "base/limits.hpp"
#include "base/text.hpp"

namespace rfsim {
namespace {

std::string surface_name(const std::string& semantic_type) {
  if (semantic_type == "RoofSurface") return "roof";
  if (semantic_type == "GroundSurface") return "floor";
  return semantic_type.starts_with("Window") ? "window" : (semantic_type.starts_with("Door") ? "door" : "wall");
}

class Groups {
 public:
  explicit Groups(size_t count) : parents_(count) { std::iota(parents_.begin(), parents_.end(), 0); }

  size_t of(size_t member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }
  void join(size_t a, size_t b) { parents_[of(a)] = of(b); }

 private:
  std::vector<size_t> parents_;
};

/// Joins each group that starts well above another, and over it, to that.
void join_stacked(const std::vector<Box<double>>& boxes, Groups& groups) {
  constexpr double kStoreyM = 2;
  std::map<size_t, Box<double>> by_group;
  for (size_t i = 0; i < boxes.size(); ++i) {
    if (boxes[i].empty()) continue;
    by_group[groups.of(i)].add(boxes[i].min);
    by_group[groups.of(i)].add(boxes[i].max);
  }
  std::vector<std::pair<size_t, Box<double>>> sorted(by_group.begin(), by_group.end());
  const auto west = [](const auto& group) { return group.second.min.x; };
  std::ranges::stable_sort(sorted, {}, west);
  double widest = 0;
  for (const auto& group : sorted) widest = std::max(widest, group.second.size().x);
  for (const auto& [upper, box] : sorted) {
    const Vec3d middle = box.center();
    for (auto next = std::ranges::lower_bound(sorted, middle.x - widest, {}, west);
         next != sorted.end() && west(*next) <= middle.x; ++next) {
      const Box<double>& below = next->second;
      if (middle.x > below.max.x || middle.y < below.min.y || middle.y > below.max.y ||
          box.min.z < below.min.z + kStoreyM)
        continue;
      groups.join(upper, next->first);
      break;
    }
  }
}

}  // namespace

uint32_t CityModel::add_vertex(Vec3d point, const Location& where) {
  if (!is_usable_point(point))
    throw InputError(where, fmt::format("a vertex lies beyond the limit of {:g} m", limits::kCoordinateM));
  check_triangle_count(model.mesh.vertices.size() / 3, where);
  return rfsim::add_vertex(model.mesh, point);
}

void CityModel::add_surface(Rings rings, const std::string& type) {
  if (type == "ClosureSurface" || rings.empty() || rings[0].size() < 3) return;
  const std::vector<Vec3d>& points = model.mesh.vertices;
  const bool lies_flat =
      std::ranges::all_of(rings[0], [&](uint32_t i) { return points[i].z == points[rings[0][0]].z; });
  const std::string name = type.empty() && lies_flat ? "roof" : surface_name(type);
  faces.push_back({std::move(rings), model.part_named(name == "window" ? "glass" : "", name)});
}

void CityModel::end_object(std::string name, bool on_ground) {
  const Object last = objects.empty() ? Object{} : objects.back();
  if (faces.size() == last.end_face) {
    model.mesh.vertices.resize(last.end_vertex);
    ++left_out["without surfaces"];
    return;
  }
  objects.push_back(
      {last.end_vertex, static_cast<uint32_t>(model.mesh.vertices.size()), faces.size(), on_ground, std::move(name)});
}

void CityModel::account_for(double highest_lod, const Location& where) {
  std::vector<std::string> counts;
  counts.reserve(left_out.size());
  for (const auto& [type, count] : left_out) counts.push_back(fmt::format("{} {}", count, in_quotes(type)));
  if (faces.empty()) {
    throw InputError(where, fmt::format("the file has no buildings with surfaces at LoD 1 to {:g}; it has {}",
                                        highest_lod, counts.empty() ? "nothing else" : listed(counts)));
  }
  if (!counts.empty())
    model.warnings.add("features_left_out", where, "only buildings and bridges are used; left out: " + listed(counts));
}

void triangulate(CityModel& city, const Location& where) {
  Mesh& mesh = city.model.mesh;
  size_t face = 0;
  for (const CityModel::Object& object : city.objects) {
    const size_t first = mesh.triangles.size();
    for (; face < object.end_face; ++face) add_polygon(mesh, city.faces[face].rings, city.faces[face].part, where);
    check_triangle_count(mesh.triangles.size(), where);
    mesh.name_object(first, object.name);
  }
  city.faces = {};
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

CityModel city_of_faces(const FeatureSet& set, bool by_layer, const Location& where) {
  Groups groups(set.features.size());
  std::vector<Box<double>> boxes(set.features.size());
  std::map<std::array<int64_t, 3>, size_t> owners;
  for (size_t i = 0; i < set.features.size(); ++i) {
    for (const Polygon& face : set.features[i].faces) {
      for (const Vec3d& corner : face[0]) {
        boxes[i].add(corner);
        const std::array in_cm{int64_t{std::llround(corner.x * 100)}, int64_t{std::llround(corner.y * 100)},
                               int64_t{std::llround(corner.z * 100)}};
        groups.join(i, owners.try_emplace(in_cm, i).first->second);
      }
    }
  }
  join_stacked(boxes, groups);
  std::map<size_t, std::vector<const Feature*>> members;
  for (size_t i = 0; i < set.features.size(); ++i) members[groups.of(i)].push_back(&set.features[i]);

  CityModel city;
  const auto add_face = [&](const Feature& feature, const Polygon& face) {
    CityModel::Rings rings;
    for (const Polyline& ring : face) {
      rings.emplace_back();
      for (const Vec3d& corner : ring) rings.back().push_back(city.add_vertex(corner, where));
    }
    if (!by_layer) return city.add_surface(std::move(rings), "");
    city.faces.push_back({std::move(rings), city.model.part_named(feature.layer, feature.layer)});
  };
  for (const auto& group : members) {
    for (const Feature* feature : group.second) {
      for (const Polygon& face : feature->faces) add_face(*feature, face);
    }
    const std::string name = group.second.front()->tag({"name", "id"});
    city.end_object(name.empty() ? fmt::format("building {}", city.objects.size() + 1) : name, true);
  }
  return city;
}

}  // namespace rfsim
