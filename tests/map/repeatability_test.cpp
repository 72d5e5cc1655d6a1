// What must not change a map, and whether its stated errors are true.

#include <algorithm>

#include "sim/cpu/cpu_backend.hpp"
#include "sim/insides.hpp"
#include "tests/map/expectations.hpp"
#include "tests/support/reference_backend.hpp"

namespace rfsim::test {
namespace {

void expect_same_bytes(const Results& a, const Results& b) {
  EXPECT_EQ(a.segments, b.segments);
  EXPECT_EQ(a.rays, b.rays);
  EXPECT_TRUE(a.map->path_gain == b.map->path_gain);
  EXPECT_TRUE(a.map->error_db == b.map->error_db);
  EXPECT_TRUE(a.map->delay_spread_ns == b.map->delay_spread_ns);
}

/// A back end with so little memory that every round is a batch of its own.
class CrampedCpu : public CpuBackend {
 public:
  size_t batch_memory() override { return 1; }
};

TEST_P(Map, OtherTransmittersChangeNoByte) {
  Scene scene = busy_block();
  const MapResults alone = solve_map(scene);
  for (int i = 1; i < 8; ++i) {
    scene.transmitters.push_back(transmitter_at({10.0 * i - 40, 30, 5.0 + i}));
    scene.transmitters.back().frequency_hz = i * 1e9;
  }
  const MapResults among = solve_map(scene);
  ASSERT_EQ(among.path_gain.size(), 8 * alone.path_gain.size());
  EXPECT_TRUE(std::equal(alone.path_gain.begin(), alone.path_gain.end(), among.path_gain.begin()));
  EXPECT_TRUE(std::equal(alone.error_db.begin(), alone.error_db.end(), among.error_db.begin()));
  // The last one has its own frequency: its line of sight is that of 7 GHz.
  const double beside = among.path_gain[7 * among.grid.cells() + cell_at(among.grid, 31.5, 31.5)];
  EXPECT_NEAR(to_db(beside / free_space_gain(10.7, kSpeedOfLight / 7e9)), 0.5, 1);
}

TEST_P(Map, LaunchSizesChangeNoByte) {
  for (const bool everything : {false, true}) {
    Scene scene = everything ? busy_block() : block_scene();
    scene.map = busy_block().map;
    scene.solver.rays = 100'003;
    const Results planned = solve(scene);
    for (const LaunchOverrides launch :
         {LaunchOverrides{32, 1, 0}, {256, 15, 1000}, {1024, 5000, 33'333}, {50, 0, 0}}) {
      scene.launch = launch;
      expect_same_bytes(planned, solve(scene));
    }
    ++scene.solver.seed;
    EXPECT_FALSE(planned.map->path_gain == solve_map(scene).path_gain);
  }
}

TEST(CpuMap, ThreadsAndMemoryChangeNoByte) {
  Scene scene = busy_block();
  scene.transmitters.push_back(transmitter_at({20, 30, 5}));
  const Results all = Simulator(scene, std::make_shared<CpuBackend>()).solve();
  expect_same_bytes(all, Simulator(scene, std::make_shared<CpuBackend>(1)).solve());
  expect_same_bytes(all, Simulator(scene, std::make_shared<CrampedCpu>()).solve());
}

TEST(CpuMap, CanBeCancelledAmidThePassesOverCellsAtNoChangeToTheBytes) {
  class ShortLaunches : public CpuBackend {
    [[nodiscard]] uint64_t rays_per_launch() const override { return 8192; }
  };
  const Scene scene = busy_block();
  Simulator simulator(scene, std::make_shared<ShortLaunches>());
  int chances_before_any_ray = 0;
  const Results sliced = simulator.solve({[&](double done) { chances_before_any_ray += done == 0 ? 1 : 0; }});
  EXPECT_GE(chances_before_any_ray, 2 * scene.map->cells() / 256);
  expect_same_bytes(sliced, Simulator(scene, std::make_shared<CpuBackend>()).solve());
}

TEST_P(Map, ASimulatorSolvesAgainAfterAChangeOrAnInterruption) {
  Scene scene = busy_block();
  Simulator simulator(scene, backend);
  const World* world = &SimulatorInsides::world(simulator);
  EXPECT_THROW(simulator.solve({[](double) { throw Cancelled(); }}), Cancelled);
  scene.transmitters[0].position.z = 8;
  scene.materials[1].thickness_m = 0.3;
  simulator.set_scene(scene);
  EXPECT_EQ(&SimulatorInsides::world(simulator), world);
  std::vector<double> progress;
  expect_same_bytes(simulator.solve({[&](double done) { progress.push_back(done); }}), solve(scene));
  EXPECT_TRUE(std::is_sorted(progress.begin(), progress.end()));
  EXPECT_DOUBLE_EQ(progress.back(), 1);
}

/// For two scenes that differ only in the last bits of what is computed from them.
void expect_same_map(const std::function<MapResults(const Scene&)>& solve_map, Scene one, Scene other) {
  const MapResults first = solve_map(one);
  const Deviation guided = compare(solve_map(other), first);
  EXPECT_GT(guided.within_errors, 0.995);
  EXPECT_NEAR(guided.mean_db, 0, 0.01 + 3 * guided.rms_db / std::sqrt(guided.cells));
  // A guide turns a last bit into other rays, as another seed does.
  Scene reseeded = one;
  reseeded.solver.seed = 1;
  EXPECT_LT(guided.rms_db, 1.25 * compare(solve_map(reseeded), first).rms_db);
  // Even rays stay the same ones.
  one.solver.sampling = other.solver.sampling = Sampling::aimed;
  const Deviation even = compare(solve_map(other), solve_map(one));
  EXPECT_GT(even.within_errors, 0.999);
  EXPECT_LT(even.rms_db, 0.05);
}

TEST_P(Map, UtmCoordinatesChangeNothingButTheCorner) {
  const auto turned_block = [](Vec3d shift) {
    Scene scene = block_scene();
    scene.solver.transmission = true;
    const double c = std::cos(17 * kPi<double> / 180), s = std::sin(17 * kPi<double> / 180);
    const auto place = [&](Vec3d p) { return Vec3d{c * p.x - s * p.y, s * p.x + c * p.y, p.z} + shift; };
    edit_mesh(scene, [&](Mesh& mesh) {
      std::transform(mesh.vertices.begin(), mesh.vertices.end(), mesh.vertices.begin(), place);
    });
    scene.transmitters[0].position = place(scene.transmitters[0].position);
    scene.map = MapGrid{shift.x - 60, shift.y - 60, 3, 40, 40, 1.5};
    return scene;
  };
  const Scene far = turned_block({690000.37, 5334000.81, 0});
  EXPECT_EQ(solve_map(far).grid.corner_x, 690000.37 - 60);
  expect_same_map([&](const Scene& scene) { return solve_map(scene); }, turned_block({}), far);
}

TEST_P(Map, WindingDoesNotMatter) {
  Scene rewound = busy_block();
  edit_mesh(rewound, [](Mesh& mesh) {
    for (size_t i = 0; i < mesh.triangles.size(); i += 2) std::swap(mesh.triangles[i][0], mesh.triangles[i][1]);
  });
  expect_same_map([&](const Scene& scene) { return solve_map(scene); }, busy_block(), rewound);
}

constexpr int kSeeds = 20;

Scene noisy_block(bool everything) {
  Scene scene = everything ? busy_block() : block_scene();
  scene.solver.transmission = true;
  scene.map = centered_map(120, 120, 6);
  scene.solver.rays = 100'000;
  return scene;
}

/// Rising: each cell's spread over the maps, in its stated errors.
std::vector<double> spreads_in_errors(const std::vector<MapResults>& maps) {
  std::vector<double> ratios;
  for (size_t cell = 0; cell < maps.front().path_gain.size(); ++cell) {
    double sum = 0, squares = 0, stated = 0;
    for (const MapResults& map : maps) {
      const double db = to_db(std::max(map.path_gain[cell], 1e-30F));
      sum += db;
      squares += db * db;
      stated += square(map.error_db[cell]) / kSeeds;
    }
    const double observed = (squares - square(sum) / kSeeds) / (kSeeds - 1);
    if (stated > 0 && stated < 1) ratios.push_back(std::sqrt(observed / stated));
  }
  std::ranges::sort(ratios);
  return ratios;
}

// Eight rounds of guided rays are skewed, so errors that are to span the truth as often as normal ones do must be wider
// than the spread.
TEST_P(Map, TwoStatedErrorsSpanTheConvergedMapNineteenTimesInTwenty) {
  for (const bool everything : {false, true}) {
    Scene scene = noisy_block(everything);
    std::vector<MapResults> maps;
    for (scene.solver.seed = 0; scene.solver.seed < kSeeds; ++scene.solver.seed) maps.push_back(solve_map(scene));
    scene.solver.rays = 1'000'000;
    scene.solver.smoothing_m = 0;
    const MapResults truth = solve_map(scene);
    double lit = 0, spanned = 0;
    for (const MapResults& map : maps) {
      for (size_t cell = 0; cell < truth.path_gain.size(); ++cell) {
        if (map.path_gain[cell] == 0) continue;
        ++lit;
        const double gap_db = std::abs(to_db(map.path_gain[cell] / truth.path_gain[cell]));
        spanned += gap_db <= 2 * std::hypot(map.error_db[cell], truth.error_db[cell]) ? 1 : 0;
      }
    }
    EXPECT_NEAR(spanned / lit, 0.95, 0.025) << everything;
    const std::vector<double> ratios = spreads_in_errors(maps);
    ASSERT_GT(ratios.size(), truth.path_gain.size() * 3 / 4);
    EXPECT_NEAR(ratios[ratios.size() / 2], 0.85, 0.15) << everything;
    EXPECT_LT(ratios[ratios.size() * 19 / 20], 1.5) << everything;
  }
}

TEST_P(Map, TheStatedErrorOfEvenRaysIsTheSpreadOverSeeds) {
  for (const bool everything : {false, true}) {
    Scene scene = noisy_block(everything);
    scene.solver.sampling = Sampling::aimed;
    scene.solver.through_walls = scene.solver.more_reflections = false;
    std::vector<MapResults> maps;
    for (scene.solver.seed = 0; scene.solver.seed < kSeeds; ++scene.solver.seed) maps.push_back(solve_map(scene));
    const std::vector<double> ratios = spreads_in_errors(maps);
    ASSERT_GT(ratios.size(), scene.map->cells() * 3 / 4);
    EXPECT_NEAR(ratios[ratios.size() / 2], 1, 0.1);
    EXPECT_GT(ratios[ratios.size() / 20], 1 / 1.5);
    EXPECT_LT(ratios[ratios.size() * 19 / 20], 1.5);
  }
}

TEST_P(Map, StopsAtTheSameRoundOnceAccurateEnough) {
  Scene scene = block_scene();
  scene.solver.transmission = true;
  scene.map = centered_map(120, 120, 2);
  scene.solver.rays = 100'000'000;
  scene.solver.target_error_db = 0.7;
  const Results results = solve(scene);
  const MapResults& map = *results.map;
  EXPECT_GT(map.rounds[0], 8);
  EXPECT_LT(results.rays, *scene.solver.rays / 10);
  double outdoor = 0, accurate = 0;
  for (size_t cell = 0; cell < map.grid.cells(); ++cell) {
    if (map.indoor[cell] != 0 || to_db(map.path_gain[cell]) < scene.solver.target_floor_db) continue;
    ++outdoor;
    accurate += map.error_db[cell] <= 0.7F ? 1 : 0;
  }
  EXPECT_GE(accurate / outdoor, 0.95);
  scene.launch = {64, 7, 50'000};
  expect_same_bytes(results, solve(scene));

  scene.solver.rays = 10'000;
  const Warnings warnings = solve(scene).warnings;
  ASSERT_FALSE(warnings.empty());
  EXPECT_NE(warnings[0].find("target error"), std::string::npos);
}

TEST(ReferenceMap, AgreesWithTheCpuOnTheSameRays) {
  Scene scene = busy_block();
  scene.solver.sampling = Sampling::uniform;  // A guide would turn one tie that falls differently into other rays.
  const MapResults cpu = *Simulator(scene, std::make_shared<CpuBackend>()).solve().map;
  const MapResults reference = *Simulator(scene, std::make_shared<ReferenceBackend>()).solve().map;
  const Deviation deviation = compare(reference, cpu);
  EXPECT_EQ(deviation.within_errors, 1);
  EXPECT_NEAR(deviation.mean_db, 0, 0.001);
  EXPECT_TRUE(reference.indoor == cpu.indoor);
}

TEST(GpuMap, AgreesWithTheCpuWithinTheStatedErrors) {
  if (!shared_gpu()) GTEST_SKIP() << "no GPU";
  Scene scene = busy_block();
  scene.solver.rays = 10'000'000;
  const MapResults cpu = *Simulator(scene, std::make_shared<CpuBackend>()).solve().map;
  ++scene.solver.seed;
  const MapResults gpu = *Simulator(scene, shared_gpu()).solve().map;
  const Deviation deviation = compare(gpu, cpu);
  EXPECT_GT(deviation.within_errors, 0.99);
  EXPECT_NEAR(deviation.mean_db, 0, 0.01);
  EXPECT_TRUE(gpu.indoor == cpu.indoor);
}

}  // namespace
}  // namespace rfsim::test
