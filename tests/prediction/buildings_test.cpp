#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "tests/prediction/scenes.hpp"

namespace rfsim::test {
namespace {

class Facades : public WrittenScenes {};
RUN_ON_EVERY_BACKEND(Facades);

constexpr char kHouse[] = R"(
frequency: 1800 MHz
buildings: {model: facade}
geometry: [{box: {min: [100, -200, -200], max: [140, 200, 200]}}]
transmitters: [{position: [0, 0, 0]}]
receivers: [{position: [102, 0, 0]}, {position: [122, 0, 0]}, {position: [150, 0, 0]}]
solver: {diffraction: false, over_roof: false}
)";

TEST_P(Facades, LetPowerInByBandAndDepthButNotThrough) {
  struct Band {
    const char *frequency, *entry;
    double wall_db;  ///< 3GPP TR 38.901 V19.2.0 Table 7.4.3-2, less its 5 dB for oblique incidence.
  };
  for (const auto [frequency, entry, wall_db] : {Band{"850 MHz", "traditional", 5.48},
                                                 {"3.5 GHz", "traditional", 7.70},
                                                 {"28 GHz", "traditional", 12.83},
                                                 {"3.5 GHz", "efficient", 22.50},
                                                 {"28 GHz", "efficient", 30.03}}) {
    const Scene scene = scene_of(kHouse, {fmt::format("frequency={}", frequency),
                                          fmt::format("buildings.entry={}", entry), "atmosphere.gas=false"});
    const std::vector<Link> links = links_of(scene);
    const double wavelength_m = kSpeedOfLight / scene.transmitters[0].frequency_hz;
    EXPECT_NEAR(to_db(free_space_gain(102, wavelength_m)) - traced_db(links[0]), wall_db + 1, 0.05) << frequency;
    EXPECT_NEAR(to_db(free_space_gain(122, wavelength_m)) - traced_db(links[1]), wall_db + 11, 0.05) << frequency;
    EXPECT_TRUE(links[2].paths.empty());
  }
  EXPECT_FALSE(links_of(scene_of(kHouse, {"buildings.model=shell"}))[2].paths.empty());
}

TEST_P(Facades, EfficientOnesSpreadLevelsMore) {
  const auto variance = [&](const char* entry) {
    const Scene scene =
        scene_of(kHouse, {entry, "geometry=[{ground: true}, {box: {min: [100, -20, 0], max: [140, 20, 9]}}]",
                          "transmitters.0.position=[0, 0, 9]", "receivers=[[105, 0, 1.5]]", "blend.median_weight=0"});
    const Link link = links_of(scene).front();
    Scene on_median = scene;
    on_median.blend.median_weight = 1;
    const double disagreement_db = expected_db(link) - expected_db(links_of(on_median).front());
    return square(link.prediction_error_db) - square(0.2 * disagreement_db) - square(7);
  };
  EXPECT_NEAR(std::sqrt(variance("buildings.entry=traditional")), 4.4, 0.01);
  EXPECT_NEAR(std::sqrt(variance("buildings.entry=efficient")), 6.5, 0.01);
}

TEST_P(Facades, CostTheSameOnTheWayOut) {
  Scene scene = scene_of(kHouse);
  const double inwards_db = traced_db(links_of(scene)[1]);
  std::swap(scene.transmitters[0].position, scene.receivers[1].position);
  EXPECT_NEAR(traced_db(links_of(scene)[1]), inwards_db, 0.01);
}

TEST_P(Facades, PartsOfABuildingAreOneBuilding) {
  const auto gain_db = [&](const std::string& parts) {
    const std::vector<Link> links = links_of(scene_of(fmt::format(R"(
frequency: 1800 MHz
buildings: {{model: facade}}
geometry: [{{ground: {{size: 800}}}}, {}]
transmitters: [{{position: [0, 0, 25]}}]
receivers: [{{position: [115, 1, 1.5]}}]
)",
                                                                  parts)));
    return std::pair{traced_db(links[0]), expected_db(links[0])};
  };
  const std::string whole = "{box: {min: [100, -20, -1], max: [140, 20, 20]}}";
  const auto [traced, expected] = gain_db(whole);
  const auto nested = gain_db(whole + ", {box: {min: [110, -10, -1], max: [130, 10, 30]}}");
  EXPECT_NEAR(nested.first, traced, 12);
  EXPECT_NEAR(nested.second, expected, 5);
  // The upper floor comes first, and hides the roof under it.
  const auto stacked = gain_db("{box: {min: [101, -19, 20], max: [139, 19, 21]}}, " + whole);
  const auto apart = gain_db("{box: {min: [101, -19, 20.1], max: [139, 19, 21]}}, " + whole);
  EXPECT_NEAR(stacked.first, apart.first, 0.1);
  EXPECT_NEAR(stacked.second, apart.second, 0.1);
}

