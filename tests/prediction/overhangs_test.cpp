#include <fmt/core.h>

#include <algorithm>

#include "tests/prediction/scenes.hpp"

namespace rfsim::test {
namespace {

/// A building from x = 0 to 20 and y = -10 to 10, 8 m high, with a mast to its west.
class Overhangs : public WrittenScenes {
 protected:
  [[nodiscard]] Scene with_boxes(const std::vector<std::string>& corners, std::vector<std::string> more = {}) const {
    std::string text = R"(
frequency: 3.5 GHz
prediction: expected
buildings: {model: facade}
transmitters: [{position: [-60, 0, 10]}]
receivers: [{position: [-1, 1, 1.5], antenna: {polarization: VH}}]
geometry:
  - ground: true
)";
    for (const std::string& box : corners) text += fmt::format("  - box: {{{}}}\n", box);
    return scene_of(text, std::move(more));
  }

  /// Expects the receiver to be in plain sight, and a small map round it to agree.
  void expect_open(Scene scene, double x) const {
    scene.receivers[0].position.x = x;
    scene.solver.rays = on_gpu() ? 20'000'000 : 200'000;
    scene.map = MapGrid{x - 0.5, 0.5, 1, 1, 1, 1.5};
    const Results results = solve(scene);
    const Link& link = results.paths->links[0];
    const double free_db = to_db(free_space_gain(length(scene.receivers[0].position - scene.transmitters[0].position)));
    ASSERT_FALSE(link.paths.empty());
    EXPECT_EQ(link.letters(link.paths[0]), "LOS");
    EXPECT_NEAR(to_db(link.paths[0].gain), free_db, 0.01);
    EXPECT_TRUE(std::ranges::any_of(link.paths, [&](const Path& path) { return link.letters(path) == "S"; }));
    EXPECT_NEAR(to_db(results.map->path_gain[0]), traced_db(link), 1);
    EXPECT_NEAR(to_db(results.map->expected_gain[0]), expected_db(link), 1);
  }

  const std::string house = "min: [0, -10, 0], max: [20, 10, 8]";
  const std::string eaves = "min: [-2, -12, 8], max: [22, 12, 8]";
  const std::vector<std::string> hall{"min: [0, -10, 8], max: [20, 10, 8]", "min: [20, -10, 0], max: [20, 10, 8]",
                                      "min: [0, -10, 0], max: [20, -10, 8]", "min: [0, 10, 0], max: [20, 10, 8]"};
  /// Stacked parts, over a passage too narrow for any of the level lines that look for the sky.
  const std::vector<std::string> arcade{"min: [0, -10, 0], max: [40, -1, 7]", "min: [0, 3, 0], max: [40, 10, 7]",
                                        "min: [0, -10, 7], max: [40, 10, 18]", "min: [0, -9, 18], max: [39, 9, 21]"};
};
RUN_ON_EVERY_BACKEND(Overhangs);

TEST_P(Overhangs, LeaveAPointUnderThemOutdoors) {
  expect_open(with_boxes({house, eaves}), -1);
  expect_open(with_boxes(hall), 3);
  expect_open(with_boxes(arcade), 20);
}

TEST_P(Overhangs, LetATransmitterUnderThemOut) {
  for (Scene scene : {with_boxes({house, eaves}), with_boxes(hall, {"receivers.0.position=[3, 1, 1.5]"}),
                      with_boxes(arcade, {"receivers.0.position=[20, 1, 1.5]"})}) {
    std::swap(scene.transmitters[0].position, scene.receivers[0].position);
    scene.map = MapGrid{-60.5, -0.5, 1, 1, 1, 10};
    scene.solver.max_depth = 0;
    const Results results = solve(scene);
    const double free_db = to_db(free_space_gain(length(scene.receivers[0].position - scene.transmitters[0].position)));
    EXPECT_NEAR(traced_db(results.paths->links[0]), free_db, 0.01);
    EXPECT_NEAR(to_db(results.map->path_gain[0]), free_db, 0.05);
  }
}

TEST_P(Overhangs, LeaveTheRoomsBehindThemAsTheyWere) {
  const std::vector<std::string> inside{"receivers.0.position=[6, 1, 1.5]"};
  const Link bare = links_of(with_boxes({house}, inside))[0], shaded = links_of(with_boxes({house, eaves}, inside))[0];
  EXPECT_EQ(shaded.letters(shaded.paths.at(0)), "T");
  EXPECT_NEAR(traced_db(shaded), traced_db(bare), 1);
  EXPECT_NEAR(expected_db(shaded), expected_db(bare), 1);
}

TEST_P(Overhangs, AHallIsReachedThroughItsDoorAndThroughItsWalls) {
  std::vector<std::string> with_door = hall;
  with_door.insert(with_door.end(), {"min: [0, -10, 0], max: [0, 0.3, 8]", "min: [0, 1.3, 0], max: [0, 10, 8]"});
  const Link by_door = links_of(with_boxes(with_door, {"receivers.0.position=[15, 1, 1.5]"}))[0];
  EXPECT_EQ(by_door.letters(by_door.paths.at(0)), "LOS");
  const Link by_wall =
      links_of(with_boxes(hall, {"receivers.0.position=[15, 1, 1.5]", "transmitters.0.position=[80, 0, 10]"}))[0];
  EXPECT_EQ(by_wall.letters(by_wall.paths.at(0)), "T");
}

}  // namespace
}  // namespace rfsim::test
