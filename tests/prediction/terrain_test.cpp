#include <fmt/core.h>

#include "tests/prediction/scenes.hpp"

namespace rfsim::test {
namespace {

class Countryside : public WrittenScenes {
 protected:
  [[nodiscard]] Scene level_land(const std::string& text, double length_m) const {
    return on_terrain(scene_of(text), strip_of(std::vector<double>(31), length_m / 30));
  }
};
RUN_ON_EVERY_BACKEND(Countryside);

constexpr char kLowAt900[] = R"(
frequency: 900 MHz
prediction: expected
transmitters: [{position: [0, 0, 30]}]
receivers: [{position: [5000, 0, 1.5]}, {position: [30000, 0, 1.5]}]
)";

TEST_P(Countryside, TheGroundCancelsBeyondTheBreakpoint) {
  const std::vector<Link> links = links_of(level_land(kLowAt900, 33e3));
  EXPECT_LT(expected_db(links[0]), -114.9 + 3);
  EXPECT_LT(expected_db(links[1]), -154.9 + 3);
  // Egli's measured clutter costs 27 dB over a plane Earth at this frequency.
  EXPECT_GT(expected_db(links[0]), -114.9 - 27);
  EXPECT_GT(expected_db(links[1]), -154.9 - 27);
  EXPECT_NEAR(traced_db(links[0]), -105.5, 3);
}

TEST_P(Countryside, AboveTheClutterOnlyTheCancellationIsLeft) {
  // Plane Earth: 20 log(10 x 10 / 5000^2) at any frequency.
  const Link link = links_of(level_land(R"(
frequency: 450 MHz
earth: {k: .inf}
transmitters: [{position: [0, 0, 10]}]
receivers: [{position: [5000, 0, 10]}]
)",
                                        6e3))
                        .front();
  EXPECT_NEAR(expected_db(link), -108, 3);
  EXPECT_GT(traced_db(link), -100);
}

TEST_P(Countryside, MastsBeyondTheHorizonDoNotSeeEachOther) {
  Scene scene = level_land(R"(
frequency: 2.4 GHz
transmitters: [{position: [0, 0, 10]}]
receivers: [{position: [60000, 0, 10]}]
map: {center: [60000, 0], size: 100, cell: 100, height: 10}
)",
                           63e3);
  const Results round = solve(scene);
  EXPECT_FALSE(round.paths->links[0].line_of_sight);
  EXPECT_NEAR(traced_db(round.paths->links[0]), -194.5, 4);
  EXPECT_NEAR(expected_db(round.paths->links[0]), -194.5, 4);
  EXPECT_EQ(round.map->line_of_sight[0], 0);
  EXPECT_NEAR(to_db(round.map->path_gain[0]), -194.5, 4);

  scene.earth = Earth{INFINITY};
  EXPECT_TRUE(links_of(scene)[0].line_of_sight);
}

TEST_P(Countryside, AHillCostsTheSameHoweverManyFacesItHas) {
  std::vector<double> gains_db;
  for (const int posts : {41, 161}) {
    std::vector<double> heights(posts);
    for (int i = 0; i < posts; ++i) heights[i] = 60 * std::exp(-square((i * 4.0 / (posts - 1) - 2) / 0.5));
    const Scene scene = scene_of(R"(
frequency: 900 MHz
transmitters: [{position: [0, 0, 20]}]
receivers: [{position: [3900, 0, 10]}]
)");
    const Link link = links_of(on_terrain(scene, strip_of(heights, 4000.0 / (posts - 1)))).front();
    ASSERT_EQ(link.paths.size(), 1);
    EXPECT_EQ(link.letters(link.paths[0]), "O");
    gains_db.push_back(traced_db(link));
  }
  EXPECT_NEAR(gains_db[0], gains_db[1], 0.5);
  EXPECT_LT(gains_db[0], to_db(free_space_gain(3900, 0.333)) - 25);
}

TEST_P(Countryside, AForestOfTheLandCoverShadowsWhatLiesBehindIt) {
  Scene scene = level_land(R"(
frequency: 900 MHz
prediction: expected
transmitters: [{position: [0, 0, 30]}]
receivers: [{position: [500, 0, 1.5]}, {position: [2500, 0, 1.5]}, {position: [2500, 0, 80]}]
)",
                           3e3);
  const std::vector<Link> unknown = links_of(scene);
  scene.land_cover = std::make_shared<Terrain>(strip_of({0, 0, 0, 0}, 1000));
  const std::vector<Link> bare = links_of(scene);
  // Land that is known to be open has no hedges either.
  EXPECT_EQ(traced_db(bare[1]), traced_db(unknown[1]));
  EXPECT_GT(expected_db(bare[1]), expected_db(unknown[1]) + 3);
  EXPECT_EQ(expected_db(bare[2]), expected_db(unknown[2]));
  scene.land_cover = std::make_shared<Terrain>(strip_of({0, 0, 15, 15}, 1000));
  const std::vector<Link> wooded = links_of(scene);
  EXPECT_NEAR(expected_db(wooded[0]), expected_db(bare[0]), 0.1);
  EXPECT_LT(traced_db(wooded[1]), traced_db(bare[1]) - 15);
  EXPECT_LT(expected_db(wooded[1]), expected_db(bare[1]) - 8);
  // High above it, only the ground's reflection is lost.
  EXPECT_NEAR(expected_db(wooded[2]), to_db(free_space_gain(2500, 0.333)), 1);
}

TEST_P(Countryside, WoodlandSaturates) {
  for (const auto& [depth_m, loss_db] : {std::pair(100, 18.7), {300, 27.7}, {500, 28.8}}) {
    const std::string text = fmt::format(R"(
frequency: 1852 MHz
vegetation: [{{box: {{min: [100, -50, 0], max: [{}, 50, 20]}}}}]
transmitters: [{{position: [0, 0, 10]}}]
receivers: [{{position: [700, 0, 10]}}]
map: {{center: [700, 0], size: 4, cell: 4, height: 10}}
)",
                                         100 + depth_m);
    const double free_db = to_db(free_space_gain(700, kSpeedOfLight / 1852e6));
    const Results results = solve(scene_of(text));
    EXPECT_NEAR(free_db - traced_db(results.paths->links[0]), loss_db, 1);
    EXPECT_NEAR(free_db - to_db(results.map->path_gain[0]), loss_db, 1);
    EXPECT_NEAR(free_db - traced_db(links_of(scene_of(text, {"format_version=1"}))[0]), loss_db, 1);
  }
}

}  // namespace
}  // namespace rfsim::test