/// Rows of houses across the way from a mast.
constexpr char kRows[] = R"(
frequency: 2.6 GHz
buildings: {model: facade}
geometry:
  - {ground: {size: 800}, material: medium_dry_ground}
  - box: {min: [60, -150, 0], max: [80, 150, 20]}
  - box: {min: [100, -150, 0], max: [120, 150, 21]}
  - box: {min: [140, -150, 0], max: [160, 150, 18]}
transmitters: [{position: [-60, 0, 16]}]
)";

TEST_P(Facades, TheWaveOverTheRoofsIsMirroredAndScatteredInTheLastStreet) {
  const auto gains_by_letters = [&](double x, const std::vector<std::string>& more) {
    std::vector<std::string> overrides{fmt::format("receivers=[{{position: [{}, 3, 1.5]}}]", x),
                                       "materials.concrete={permittivity: 1, conductivity: 1e7, scattering: 0.6}"};
    overrides.insert(overrides.end(), more.begin(), more.end());
    const Link link = links_of(scene_of(kRows, overrides)).front();
    std::map<std::string, double> gains;
    for (const Path& path : link.paths) gains[link.letters(path)] += path.gain;
    return gains;
  };
  // A metal wall mirrors all that it does not scatter, so the point gets that share of what its image would.
  auto street = gains_by_letters(130, {});
  auto image = gains_by_letters(150, {"geometry.3={box: {min: [0, 300, 0], max: [9, 309, 9]}}"});
  EXPECT_NEAR(to_db(street["OR"]), to_db(image["O"] * (1 - 0.6 * 0.6)), 0.1);
  EXPECT_NEAR(to_db(street["OS"]), to_db(4 * gains_by_letters(130, {"materials.concrete.scattering=0.3"})["OS"]), 0.5);
  EXPECT_EQ(street["TTTT"], 0);
}

TEST_P(Facades, MapsAgreeWithPointsInStreetsAndRooms) {
  const std::string rays = on_gpu() ? "solver.rays=1e8" : "solver.rays=4e5";
  const Scene scene =
      scene_of(kRows, {rays, "solver.smoothing=0", "map={center: [110, 0], size: [100, 10], cell: 10}"});
  const MapResults map = solve(scene).map.value();
  Scene points =
      scene_of(kRows, {"solver.receiver_rays=2048", "receivers=[{position: [0, 0, 1], antenna: {polarization: VH}}]"});
  const Receiver receiver = std::exchange(points.receivers, {}).front();
  constexpr int kPerCell = 5;
  for (int i = 0; i < 10 * kPerCell; ++i)
    points.receivers.emplace_back(receiver).position = {60 + (i + 0.5) * 10 / kPerCell, (i * 2 % kPerCell - 2) * 2.0,
                                                        1.5};
  const std::vector<Link> links = links_of(points);
  for (int cell = 0; cell < 10; ++cell) {
    double mean = 0;
    for (int i = 0; i < kPerCell; ++i) mean += link_statistics(links[cell * kPerCell + i]).gain / kPerCell;
    EXPECT_NEAR(to_db(map.path_gain[cell]), to_db(mean), 1 + 2 * map.error_db[cell]) << cell;
  }
}

