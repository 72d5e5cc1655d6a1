#pragma once
// Scenes as users write them, so that their defaults are tested too.

#include "rfsim/paths.hpp"
#include "rfsim/scene_file.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim::test {

class WrittenScenes : public OnEveryBackend {
 protected:
  /// With few rays, unless the overrides say otherwise.
  [[nodiscard]] Scene scene_of(const std::string& text, std::vector<std::string> overrides = {}) const {
    overrides.insert(overrides.begin(), {"solver.rays=2e4", "solver.receiver_rays=512"});
    return load_scene(folder.write("scene.yaml", text), overrides);
  }
  [[nodiscard]] std::vector<Link> links_of(const Scene& scene) const { return solve(scene).paths->links; }

  TemporaryFolder folder;
};

inline double traced_db(const Link& link) {
  return to_db(link_statistics(link).gain);
}

inline double expected_db(const Link& link) {
  return to_db(link.expected_gain);
}

/// Posts `step_m` apart along x from 0, and three rows round y = 0.
inline Terrain strip_of(const std::vector<double>& heights, double step_m) {
  Terrain strip{0, -step_m, step_m, step_m, static_cast<uint32_t>(heights.size()), 3, {}};
  for (int row = 0; row < 3; ++row) strip.heights.insert(strip.heights.end(), heights.begin(), heights.end());
  return strip;
}

/// The scene on a terrain, as a file with one would have it. This needs no GDAL.
inline Scene on_terrain(Scene scene, const Terrain& terrain) {
  const uint32_t ground = add_material(scene, "medium_dry_ground", INFINITY);
  scene.materials[ground].role = MaterialRole::terrain;
  scene.terrain = std::make_shared<Terrain>(terrain);
  scene.mesh = std::make_shared<Mesh>(terrain.to_mesh(ground));
  scene.source = nullptr;
  return scene;
}

}  // namespace rfsim::test
