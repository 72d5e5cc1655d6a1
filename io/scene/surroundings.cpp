#include "io/scene/surroundings.hpp"

#include <algorithm>

#include "sim/kernel/crossing.hpp"
#include "sim/kernel/facade.hpp"
#include "sim/physics/buildings.hpp"

namespace rfsim {
namespace {

constexpr double kLargestSiteM = 300;

struct Shelters {
  size_t covered = 0;  ///< How many of the points lie under something.
  double span_m = 0;   ///< Of the walls, in plan.
};

Shelters find_shelters(const Mesh& mesh, std::vector<Vec3d> points) {
  std::ranges::sort(points, {}, &Vec3d::x);
  std::vector<bool> covered(points.size());
  Box<double> walls;
  for (const auto& corners : mesh.triangles) {
    const Vec3d a = mesh.vertices[corners[0]], b = mesh.vertices[corners[1]], c = mesh.vertices[corners[2]];
    const Vec3d normal = cross(b - a, c - a);
    if (dot(normal, normal) == 0) continue;
    if (is_upright(normalized(normal))) {
      for (const Vec3d corner : {a, b, c}) walls.add(corner);
      continue;
    }
    const auto [west, east] = std::minmax({a.x, b.x, c.x});
    for (auto point = std::ranges::lower_bound(points, west, {}, &Vec3d::x); point != points.end() && point->x <= east;
         ++point) {
      const Crossing above = line_crossing(*point, {0, 0, 1}, a, b, c, 1e-9);
      if (above.found && above.distance > kOneWallM) covered[point - points.begin()] = true;
    }
  }
  return {static_cast<size_t>(std::count(covered.begin(), covered.end(), true)),
          walls.empty() ? 0 : std::max(walls.size().x, walls.size().y)};
}

std::vector<Vec3d> transmitter_positions(const Scene& scene) {
  std::vector<Vec3d> positions;
  positions.reserve(scene.transmitters.size());
  for (const Transmitter& transmitter : scene.transmitters) positions.push_back(transmitter.position);
  return positions;
}

}  // namespace

std::vector<Vec3d> sample_of_targets(const Scene& scene) {
  constexpr size_t kAcross = 8;
  std::vector<Vec3d> places;
  const auto add_some = [&](const auto& all) {
    for (size_t i = 0; i < all.size(); i += all.size() / (kAcross * kAcross) + 1) places.push_back(all[i].position);
  };
  add_some(scene.receivers);
  if (scene.measurements) add_some(scene.measurements->points);
  if (!scene.map) return places;
  const MapGrid& map = *scene.map;
  for (size_t i = 0; i < kAcross * kAcross; ++i) {
    const double x = map.center_x((2 * (i % kAcross) + 1) * map.columns / (2 * kAcross));
    const double y = map.center_y((2 * (i / kAcross) + 1) * map.rows / (2 * kAcross));
    places.push_back({x, y, map.height_m + (scene.terrain ? scene.terrain->height_at(x, y) : 0)});
  }
  return places;
}

Box<double> area_in_use(const Scene& scene) {
  Box<double> area;
  const auto add_all = [&](const auto& all) {
    for (const auto& each : all) area.add(each.position);
  };
  add_all(scene.transmitters);
  add_all(scene.receivers);
  const auto add_ways = [&](const auto& devices) {
    for (const Device& device : devices) {
      for (const Vec3d point : device.route.points) area.add(point);
      if (scene.time && device.route.points.empty())
        area.add(device.position + device.velocity * (scene.time->step_s * (scene.time->count - 1)));
    }
  };
  add_ways(scene.transmitters);
  add_ways(scene.receivers);
  if (scene.measurements) add_all(scene.measurements->points);
  if (const auto& drop = scene.random_receivers; drop && drop->radius_m) {
    for (const double side : {-*drop->radius_m, *drop->radius_m})
      area.add(drop->center.value_or(scene.transmitters.front().position) + Vec3d{side, side, 0});
  }
  if (const auto& map = scene.map) {
    // The last cells of a map that has the ground's size may lie mostly beyond it.
    area.add({map->center_x(0), map->center_y(0), 0});
    area.add({map->center_x(map->columns - 1) - map->cell_m / 2, map->center_y(map->rows - 1) - map->cell_m / 2, 0});
  }
  return area;
}

bool is_town_seen_from_outside(const Scene& scene) {
  const Shelters sources = find_shelters(*scene.mesh, transmitter_positions(scene));
  return sources.covered == 0 && sources.span_m > kLargestSiteM;
}

bool is_indoor_job(const Scene& scene) {
  if (has_facades(scene)) return false;
  const Shelters sources = find_shelters(*scene.mesh, transmitter_positions(scene));
  if (sources.covered < scene.transmitters.size() || sources.span_m == 0 || sources.span_m > kLargestSiteM)
    return false;
  const std::vector<Vec3d> targets = sample_of_targets(scene);
  return 2 * find_shelters(*scene.mesh, targets).covered > targets.size();
}

}  // namespace rfsim
