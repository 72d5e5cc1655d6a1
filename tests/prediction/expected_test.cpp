#include <algorithm>

#include "tests/prediction/scenes.hpp"

namespace rfsim::test {
namespace {

class Expected : public WrittenScenes {};
RUN_ON_EVERY_BACKEND(Expected);

constexpr char kLowTown[] = R"(
frequency: 3.5 GHz
prediction: expected
geometry: [{city: {blocks: [12, 2], height: 9, seed: 2}}]
transmitters: [{position: [-500, 0, 60]}]
)";

TEST_P(Expected, ClutterDoesNotTouchAClearLinkAboveIt) {
  const std::vector<Link> links =
      links_of(scene_of(kLowTown, {"receivers=[{position: [500, 0, 60]}, {position: [500, 0, 1.5]}]"}));
  EXPECT_NEAR(expected_db(links[0]), to_db(free_space_gain(1000)), 2);
  EXPECT_EQ(links[0].prediction_error_db, 4);
  // No median pulls at a street that is in sight along its length.
  ASSERT_TRUE(links[1].line_of_sight);
  EXPECT_NEAR(expected_db(links[1]), traced_db(links[1]), 0.5);
  EXPECT_GT(links[1].prediction_error_db, links[0].prediction_error_db + 2);
}

TEST_P(Expected, OutOfSightTheLevelIsPulledTowardsTheMedian) {
  const std::string house = R"(
frequency: 2 GHz
prediction: expected
atmosphere: {gas: false}
geometry: [{ground: {size: 4000}}, {box: {min: [980, -30, 0], max: [990, 30, 6]}}]
buildings: {model: facade}
transmitters: [{position: [0, 0, 35]}]
receivers: [[1000, 0, 1.5]]
)";
  // RMa out of sight at 1 km, for the table's usual 35 m, 5 m and 1.5 m.
  const double median_db = -125.54;
  EXPECT_NEAR(expected_db(links_of(scene_of(house, {"blend.median_weight=1"}))[0]), median_db, 0.05);
  const double unpulled_db = expected_db(links_of(scene_of(house, {"blend.median_weight=0"}))[0]);
  ASSERT_GT(std::abs(unpulled_db - median_db), 1);
  EXPECT_NEAR(expected_db(links_of(scene_of(house))[0]), 0.6 * unpulled_db + 0.4 * median_db, 0.05);
}

TEST_P(Expected, FreeSpaceIsAsTraced) {
  const Link link = links_of(scene_of(R"(
frequency: 3.5 GHz
prediction: expected
transmitters: [{position: [0, 0, 30], antenna: {pattern: tr38901}}]
receivers: [{position: [0, -800, 1.5]}]
)"))
                        .front();
  EXPECT_DOUBLE_EQ(expected_db(link), traced_db(link));
}

TEST_P(Expected, LeavesTheTracedResultsAsTheyAre) {
  const std::vector<std::string> requests{"map={center: [0, 0], size: 64, cell: 8}",
                                          "receivers=[{position: [0, 30, 1.5]}]"};
  Scene scene = scene_of(kLowTown, requests);
  const Results expected = solve(scene);
  scene.prediction = Prediction::traced;
  scene.clutter = Clutter::automatic;
  const Results traced = solve(scene);
  EXPECT_EQ(expected.map->path_gain, traced.map->path_gain);
  EXPECT_EQ(traced_db(expected.paths->links[0]), traced_db(traced.paths->links[0]));
  EXPECT_TRUE(traced.map->expected_gain.empty());

  const NetworkMaps network = network_maps(scene, *expected.map);
  for (size_t cell = 0; cell < network.power_dbm.size(); ++cell) {
    EXPECT_NEAR(network.power_dbm[cell], scene.transmitters[0].power_dbm + to_db(expected.map->expected_gain[cell]),
                1e-3);
    EXPECT_NEAR(network.path_gain_db[cell], to_db(expected.map->path_gain[cell]), 1e-3);
  }
}

TEST_P(Expected, ACellAndAPointInItAgree) {
  const Results results =
      solve(scene_of(kLowTown, {"solver.rays=2e5", "map={center: [100, 0], size: 2, cell: 2}",
                                "receivers=[{position: [100, 0, 1.5], antenna: {polarization: VH}}]"}));
  EXPECT_NEAR(to_db(results.map->expected_gain[0]), expected_db(results.paths->links[0]), 1);
  EXPECT_NEAR(results.map->prediction_error_db[0], results.paths->links[0].prediction_error_db, 0.3);
}

TEST_P(Expected, RainAndAReceiversAntennaCountInFull) {
  const std::string point = "receivers=[{position: [500, 0, 1.5]}]";
  const double plain_db = expected_db(links_of(scene_of(kLowTown, {point}))[0]);
  EXPECT_NEAR(expected_db(links_of(scene_of(kLowTown, {point, "atmosphere.clutter_loss=0.01"}))[0]), plain_db - 10,
              0.3);
  const std::string facing = "receivers=[{position: [500, 0, 1.5], antenna: {pattern: tr38901, azimuth: 270}}]";
  EXPECT_NEAR(expected_db(links_of(scene_of(kLowTown, {facing}))[0]), plain_db + 8, 1);
}

TEST(LocationProbability, TakesItsQuantileOffEveryLevel) {
  Scene scene = empty_scene();
  MapResults map{.grid = centered_map(2, 1, 1),
                 .transmitters = 1,
                 .path_gain = {1e-9F, 0},
                 .error_db = {0, 0},
                 .delay_spread_ns = {},
                 .line_of_sight = {1, 0},
                 .indoor = {0, 0},
                 .rounds = {1},
                 .expected_gain = {1e-10F, 1e-10F},
                 .prediction_error_db = {4, 10}};
  scene.transmitters[0].power_dbm = 0;
  for (const auto& [share, deviations] : {std::pair(0.5, 0.0), {0.95, 1.6449}, {0.999, 3.0902}, {0.1, -1.2816}}) {
    scene.network.location_probability = share;
    const NetworkMaps network = network_maps(scene, map);
    EXPECT_NEAR(network.assured(network.power_dbm, 1), -100 - 10 * deviations, 1e-3);
    EXPECT_TRUE(std::isnan(network.path_gain_db[1]));
  }
}

}  // namespace
}  // namespace rfsim::test
