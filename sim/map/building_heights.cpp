#include "sim/map/building_heights.hpp"

#include "geometry/kernel/traversal.hpp"
#include "geometry/parallel.hpp"
#include "sim/physics/town.hpp"

namespace rfsim {

std::vector<float> building_heights(const Scene& scene, World& world) {
  const MapGrid& grid = scene.map.value();
  std::vector<float> heights(grid.cells());
  const PreparedGeometry& geometry = world.geometry();
  if (geometry.triangles.empty()) return heights;
  const double flat_z = flat_ground_level(world.fixed_geometry()).value_or(geometry.bounds.min.z);
  const double sky_z = geometry.bounds.max.z + 1;
  const BvhTracer tracer{world.host_bvh().view()};
  const auto measure = [&](size_t cell) {
    const double x = grid.center_x(cell % grid.columns), y = grid.center_y(cell / grid.columns);
    const Vec3d ground =
        world.to_local({x, y, scene.terrain ? scene.terrain->height_at(x, y) : geometry.origin.z + flat_z});
    const Hit top = tracer.closest({Vec3d{ground.x, ground.y, sky_z}.as<float>(), {0, 0, -1}, kFar});
    const double height = top.found() ? sky_z - top.distance - ground.z : 0;
    heights[cell] = height > kOneWallM ? static_cast<float>(height) : 0;
  };
  world.backend().with_threads([&] { parallel_each(heights.size(), measure); });
  return heights;
}

}  // namespace rfsim
