// Guided rays: their weights, what they converge to, what they gain, and whether their errors are true.

#include <gmock/gmock.h>

#include <algorithm>
#include <random>

#include "rfsim/scene_file.hpp"
#include "sim/cpu/cpu_backend.hpp"
#include "sim/device/world.hpp"
#include "sim/insides.hpp"
#include "sim/map/layout.hpp"
#include "sim/map/learner.hpp"
#include "sim/plan/plan.hpp"
#include "tests/map/expectations.hpp"
#include "tests/support/files.hpp"

namespace rfsim::test {
namespace {

TEST(Curve, GivesBackThePlaceOfItsNumbers) {
  std::mt19937_64 random(3);
  for (const Curve& curve :
       {sphere_curve(), Curve().halve({kAlongAxis}, 5).then_in_turn({kAlongAxis, kAroundAxis}),
        Curve().halve({kRouletteAxis}, 2).then_in_turn({kLobeTurnAxis, kAlongAxis, kAroundAxis, kLobeRiseAxis})}) {
    for (int i = 0; i < 200; ++i) {
      const uint64_t place = random() >> (64 - Curve::kBits);
      ASSERT_EQ(curve.place_of(curve.numbers_at(place, random())), place);
    }
  }
}

TEST(Guide, GathersRaysOnWhatMatteredMostAndItsWeightsUndoThat) {
  constexpr uint32_t kRaysPerRound = 2048, kRays = kRaysPerRound * kSlices;
  const Simulator simulator(ground_scene(), std::make_shared<CpuBackend>());
  Learner learner(SimulatorInsides::world(simulator), sphere_curve(), kRays);
  // A slanted sliver, so that no box fits it. Its area is 0.3 * 0.002.
  const auto in_sliver = [](const LatticePoint& p) { return p.u < 0.3F && std::abs(p.v - 0.4F - p.u / 3) < 0.001F; };
  double hits = 0, area = 0, moment = 0;
  for (uint32_t stage = 0; stage < 14; ++stage) {
    std::vector<Round> rounds(kSlices);
    std::vector<uint64_t> running_importance;
    hits = area = moment = 0;
    for (uint32_t i = 0; i < kRays; ++i) {
      Round& round = rounds[i % kSlices];
      round.lattice = {kRaysPerRound, 1, subkey(stage, i % kSlices)};
      round.guide = learner.guide();
      const GuidedDraw draw = round.guide.draw(i / kSlices, kRaysPerRound, round.lattice.key);
      const LatticePoint point = draw.numbers.point(0);
      const double term = in_sliver(point) ? draw.weight : 0;
      hits += term > 0 ? 1 : 0;
      area += term / kRays;
      moment += double{draw.weight} * point.u * square(point.v) * point.roulette / kRays;
      running_importance.push_back((i > 0 ? running_importance.back() : 0) + static_cast<uint64_t>(term * 1e6));
    }
    learner.learn(rounds.data(), running_importance.data(), kRays, stage);
  }
  EXPECT_GT(hits, 100 * 6e-4 * kRays);
  EXPECT_NEAR(area / 6e-4, 1, 0.1);
  EXPECT_NEAR(moment, 1.0 / 12, 0.005);
}

TEST(RaySchedule, StagesAndStepsAddUpToTheRays) {
  for (const uint64_t rays : {1ULL, 1000ULL, 40'001ULL, 12'345'678ULL, 30'000'000'000ULL}) {
    for (const bool has_target : {false, true}) {
      const RaySchedule plan(
          {.rays = rays, .cells = 400, .guides_specular = true, .has_target = has_target, .has_delays = false});
      EXPECT_GE(plan.guided_rays(), rays);
      EXPECT_LE(plan.guided_rays(), rays + 4 * kSlices);
      const std::vector<Step> steps = plan.steps(true);
      EXPECT_TRUE(std::ranges::is_sorted(steps, {}, &Step::stages));
      EXPECT_GT(steps.front().cell_rays, 0);
      EXPECT_TRUE(steps.back().is_checked && steps.back().rays == plan.rays &&
                  steps.back().stages == plan.stages.size());
      EXPECT_TRUE(
          std::ranges::all_of(plan.stages, [](uint32_t size) { return size % kSlices == 0 && size < 1 << 25; }));
    }
  }
}

/// Of both polarisations, as a cell is.
void add_receiver(Scene& scene, Vec3d position) {
  Receiver& receiver = scene.receivers.emplace_back();
  receiver.name = std::to_string(scene.receivers.size());
  receiver.position = position;
  receiver.antenna.polarization = Polarization::dual;
}

TEST_P(Map, LearnedRaysRepeatAndGiveWhatEvenOnesDo) {
  Scene scene = busy_block();
  scene.map = centered_map(120, 120, 6);
  scene.solver.rays = 200'000;
  const MapResults learned = solve_map(scene);
  scene.launch = {64, 7, 5000};
  const MapResults again = solve_map(scene);
  EXPECT_TRUE(again.path_gain == learned.path_gain && again.error_db == learned.error_db);

  scene.launch = {};
  scene.solver.sampling = Sampling::uniform;
  scene.solver.smoothing_m = 0;
  scene.solver.rays = 1'000'000;
  const MapResults even = solve_map(scene);
  const Deviation deviation =
      compare(learned, even, [](double x, double y) { return std::max(std::abs(x), std::abs(y)) > 12; });
  EXPECT_GT(deviation.within_errors, 0.99);
  EXPECT_NEAR(deviation.mean_db, 0, 0.05);
  const size_t lit = cell_at(even.grid, -21, 3);
  EXPECT_NEAR(learned.delay_spread_ns[lit] / even.delay_spread_ns[lit], 1, 0.15);
}

TEST_P(Map, TheLayerLosesNothingJustAboveAFloor) {
  // Half of the density kernel would lie under the floor.
  Scene scene = ground_scene();
  scene.materials[0] = itu_material("metal").value();
  scene.solver.rays = 100'000;
  for (const double height : {0.1, 1.5}) {
    scene.map = centered_map(200, 200, 2, height);
    const auto gain_at = [](Vec3d p) {
      return free_space_gain(length(p - Vec3d{-50, -50, 10})) + free_space_gain(length(p - Vec3d{-50, -50, -10}));
    };
    EXPECT_NEAR(compare(solve_map(scene), cell_means(*scene.map, gain_at)).mean_db, 0, 0.05) << height;
  }
}

TEST_P(Map, ScatteredPowerIsWhatPointReceiversGet) {
  const TemporaryFolder folder;
  // The map lies behind a pane and under a canopy, where only the rough wall lights it.
  const auto file = folder.write("scene.yaml", R"(
frequency: 3.5 GHz
materials: {brick: {thickness: .inf, scattering: 1, cross_polarization: 0.2}, glass: {thickness: 1 cm}}
geometry:
  - {ground: {size: 100}, material: wet_ground}
  - {box: {min: [20, -15, 0], max: [20, 15, 20]}, material: brick}
  - {box: {min: [8, -12, 0], max: [8, 12, 6]}, material: glass}
  - {box: {min: [-20, -40, 8], max: [12, 40, 8]}, material: metal}
transmitters: [{position: [10, 4, 12], antenna: {pattern: dipole, roll: 30}}]
map: {center: [0, 0], size: 8, cell: 8, delay_spread: true}
solver: {rays: 5e5, max_depth: 3, diffraction: false, over_roof: false}
)");
  for (const std::string lobe : {"lambertian", "backscattering"}) {
    Scene scene = load_scene(file, {"materials.brick.lobe=" + lobe});
    for (const double x : {-3, -1, 1, 3}) {
      for (const double y : {-3, -1, 1, 3}) add_receiver(scene, {x, y, 1.5});
    }
    const Results results = solve(scene);
    double gain = 0, delay_spread_ns = 0;
    for (const Link& link : results.paths->links) {
      gain += link_statistics(link).gain / 16;
      delay_spread_ns += link_statistics(link).delay_spread_s * 1e9 / 16;
      EXPECT_THAT(link.sampling_error_db, testing::AllOf(testing::Gt(0.01), testing::Lt(1))) << lobe;
    }
    EXPECT_NEAR(to_db(results.map->path_gain[0] / gain), 0, 0.3) << lobe;
    EXPECT_NEAR(results.map->delay_spread_ns[0] / delay_spread_ns, 1, 0.25) << lobe;
  }
}

TEST_P(Map, TwoErrorsCoverNineInTenShadowedCellsAtFewRaysAsAtMany) {
  Scene scene = load_scene(source_path("scenes/regression/district.yaml"));
  scene.solver.smoothing_m = 0;
  scene.solver.rays = on_gpu() ? 300'000'000 : 2'000'000;
  scene.solver.seed = 9;
  const MapResults truth = solve_map(scene);
  scene.solver.smoothing_m = 2;
  for (const uint64_t rays : {20'000, 300'000}) {
    scene.solver.rays = scene.solver.seed = rays;
    const MapResults map = solve_map(scene);
    std::vector<double> gaps;
    for (size_t cell = 0; cell < map.grid.cells(); ++cell) {
      if (map.indoor[cell] == 0 && map.line_of_sight[cell] == 0 && truth.path_gain[cell] > 1e-15)
        gaps.push_back(std::abs(to_db(map.path_gain[cell] / truth.path_gain[cell])) / map.error_db[cell]);
    }
    ASSERT_GT(gaps.size(), 50);
    std::ranges::sort(gaps);
    EXPECT_LT(gaps[gaps.size() * 9 / 10], 2) << rays;
    EXPECT_GT(gaps[gaps.size() / 2], 0.25) << rays;
  }
}

TEST_P(Map, ACellThatTooLittleReachedSaysSoAndTheRunWarns) {
  const TemporaryFolder folder;
  const auto file = folder.write("scene.yaml", R"(
frequency: 3.5 GHz
geometry: [{city: {blocks: [3, 3]}}]
transmitters: [{position: [0, 0, 15]}]
map: {center: [0, 0], size: [300, 300], cell: 4}
solver: {rays: 2e5}
)");
  // Its path over the roofs alone gives -170 dB.
  const Results results = solve(load_scene(file, {"format_version=1"}));
  const MapResults& map = *results.map;
  const size_t cell = cell_at(map.grid, 88, -144);
  EXPECT_NEAR(to_db(map.path_gain[cell]), -104, 2 * map.error_db[cell]);
  EXPECT_GT(map.accuracy[0].cells_unknown, 0);
  EXPECT_THAT(results.warnings, testing::Contains(testing::HasSubstr("raise solver.rays")));
}

TEST_P(Map, ASceneWithoutRaysIsTracedToItsTarget) {
  const TemporaryFolder folder;
  const auto file = folder.write("scene.yaml", R"(
frequency: 3.5 GHz
geometry: [{ground: {size: 200}, material: concrete}, {box: {min: [-10, -10, 0], max: [10, 10, 15]}, material: brick}]
transmitters: [{position: [-40, 3, 25]}]
map: {cell: 5}
)");
  Scene scene = load_scene(file);
  const Results results = solve(scene);
  const MapAccuracy accuracy = results.map->accuracy[0];
  EXPECT_EQ(accuracy.rays, results.rays);
  EXPECT_EQ(accuracy.target_error_db, kUsualTargetDb);
  EXPECT_GE(accuracy.share_on_target(), 0.95);
  EXPECT_LT(accuracy.rays, make_plan(scene, {.is_cpu = backend->is_host()}).map->rays / 4);
  EXPECT_FALSE(parse_scene(scene_to_yaml(scene), "saved", {}).solver.rays);

  scene.solver.rays = 20'000;
  EXPECT_EQ(solve(scene).rays, 20'000);
  EXPECT_EQ(load_scene(file, {"solver.rays=1e7"}).solver.rays, 10'000'000);
  const SolverSettings first_version = load_scene(file, {"format_version=1"}).solver;
  EXPECT_TRUE(first_version.rays == 10'000'000U && first_version.sampling == Sampling::aimed);
}

TEST_P(Map, RoofPathsOnRadialsAreThoseOfPointReceivers) {
  Scene scene = load_scene(source_path("scenes/regression/district.yaml"));
  scene.solver.reflection = scene.solver.transmission = scene.solver.diffraction = scene.solver.scattering = false;
  scene.solver.rays = 1;
  scene.transmitters[0].position.z = 22;
  scene.map = centered_map(192, 192, 0.75);
  for (size_t cell = 0; cell < scene.map->cells(); cell += 211)
    add_receiver(scene, {scene.map->center_x(cell % 256), scene.map->center_y(cell / 256), 1.5});
  const Results results = solve(scene);
  std::vector<double> gaps;
  for (const Link& link : results.paths->links) {
    if (!link.indoor && !link.line_of_sight)
      gaps.push_back(std::abs(to_db(results.map->path_gain[size_t{211} * link.receiver] / link_statistics(link).gain)));
  }
  ASSERT_GT(gaps.size(), 50);
  std::ranges::sort(gaps);
  EXPECT_LT(gaps[gaps.size() / 2], 0.1);
  EXPECT_LT(gaps[gaps.size() * 9 / 10], 1);
}

}  // namespace
}  // namespace rfsim::test
