#include "sim/scene/defaults.hpp"

#include <algorithm>
#include <mutex>

#include "sim/kernel/crossing.hpp"
#include "sim/kernel/facade.hpp"
#include "sim/scene/surroundings.hpp"

namespace rfsim {
namespace {

/// Walls that spread further are those of a town.
constexpr double kLargestSiteM = 300;

/// In plan.
double span_of_walls_m(const Mesh& mesh) {
  Box<double> walls;
  for (const auto& corners : mesh.triangles) {
    const Vec3d a = mesh.vertices[corners[0]], b = mesh.vertices[corners[1]], c = mesh.vertices[corners[2]];
    const Vec3d normal = cross(b - a, c - a);
    if (dot(normal, normal) == 0 || !is_upright(normalized(normal))) continue;
    for (const Vec3d corner : {a, b, c}) walls.add(corner);
  }
  return walls.empty() ? 0 : std::max(walls.size().x, walls.size().y);
}

size_t count_covered(const Mesh& mesh, std::vector<Vec3d> points) {
  std::ranges::sort(points, {}, &Vec3d::x);
  std::vector<bool> covered(points.size());
  for (const auto& corners : mesh.triangles) {
    const Vec3d a = mesh.vertices[corners[0]], b = mesh.vertices[corners[1]], c = mesh.vertices[corners[2]];
    const auto [west, east] = std::minmax({a.x, b.x, c.x});
    auto point = std::ranges::lower_bound(points, west, {}, &Vec3d::x);
    if (point == points.end() || point->x > east) continue;
    const Vec3d normal = cross(b - a, c - a);
    if (dot(normal, normal) == 0 || is_upright(normalized(normal))) continue;
    for (; point != points.end() && point->x <= east; ++point) {
      const Crossing above = line_crossing(*point, {0, 0, 1}, a, b, c, 1e-9);
      if (above.found && above.distance > kOneWallM) covered[point - points.begin()] = true;
    }
  }
  return static_cast<size_t>(std::count(covered.begin(), covered.end(), true));
}

struct WallsAndRoofs {
  double span_of_walls_m = 0;
  size_t covered_transmitters = 0;
};

/// It takes passes over all triangles, and a scene is set again and again with one mesh, so the last answer is kept.
WallsAndRoofs walls_and_roofs_of(const Scene& scene) {
  static std::mutex lock;
  static std::weak_ptr<const Mesh> last_mesh;
  static std::vector<Vec3d> last_positions;
  static WallsAndRoofs last;
  std::vector<Vec3d> positions(scene.transmitters.size());
  std::ranges::transform(scene.transmitters, positions.begin(), &Device::position);
  const std::scoped_lock locked(lock);
  const bool is_new_mesh = last_mesh.lock() != scene.mesh;
  if (is_new_mesh || positions != last_positions) {
    last = {is_new_mesh ? span_of_walls_m(*scene.mesh) : last.span_of_walls_m, count_covered(*scene.mesh, positions)};
    last_mesh = scene.mesh;
    last_positions = std::move(positions);
  }
  return last;
}

/// As against a mesh whose uneven ground only gives the heights.
bool has_hills(const Scene& scene) {
  const auto is_terrain = [](const Material& material) { return material.role == MaterialRole::terrain; };
  return scene.terrain && std::ranges::any_of(scene.materials, is_terrain);
}

/// Going on through walls would there only light streets through hollow blocks, and take longer.
bool is_town_seen_from_outside(const Scene& scene) {
  const WallsAndRoofs found = walls_and_roofs_of(scene);
  return found.covered_transmitters == 0 && found.span_of_walls_m > kLargestSiteM;
}

}  // namespace

bool is_facade(const Material& material, const Buildings& buildings) {
  if (!buildings.model) return material.role == MaterialRole::building;
  const bool is_ground = material.role == MaterialRole::ground || material.role == MaterialRole::terrain ||
                         material.itu_name.ends_with("_ground");
  return buildings.model == BuildingModel::facade && !is_ground;
}

bool has_facades(const Scene& scene) {
  return std::ranges::any_of(scene.materials, [&](const Material& each) { return is_facade(each, scene.buildings); });
}

Prediction prediction_of(const Scene& scene) {
  return scene.prediction.value_or(scene.is_map_data || scene.land_cover || has_hills(scene) ? Prediction::expected
                                                                                             : Prediction::traced);
}

bool is_indoor(const Scene& scene) {
  if (scene.indoor) return *scene.indoor;
  if (scene.has_rooms) return true;
  if (has_facades(scene)) return false;
  const auto [span_m, covered] = walls_and_roofs_of(scene);
  if (covered < scene.transmitters.size() || span_m == 0 || span_m > kLargestSiteM) return false;
  const std::vector<Vec3d> targets = sample_of_targets(scene);
  return 2 * count_covered(*scene.mesh, targets) > targets.size();
}

Clutter clutter_of(const Scene& scene) {
  const bool is_usual = prediction_of(scene) == Prediction::expected || (scene.has_rooms && !scene.prediction);
  const Clutter clutter = scene.clutter.value_or(is_usual ? Clutter::automatic : Clutter::none);
  if (clutter != Clutter::automatic) return clutter;
  return (scene.has_rooms && !scene.is_map_data) || is_indoor(scene) ? Clutter::furnished : clutter;
}

bool has_woodland(const Scene& scene) {
  return scene.vegetation.mesh && std::ranges::count(scene.vegetation.loss_db_per_m, std::optional<double>()) > 0;
}

Scene with_defaults(Scene scene) {
  if (!scene.mesh) throw InputError("the scene has no mesh; free space is an empty one");
  if (!scene.earth && has_hills(scene)) scene.earth.emplace();
  scene.indoor = is_indoor(scene);
  scene.clutter = clutter_of(scene);
  scene.prediction = prediction_of(scene);
  SolverSettings& solver = scene.solver;
  if (!solver.through_walls) solver.through_walls = !solver.max_depth && !is_town_seen_from_outside(scene);
  if (!solver.more_reflections) solver.more_reflections = !solver.max_depth;
  solver.max_depth = solver.depth();
  return scene;
}

}  // namespace rfsim
