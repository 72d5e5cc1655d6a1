#include "io/scene/automatic_depth.hpp"

#include <algorithm>

#include "sim/kernel/crossing.hpp"
#include "sim/kernel/facade.hpp"

namespace rfsim {

bool is_town_seen_from_outside(const Scene& scene) {
  constexpr double kLargestSiteM = 300;
  std::vector<Vec3d> sources;
  sources.reserve(scene.transmitters.size());
  for (const Transmitter& transmitter : scene.transmitters) sources.push_back(transmitter.position);
  std::ranges::sort(sources, {}, &Vec3d::x);

  const Mesh& mesh = *scene.mesh;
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
    for (auto source = std::ranges::lower_bound(sources, west, {}, &Vec3d::x);
         source != sources.end() && source->x <= east; ++source) {
      const Crossing above = line_crossing(*source, {0, 0, 1}, a, b, c, 1e-9);
      if (above.found && above.distance > kOneWallM) return false;
    }
  }
  return !walls.empty() && std::max(walls.size().x, walls.size().y) > kLargestSiteM;
}

}  // namespace rfsim
