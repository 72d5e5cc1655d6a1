#include <gmock/gmock.h>

#include <algorithm>
#include <set>

#include "sim/insides.hpp"
#include "sim/scene/objects.hpp"
#include "tests/paths/exact_fields.hpp"
#include "tests/physics/maths.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

SceneObject box_object(const std::string& name, Vec3d min, Vec3d max, uint32_t material) {
  const auto mesh = std::make_shared<Mesh>();
  mesh->add_box(min, max, material);
  return {name, mesh};
}

/// Two houses that share a wall, and one apart.
Scene terrace() {
  Scene scene = quick(ground_scene(), 100'000);
  scene.transmitters[0].position = {-41, 23, 12};
  scene.solver.transmission = scene.solver.diffraction = scene.solver.over_roof = true;
  scene.solver.max_depth = 2;
  scene.solver.paths_per_link = 10'000;
  const uint32_t brick = add_material(scene, "brick");
  add_material(scene, "metal");
  edit_mesh(scene, [&](Mesh& mesh) {
    const auto add_house = [&](const char* name, Vec3d min, Vec3d max) {
      const size_t first = mesh.triangles.size();
      mesh.add_box(min, max, brick);
      mesh.name_object(first, name);
    };
    add_house("west", {-10, -5, 0}, {0, 5, 8});
    add_house("east", {0, -5, 0}, {10, 5, 8});
    add_house("apart", {20, 15, 0}, {28, 24, 11});
  });
  scene.receivers = {receiver_at({31, -12, 1.5}), receiver_at({13, 1, 2}), receiver_at({-17, -14, 3})};
  return scene;
}

double length_of_edges(const Simulator& simulator) {
  double sum = 0;
  for (const Edge& edge : SimulatorInsides::world(simulator).host_edges().edges) sum += edge.length;
  return sum;
}

class Objects : public PathTest {
 protected:
  /// Sets the scene, and compares with one that has the same triangles in its mesh.
  void expect_as_if_built_in(Simulator& simulator, const Scene& scene) const {
    simulator.set_scene(scene);
    Simulator built(with_objects_in_mesh(scene), backend);
    EXPECT_NEAR(length_of_edges(simulator), length_of_edges(built), 0.2);
    const Results loose = simulator.solve(), fixed = built.solve();
    for (size_t i = 0; i < scene.receivers.size(); ++i) expect_same_paths(loose.paths->links[i], fixed.paths->links[i]);
  }
};
RUN_ON_EVERY_BACKEND(Objects);

TEST_P(Objects, AddedMovedAndTurnedOnesActAsIfTheyWereInTheMesh) {
  Scene scene = terrace();
  Simulator simulator(scene, backend);
  scene.objects = {box_object("van", {-2, -1, 0}, {3, 1, 2.5}, 2), box_object("crate", {0, 0, 0}, {2, 3, 4}, 1)};
  Dice dice(3);
  for (int trial = 0; trial < 4; ++trial) {
    scene.object("van").position = {dice.between(14, 26), dice.between(-12, -4), 0};
    scene.object("van").rotation_deg = dice.between(0, 360);
    scene.object("crate").offset = {dice.between(-30, -20), dice.between(0, 10), dice.between(3, 5)};
    scene.object("crate").pitch_deg = dice.between(-40, 40);
    scene.object("crate").roll_deg = dice.between(-40, 40);
    scene.object("apart").offset.y = dice.between(-3, 3);
    expect_as_if_built_in(simulator, scene);
  }
}

TEST_P(Objects, RemovingAHouseBaresItsNeighboursEdges) {
  Scene scene = terrace();
  Simulator simulator(scene, backend);
  scene.object("east").removed = true;
  expect_as_if_built_in(simulator, scene);
  // Each of two boxes has four edges on its roof and four upright ones.
  EXPECT_NEAR(length_of_edges(simulator), (40 + 4 * 8) + (34 + 4 * 11), 0.1);
}

TEST_P(Objects, AnAnnexCoversTheEdgesThatItTouches) {
  Scene scene = terrace();
  Simulator simulator(scene, backend);
  const double before = length_of_edges(simulator);
  scene.objects = {box_object("annex", {10, -5, 0}, {12, 5, 5}, 1)};
  simulator.set_scene(scene);
  // Its two outer corners stand for the lower parts of the house's, and its roof has three free sides.
  EXPECT_NEAR(length_of_edges(simulator), before + 14, 0.1);
  scene.objects.clear();
  simulator.set_scene(scene);
  EXPECT_EQ(length_of_edges(simulator), before);
}

TEST_P(Objects, ResultsDoNotDependOnTheWayThatLedToTheScene) {
  Scene scene = terrace();
  scene.map = centered_map(80, 60, 4);
  Simulator simulator(scene, backend);
  const World* world = &SimulatorInsides::world(simulator);
  const Scene start = scene;
  const auto step = [&] {
    simulator.set_scene(scene);
    const Results went_on = simulator.solve(), fresh = solve(scene);
    EXPECT_TRUE(std::ranges::equal(went_on.paths->links, fresh.paths->links, identical));
    EXPECT_EQ(went_on.map->path_gain, fresh.map->path_gain);
    EXPECT_EQ(&SimulatorInsides::world(simulator), world);
  };
  scene.objects = {box_object("annex", {10, -5, 0}, {12, 5, 5}, 2)};
  step();
  scene.objects[0].offset.x = 5;
  step();
  for (int i = 0; i < 9; ++i)
    scene.objects.push_back(box_object(std::to_string(i), {4.0 * i, -20, 0}, {4.0 * i + 2, -18, 3}, 2));
  step();
  scene.object("west").rotation_deg = 20;
  step();
  scene = start;
  step();
}

TEST_P(Objects, AMapSeesThemAsItSeesTheMesh) {
  Scene scene = terrace();
  scene.receivers.clear();
  scene.map = centered_map(80, 60, 4);
  scene.map_options.building_height = true;
  scene.objects = {box_object("hall", {-30, -20, 0}, {-18, 0, 6}, 2)};
  scene.object("apart").removed = true;
  const MapResults loose = *solve(scene).map, fixed = *solve(with_objects_in_mesh(scene)).map;
  EXPECT_EQ(loose.indoor, fixed.indoor);
  size_t apart = 0;
  for (size_t cell = 0; cell < loose.path_gain.size(); ++cell) {
    const double gap_db = to_db(loose.path_gain[cell] / fixed.path_gain[cell]);
    apart += std::abs(gap_db) > 0.05 + 3 * std::hypot(loose.error_db[cell], fixed.error_db[cell]) ? 1 : 0;
  }
  EXPECT_LT(apart, loose.path_gain.size() / 20);
  const auto height_at = [&](int x, int y) { return loose.building_height_m[(y + 30) / 4 * 20 + (x + 40) / 4]; };
  EXPECT_NEAR(height_at(-25, -10), 6, 1e-3);
  EXPECT_NEAR(height_at(5, 0), 8, 1e-3);
  EXPECT_EQ(height_at(24, 20), 0);
}

TEST_P(Objects, ARefusedSceneLeavesThemWhereTheyStood) {
  Scene scene = terrace();
  scene.objects = {box_object("van", {14, -8, 0}, {19, -6, 2.5}, 2)};
  Simulator simulator(scene, backend);
  const Results before = simulator.solve();
  const FoundPaths found = simulator.find_paths();
  Scene far = scene, unpainted = scene;
  far.objects[0].offset.x = 1e6;
  unpainted.objects = {box_object("van", {0, 9, 0}, {1, 10, 1}, 7)};
  EXPECT_THROW(simulator.set_scene(far), InputError);
  EXPECT_THROW(simulator.set_scene(unpainted), InputError);
  EXPECT_TRUE(std::ranges::equal(simulator.solve().paths->links, before.paths->links, identical));
  EXPECT_EQ(simulator.face(scene.mesh->triangles.size()).material, 2);

  scene.objects[0].offset.x = 1;
  simulator.set_scene(scene);
  EXPECT_THROW(simulator.evaluate(found), InputError);
}

TEST(Routes, AreFollowedAtTheirSpeedRoundCornersAndToAStop) {
  Scene scene = terrace();
  scene.object("apart").route = {{{0, 30, 0}, {10, 30, 0}, {10, 50, 0}}, 5};
  scene.receivers[0].velocity = {0, 2, 0};
  scene.transmitters[0].antenna.look_at = std::make_shared<LookAt>(LookAt{"apart"});
  Scene later = scene_at(scene, 3);
  EXPECT_EQ(later.objects[0].position, (Vec3d{10, 35, 0}));
  EXPECT_EQ(later.objects[0].velocity, (Vec3d{0, 5, 0}));
  EXPECT_NEAR(later.objects[0].rotation_deg, -90, 1e-9);
  EXPECT_EQ(later.receivers[0].position.y, -6);
  EXPECT_NEAR(later.transmitters[0].antenna.azimuth_deg, std::atan2(51, 12) / kDegree, 1e-9);
  EXPECT_NEAR(later.transmitters[0].antenna.downtilt_deg, std::atan2(12 - 5.5, std::hypot(51, 12)) / kDegree, 1e-9);
  later = scene_at(scene, 100);
  EXPECT_EQ(later.objects[0].position, (Vec3d{10, 50, 0}));
  EXPECT_EQ(later.objects[0].velocity, Vec3d{});
}

class Sensing : public PathTest {
 protected:
  /// A square plate that faces a transmitter and a receiver, from 20 m east of them.
  static Scene plate(double side_m) {
    Scene scene = quick(empty_scene({0, 0, 0}), 1'000'000);
    scene.objects = {box_object("plate", {20, -side_m / 2, -side_m / 2}, {20, side_m / 2, side_m / 2},
                                add_material(scene, "metal"))};
    scene.receivers = {receiver_at({0, 0.1, 0})};
    return scene;
  }
};
RUN_ON_EVERY_BACKEND(Sensing);

TEST_P(Sensing, AnOncomingPlateShiftsItsEchoByTwiceItsSpeedOverTheWavelength) {
  Scene scene = plate(4);
  scene.objects[0].velocity = {-15, 0, 0};
  for (const Link& link : {links(scene).front(), link_to(scene, {0, 0, 0})}) {
    ASSERT_EQ(link.letters(link.paths.back()), "R");
    EXPECT_NEAR(link.paths.back().doppler_hz, 2 * 15 / kWavelengthM, 0.01);
  }
  EXPECT_EQ(links(scene).front().paths.front().doppler_hz, 0);
}

TEST_P(Sensing, EachPathsShiftIsTheRateAtWhichItShortens) {
  Scene scene = terrace();
  scene.solver.max_depth = 3;
  scene.objects = {box_object("truck", {17, -14, 0.4}, {20, -2, 4}, 2)};
  scene.objects[0].velocity = {6, -9, 1};
  scene.object("apart").velocity = {-3, 2, 0};
  scene.object("apart").offset.x = 0.5;
  scene.transmitters[0].velocity = {1, 2, 0};
  scene.receivers[0].velocity = {0, -4, 0};
  scene.receivers.resize(1);
  constexpr double kStepS = 1e-5;
  const Link now = links(scene).front(), next = links(scene_at(scene, kStepS)).front();
  std::set<char> kinds;
  size_t checked = 0;
  for (const Path& path : now.paths) {
    const auto same = std::ranges::find_if(next.paths, [&](const Path& other) {
      return next.letters(other) == now.letters(path) && std::abs(other.delay_s - path.delay_s) < 3e-12 &&
             length(other.arrival - path.arrival) < 1e-4;
    });
    if (same == next.paths.end()) continue;
    // Devices are placed to within half a micrometre.
    EXPECT_NEAR(path.doppler_hz, (path.delay_s - same->delay_s) * kFrequencyHz / kStepS, 1.5) << now.letters(path);
    for (const char letter : now.letters(path)) kinds.insert(letter);
    ++checked;
  }
  EXPECT_GT(checked, now.paths.size() * 9 / 10);
  EXPECT_THAT(kinds, testing::IsSupersetOf({'R', 'D', 'O', 'T'}));
}

TEST_P(Sensing, DevicesAtOnePlaceGetEchoesAndTheCornerOfWallAndGroundOnce) {
  Scene scene = quick(block_scene("metal"));
  scene.transmitters[0].position = {-30, 0, 5};
  scene.solver.direct = false;
  scene.receivers = {receiver_at({-30, 0, 5})};
  const Results results = solve(scene);
  const Link& link = results.paths->links.front();
  ASSERT_THAT(letters_of(link), testing::ElementsAre("R", "R", "RR"));
  EXPECT_NEAR(to_db(link.paths[1].gain), to_db(free_space_gain(40)), 0.01);
  EXPECT_NEAR(link.paths[2].delay_s * kSpeedOfLight, 2 * std::hypot(20, 5), 1e-4);
  EXPECT_THAT(results.warnings, testing::IsEmpty());
}

TEST_P(Sensing, TheDirectPathCanBeSwitchedOffInLinksAndInMaps) {
  Scene scene = quick(ground_scene(), 1'000'000);
  scene.receivers = {receiver_at({-35, -45, 1.5}, Polarization::dual)};
  scene.map = MapGrid{-36, -46, 2, 1, 1, 1.5};
  scene.solver.direct = false;
  for (const bool over_roof : {false, true}) {
    scene.solver.over_roof = over_roof;
    const Results results = solve(scene);
    const Link& link = results.paths->links.front();
    EXPECT_THAT(letters_of(link), testing::ElementsAre("R"));
    EXPECT_TRUE(link.line_of_sight);
    EXPECT_NEAR(to_db(results.map->path_gain[0]), gain_db(link), 0.5);
  }
}

TEST_P(Sensing, PruningIsASettingAndALeakBetweenNeighboursDoesNotCount) {
  Scene scene = quick(empty_scene({0, 0, 0}), 100'000);
  scene.objects = {box_object("bus", {20, 5, -1}, {30, 7, 1}, add_material(scene, "metal"))};
  scene.solver.diffraction = true;
  scene.solver.max_depth = 1;
  const Link beside = link_to(scene, {0, 0.1, 0});
  ASSERT_GT(beside.paths.size(), 1);
  // An endless edge gives -103.8 dB, and this one ends 1 m above and below.
  const double half_length = std::sqrt(2 * kTestWavenumber / std::hypot(20, 5));
  EXPECT_NEAR(to_db(std::ranges::max_element(beside.paths.begin() + 1, beside.paths.end(), {}, &Path::gain)->gain),
              -103.8 + to_db(std::norm(open_beyond(-half_length) - open_beyond(half_length))), 0.1);
  EXPECT_THAT(letters_of(link_to(scene, {0, 1.5, 0})), testing::ElementsAre("LOS"));
  scene.solver.pruning_db = 100;
  EXPECT_THAT(letters_of(link_to(scene, {0, 1.5, 0})), testing::Contains("D"));
}

}  // namespace
}  // namespace rfsim::test
