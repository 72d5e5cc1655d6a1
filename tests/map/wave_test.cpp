// The CPU's waves, at each vector width, against the one-ray code that the GPU shares.

#include "sim/cpu/wave/wave.hpp"
#include "geometry/import/city.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "tests/map/expectations.hpp"

namespace rfsim::test {
namespace {

Results solve_with_lanes(Scene scene, unsigned lanes, unsigned threads = 0) {
  // Waves serve the even estimator, with a fixed depth.
  if (scene.solver.sampling == Sampling::learned) scene.solver.sampling = Sampling::aimed;
  scene.solver.through_walls = scene.solver.more_reflections = false;
  const auto backend = std::make_shared<CpuBackend>(threads);
  backend->limit_lanes(lanes);
  Results results = Simulator(scene, backend).solve();
  EXPECT_EQ(backend->launches_in_waves() > 0, lanes > 1);
  return results;
}

class Waves : public testing::TestWithParam<unsigned> {
 protected:
  void SetUp() override {
    if (widest_wave_tracer(GetParam()) == nullptr) GTEST_SKIP() << "the processor has no AVX2";
  }

  static Results in_waves(const Scene& scene, unsigned threads = 0) {
    return solve_with_lanes(scene, GetParam(), threads);
  }

  /// Both get the same rays, so all but a few cells agree far better than their errors.
  static void expect_as_one_by_one(const Scene& scene) {
    const Results waves = in_waves(scene), single = solve_with_lanes(scene, 1);
    EXPECT_NEAR(static_cast<double>(waves.ray_segments) / single.ray_segments, 1, 1e-3);
    double lit = 0, alike = 0;
    for (size_t cell = 0; cell < single.map->path_gain.size(); ++cell) {
      const float ours = waves.map->path_gain[cell], theirs = single.map->path_gain[cell];
      if (ours == 0 && theirs == 0) continue;
      ++lit;
      alike += std::abs(ours - theirs) <= 2e-3F * theirs ? 1 : 0;
    }
    EXPECT_GT(lit, 100);
    EXPECT_GT(alike / lit, 0.99);
  }
};
INSTANTIATE_TEST_SUITE_P(, Waves, testing::Values(8U, 16U), testing::PrintToStringParamName());

Scene small_town() {
  Scene scene = empty_scene({2, 3, 25});
  Mesh mesh = generate_city({.blocks_x = 2, .blocks_y = 2, .triangles = 1500}).mesh;
  for (const char* name : {"concrete", "glass", "brick", "wood"}) add_material(scene, name);
  for (uint32_t& material : mesh.materials) material %= scene.materials.size();
  scene.mesh = std::make_shared<Mesh>(std::move(mesh));
  scene.map = centered_map(200, 200, 4);
  scene.solver.transmission = true;
  scene.solver.rays = 40'003;
  return scene;
}

TEST_P(Waves, MatchSingleRaysWithEachSetting) {
  const std::vector<std::function<void(Scene&)>> changes = {
      [](Scene&) {},
      [](Scene& scene) { scene.solver.transmission = false; },
      [](Scene& scene) { scene.solver.reflection = false; },
      [](Scene& scene) { scene.solver.max_depth = 1; },
      [](Scene& scene) { scene.solver.max_depth = 7; },
      [](Scene& scene) { scene.solver.sampling = Sampling::uniform; },
      [](Scene& scene) { scene.transmitters[0].position.z = scene.map->height_m; },
      [](Scene& scene) {
        scene.transmitters[0].antenna.array = {2, 4};
      },
      [](Scene& scene) {
        scene.transmitters.push_back(transmitter_at({-5, 40, 12}));
        scene.transmitters[1].frequency_hz = 28e9;
        scene.transmitters[1].antenna.pattern = Pattern::tr38901;
        scene.transmitters[1].antenna.polarization = Polarization::cross;
      },
      [](Scene& scene) {
        const uint32_t metal = add_material(scene, "metal");
        Mesh plate;
        plate.add_quad({-9, -50, 0}, {9, -50, 0}, {9, 50, 0}, {-9, 50, 0}, metal);
        plate.append(*scene.mesh);
        scene.mesh = std::make_shared<Mesh>(plate);
      }};
  for (size_t i = 0; i < changes.size(); ++i) {
    SCOPED_TRACE(i);
    Scene scene = small_town();
    changes[i](scene);
    expect_as_one_by_one(scene);
  }
}

TEST_P(Waves, GiveTheSameBytesHoweverRaysAreGrouped) {
  Scene scene = small_town();
  // In the plane of a row of walls, where rays graze most.
  scene.transmitters.push_back(transmitter_at({10, 0, 8}));
  const Results whole = in_waves(scene);
  for (const uint64_t batch : {256, 1500}) {
    scene.launch.batch = batch;
    const Results pieces = in_waves(scene, 1);
    EXPECT_EQ(pieces.segments, whole.segments);
    EXPECT_TRUE(pieces.map->path_gain == whole.map->path_gain);
    EXPECT_TRUE(pieces.map->error_db == whole.map->error_db);
  }
}

TEST_P(Waves, NeitherLeaveNorEnterAClosedRoom) {
  Scene scene = room_scene();
  scene.solver.rays = 200'000;
  scene.map = MapGrid{-4, -4, 1, 18, 16, 1.5};
  const auto lit_cells = [&](bool inside) {
    const MapResults map = *in_waves(scene).map;
    size_t lit = 0;
    for (size_t cell = 0; cell < map.grid.cells(); ++cell) {
      lit += (map.indoor[cell] != 0) == inside && map.path_gain[cell] > 0 ? 1 : 0;
    }
    return lit;
  };
  EXPECT_EQ(lit_cells(true), 80);
  EXPECT_EQ(lit_cells(false), 0);
  // From here rounding is far larger than the room's own tolerance.
  scene.transmitters[0].position = {-700, 300, 200};
  scene.solver.rays = 2'000'000;
  EXPECT_EQ(lit_cells(true), 0);
}

}  // namespace
}  // namespace rfsim::test