TEST_P(Facades, EveryCellOfATownHasALevelThatRepeats) {
  const Scene scene = scene_of(R"(
frequency: 3.5 GHz
prediction: expected
geometry: [{city: {blocks: [2, 2], seed: 3}}]
transmitters: [{position: [0, 0, 30]}]
map: {cell: 8}
)");
  const MapResults map = solve(scene).map.value();
  EXPECT_GT(std::ranges::count(map.indoor, 1), 100);
  EXPECT_TRUE(std::ranges::all_of(map.path_gain, [](float gain) { return gain > 0 && gain < 1; }));
  EXPECT_TRUE(std::ranges::all_of(map.expected_gain, [](float gain) { return gain > 1e-17 && gain < 1; }));
  const MapResults again = Simulator(scene, open_another()).solve().map.value();
  EXPECT_EQ(again.path_gain, map.path_gain);
  EXPECT_EQ(again.expected_gain, map.expected_gain);
  EXPECT_EQ(again.prediction_error_db, map.prediction_error_db);
}

class Rooms : public WrittenScenes {
 protected:
  static std::string ten_walls() {
    std::string text = R"(
frequency: 2.4 GHz
materials: {plasterboard: {thickness: 10 cm}}
transmitters: [{position: [0, 0, 1.5]}]
receivers: [{position: [43, 0, 1.5]}]
map: {center: [43, 0], size: 2, cell: 2, height: 1}
geometry:
  - {box: {min: [-5, -20, 3], max: [50, 20, 3]}, material: concrete}
)";
    for (int x = 4; x <= 40; x += 4)
      text += fmt::format("  - {{box: {{min: [{0}, -200, -200], max: [{0}, 200, 200]}}, material: plasterboard}}\n", x);
    return text;
  }
};
RUN_ON_EVERY_BACKEND(Rooms);

TEST_P(Rooms, WithoutAGivenDepthRaysGoOnThroughTenWalls) {
  const Results results =
      solve(scene_of(ten_walls(), {"solver.rays=2e5", "solver.reflection=false", "solver.diffraction=false"}));
  const Link& link = results.paths->links[0];
  ASSERT_EQ(link.paths.size(), 1);
  EXPECT_EQ(link.letters(link.paths[0]), "TTTTTTTTTT");
  EXPECT_NEAR(to_db(results.map->path_gain[0]), traced_db(link), 0.5);

  const Results all = solve(scene_of(ten_walls(), {"solver.rays=1e5"}));
  const Link& among_others = all.paths->links[0];
  EXPECT_EQ(among_others.letters(among_others.paths.front()), "TTTTTTTTTT");
  EXPECT_GT(to_db(all.map->path_gain[0]), traced_db(link) - 1);
}

TEST_P(Rooms, AGivenDepthOrTheFirstFormatCountsEveryWall) {
  for (const char* setting : {"solver.max_depth=5", "format_version=1"}) {
    const Results results = solve(scene_of(ten_walls(), {setting, "solver.diffraction=false"}));
    EXPECT_TRUE(results.paths->links[0].paths.empty()) << setting;
    EXPECT_EQ(results.map->path_gain[0], 0) << setting;
  }
}

TEST_P(Rooms, BrickHasItsOwnBandAbove100GHz) {
  const Scene scene = scene_of(R"(
frequency: 140 GHz
materials: {brick: {thickness: 10 cm}}
geometry: [{box: {min: [1, -50, -50], max: [1, 50, 50]}, material: brick}]
transmitters: [{position: [0, 0, 0]}]
receivers: [{position: [2, 0, 0]}]
solver: {diffraction: false, over_roof: false}
)");
  const Results results = solve(scene);
  EXPECT_NEAR(to_db(free_space_gain(2, kSpeedOfLight / 140e9)) - traced_db(results.paths->links[0]), 114.5, 0.1);
  EXPECT_TRUE(results.warnings.empty());
}

}  // namespace
}  // namespace rfsim::test
