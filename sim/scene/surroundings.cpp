#include "sim/scene/surroundings.hpp"

namespace rfsim {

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

}  // namespace rfsim
