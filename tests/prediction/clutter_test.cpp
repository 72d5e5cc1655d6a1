#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "tests/prediction/scenes.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

/// Summed over the paths with these interactions.
double gain_of(const Link& link, const std::string& letters) {
  double gain = 0;
  for (const Path& path : link.paths) gain += link.letters(path) == letters ? path.gain : 0;
  return gain;
}

class TownClutter : public WrittenScenes {};
RUN_ON_EVERY_BACKEND(TownClutter);

/// Clutter everywhere, 10 m high.
constexpr char kEvenClutter[] = R"(
frequency: 3.5 GHz
clutter: town
atmosphere: {gas: false}
geometry: [{ground: {size: 3000}}]
transmitters: [{position: [0, 0, 100]}]
receivers: [{position: [900, 0, 1.5], antenna: {polarization: VH}}]
map: {center: [900, 0], size: 2, cell: 2}
)";

TEST_P(TownClutter, TakesItsLossForEachMetreUpToALimit) {
  std::mt19937 random(3);
  std::uniform_real_distribution<double> unit(0, 1);
  int at_limit = 0;
  constexpr int kCases = 12;
  for (int i = 0; i < kCases; ++i) {
    const double ghz = 0.5 * std::pow(100, unit(random)), mast_m = 12 * std::pow(30, unit(random));
    const bool is_leafy = i % 3 == 0;
    const Results results =
        solve(scene_of(kEvenClutter, {fmt::format("frequency={} GHz", ghz), is_leafy ? "clutter=leafy" : "clutter=town",
                                      fmt::format("transmitters.0.position=[0, 0, {}]", mast_m),
                                      "solver.reflection=false", "solver.scattering=false"}));
    const double distance_m = std::hypot(900, mast_m - 1.5), depth_m = distance_m * 8.5 / (mast_m - 1.5);
    const double loss_db = (is_leafy ? 0.28 : 0.14) * std::pow(ghz, 0.284) * depth_m;
    const double most_db = 33 - 2 * std::log10(1 + 1e4 / std::pow(ghz, 5));
    at_limit += loss_db > most_db ? 1 : 0;
    const double wanted_db = to_db(free_space_gain(distance_m, kSpeedOfLight / ghz / 1e9)) - std::min(loss_db, most_db);
    EXPECT_NEAR(traced_db(results.paths->links[0]), wanted_db, 0.02) << i;
    EXPECT_NEAR(to_db(results.map->path_gain[0]), wanted_db, 0.1) << i;
  }
  EXPECT_GT(at_limit, 0);
  EXPECT_LT(at_limit, kCases);
}

TEST_P(TownClutter, ScattersAShareOfTheWaveAboveItFromAllRound) {
  // So dense that little of the wave gets down to the ground.
  const Results results = solve(scene_of(kEvenClutter, {"solver.direct=false", "solver.reflection=false",
                                                        "solver.rays=1e5", "clutter_model.density=100"}));
  const Link& link = results.paths->links[0];
  // At the ground, half of the wave scatters, after the most that it can lose.
  const double wanted_db =
      to_db(free_space_gain(std::hypot(900, 85)) * (std::pow(10, -2.1) + std::pow(10, -3.034) / 2));
  EXPECT_NEAR(to_db(gain_of(link, "S")), wanted_db, 0.2);
  EXPECT_NEAR(to_db(results.map->path_gain[0]), wanted_db, 0.3);
  EXPECT_GT(link_statistics(link).arrival_azimuth_spread_deg, 100);
  // A point at r and an angle a from the way to the mast adds r (1 - cos a), for an r of 64 m on average.
  EXPECT_NEAR(link_statistics(link).delay_spread_s, 195e-9, 20e-9);

  const Scene above = scene_of(kEvenClutter, {"receivers.0.position=[900, 0, 16]", "map=null"});
  EXPECT_EQ(gain_of(links_of(above)[0], "S"), 0);
}

TEST_P(TownClutter, ScattersHalfOfWhatItTakesOnTheLastTenMetres) {
  for (const double ghz : {0.8, 3.5, 28.0}) {
    // From so steeply above that the wave at the ground outweighs that of the canopy.
    const Results results =
        solve(scene_of(kEvenClutter, {fmt::format("frequency={} GHz", ghz), "transmitters.0.position=[900, 0, 1002]",
                                      "solver.direct=false", "solver.reflection=false", "solver.rays=1e5"}));
    const auto kept_after = [&](double metres) { return std::pow(10, -0.014 * std::pow(ghz, 0.284) * metres); };
    const double share = kept_after(8) * (1 - kept_after(10)) / 2 + std::pow(10, -2.1);
    const double wanted_db = to_db(free_space_gain(1000, kSpeedOfLight / ghz / 1e9) * share);
    EXPECT_NEAR(to_db(gain_of(results.paths->links[0], "S")), wanted_db, 0.4) << ghz;
    EXPECT_NEAR(to_db(results.map->path_gain[0]), wanted_db, 0.3) << ghz;
  }
}

TEST_P(TownClutter, ScatterersStayWhereTheyAre) {
  const std::vector<Link> links = links_of(
      scene_of(kEvenClutter, {"receivers=[[900, 0, 1.5], [900.001, 0, 1.5]]", "map=null", "solver.paths_per_link=1000",
                              "solver.direct=false", "solver.reflection=false"}));
  ASSERT_GT(links[0].paths.size(), 150);
  std::complex<double> product;
  for (const Path& here : links[0].paths) {
    for (const Path& there : links[1].paths) {
      if (links[0].points(here) == links[1].points(there)) product += here.ports[0] * std::conj(there.ports[0]);
    }
  }
  EXPECT_GT(std::abs(product) / link_statistics(links[0]).gain, 0.997);
}

constexpr char kLeafyTown[] = R"(
frequency: 2.6 GHz
clutter: leafy
buildings: {model: facade}
geometry:
  - {ground: {size: 800}, material: medium_dry_ground}
  - box: {min: [60, -150, 0], max: [80, 150, 7]}
  - box: {min: [100, -150, 0], max: [120, 150, 7]}
transmitters: [{position: [-60, 0, 16], antenna: {pattern: tr38901, azimuth: 80}}]
map: {center: [80, 0], size: [120, 10], cell: 10}
)";

/// Twelve pixels in a row, from `west_m` on, beside five receivers in each. Gives the receivers' links.
template <class Solve>
std::vector<Link> expect_map_of_points(const Solve& solve_with, double west_m, double height_m, bool on_gpu) {
  constexpr int kCells = 12, kPerCell = 5;
  const MapResults map =
      solve_with({on_gpu ? "solver.rays=1e8" : "solver.rays=4e5", "solver.smoothing=0",
                  fmt::format("map.center=[{}, 0]", west_m + 60), fmt::format("map.height={}", height_m)})
          .map.value();
  std::string receivers;
  for (int i = 0; i < kCells * kPerCell; ++i)
    receivers += fmt::format("{{position: [{}, {}, {}], antenna: {{polarization: VH}}}},", west_m + 2 * i + 1,
                             (i * 2 % kPerCell - 2) * 2, height_m);
  std::vector<Link> links =
      solve_with({"map=null", "solver.receiver_rays=2048", "receivers=[" + receivers + "]"}).paths->links;
  double difference_db = 0;
  for (int cell = 0; cell < kCells; ++cell) {
    double mean = 0;
    for (int i = 0; i < kPerCell; ++i) mean += link_statistics(links[cell * kPerCell + i]).gain / kPerCell;
    EXPECT_NEAR(to_db(map.path_gain[cell]), to_db(mean), 0.7 + 2 * map.error_db[cell]) << cell;
    difference_db += to_db(map.path_gain[cell] / mean) / kCells;
  }
  EXPECT_NEAR(difference_db, 0, 0.4);
  return links;
}

TEST_P(TownClutter, MapsAgreeWithPointsInStreetsAndRooms) {
  expect_map_of_points(
      [&](const std::vector<std::string>& overrides) { return solve(scene_of(kLeafyTown, overrides)); }, 20, 1.5,
      on_gpu());
}

TEST_P(TownClutter, MapsAgreeWithPointsWhereTheStreetIsTheTransmitters) {
  struct Case {
    double x;
    const char *setting, *letters;
  };
  // Between the rows, in the far one, and behind it.
  for (const Case each : {Case{90, "solver.scattering=false", "RO"},
                          {104, "solver.scattering=false", "TO"},
                          {150, "clutter_model.scattering=20", "S"},
                          {104, "clutter_model.scattering=20", "TS"}}) {
    SCOPED_TRACE(each.letters);
    const auto solve_with = [&](std::vector<std::string> overrides) {
      overrides.insert(overrides.end(),
                       {each.setting, "solver.diffraction=false",
                        fmt::format("transmitters.0.position=[{}, 0, 1.5]", each.x), "transmitters.0.antenna.roll=35"});
      return solve(scene_of(kLeafyTown, overrides));
    };
    const Link link = expect_map_of_points(solve_with, -300, 16, on_gpu()).front();
    EXPECT_GT(gain_of(link, each.letters), link_statistics(link).gain / 2);
  }
}

TEST_P(TownClutter, SwappingTheEndsChangesNoCoherentPath) {
  Scene scene =
      scene_of(kLeafyTown, {"map=null", "transmitters=[{position: [-60, 0, 16]}]", "receivers=[[40, 30, 1.5]]",
                            "solver.scattering=false", "solver.rays=2e5", "solver.receiver_rays=20000"});
  const double downlink_db = traced_db(links_of(scene)[0]);
  EXPECT_LT(downlink_db, to_db(free_space_gain(105, kSpeedOfLight / 2.6e9)) - 15);
  std::swap(scene.transmitters[0].position, scene.receivers[0].position);
  EXPECT_NEAR(traced_db(links_of(scene)[0]), downlink_db, 0.1);
}

/// Only the paths by way of the scatterers 15 m up, which are no random samples.
Link off_canopy(Link link) {
  std::erase_if(link.paths, [&](const Path& path) {
    return std::ranges::none_of(link.points(path), [](Vec3d point) { return std::abs(point.z - 15) < 1e-3; });
  });
  return link;
}

TEST_P(TownClutter, AnUplinkHasThePathsOfItsDownlink) {
  // Before the first row, in it, between the rows, in the second and behind it.
  for (const double x : {40, 65, 90, 104, 140}) {
    SCOPED_TRACE(x);
    const Scene scene = scene_of(
        kLeafyTown,
        {"map=null", "solver.rays=2e5", "solver.receiver_rays=4096", "solver.paths_per_link=100000",
         fmt::format("receivers=[{{position: [{}, 30, 1.5], antenna: {{pattern: half_wave_dipole, roll: 35}}}}]", x)});
    const Link down = links_of(scene)[0];
    const Link up = links_of(swapped(scene))[0];
    EXPECT_NEAR(traced_db(up), traced_db(down), 0.3);
    EXPECT_NEAR(link_statistics(up).delay_spread_s / link_statistics(down).delay_spread_s, 1, 0.1);
    expect_same_paths(off_canopy(down), off_canopy(up), true);
  }
}

TEST_P(TownClutter, DoesNotLowerTheFieldStrength) {
  for (const char* estimator : {"solver.sampling=learned", "solver.sampling=aimed", "solver.shared_trace=true"}) {
    const auto networks = [&](const char* clutter) {
      const Scene scene =
          scene_of(kLeafyTown, {estimator, clutter, "solver.rays=3e5", "clutter_model.scattering=-100",
                                "solver.smoothing=0", "map={center: [30, 0], size: [60, 20], cell: 20}"});
      return network_maps(scene, solve(scene).map.value());
    };
    const NetworkMaps leafy = networks("clutter=leafy"), bare = networks("clutter=none");
    for (size_t cell = 0; cell < bare.field_v_m.size(); ++cell) {
      EXPECT_LT(leafy.path_gain_db[cell], bare.path_gain_db[cell] - 10) << estimator;
      EXPECT_NEAR(2 * to_db(leafy.field_v_m[cell] / bare.field_v_m[cell]), 0, 0.3) << estimator;
    }
  }
}

TEST_P(TownClutter, TheLineOfAStreetIsClear) {
  const std::string street = R"(
frequency: 28 GHz
prediction: expected
geometry: [{city: {blocks: [8, 8]}}]
transmitters: [{position: [0, 0, 8]}]
receivers: [[50, 0, 1.5], [100, 0, 1.5], [200, 0, 1.5], [350, 0, 1.5], [200, 0, 8], [300, 8, 1.5], [-8, -330, 1.5]]
)";
  for (const auto& [ghz, seed] : {std::pair(28.0, 1), {3.5, 1}, {28.0, 2}, {28.0, 3}}) {
    const std::vector<std::string> place{fmt::format("frequency={} GHz", ghz),
                                         fmt::format("geometry.0.city.seed={}", seed)};
    Scene scene = scene_of(street, place);
    const std::vector<Link> links = links_of(scene);
    scene.clutter = Clutter::none;
    const std::vector<Link> bare = links_of(scene);
    for (size_t i = 0; i < links.size(); ++i) {
      // 3GPP TR 38.901 Table 7.4.1-1, UMi in sight.
      const double distance_m = length(scene.receivers[i].position - scene.transmitters[0].position);
      const double umi_db = -32.4 - 21 * std::log10(distance_m) - 20 * std::log10(ghz);
      EXPECT_GT(expected_db(links[i]), umi_db - 5) << ghz << " GHz, town " << seed << ", receiver " << i;
      EXPECT_LE(expected_db(links[i]), traced_db(bare[i])) << ghz << " GHz, town " << seed << ", receiver " << i;
    }
  }
}

TEST_P(TownClutter, OneBuildingMakesNoTownAndItsCourtyardStaysDark) {
  const std::string house = R"(
frequency: 28 GHz
prediction: expected
buildings: {model: facade}
geometry:
  - {ground: true}
  - box: {min: [20, -30, 0], max: [42, 30, 24]}
  - box: {min: [58, -30, 0], max: [80, 30, 24]}
  - box: {min: [42, -30, 0], max: [58, -8, 24]}
  - box: {min: [42, 8, 0], max: [58, 30, 24]}
transmitters: [{position: [0, 0, 6]}]
receivers: [[50, 0, 1.5], [-300, 0, 1.5]]
)";
  for (const char* mast : {"transmitters.0.position=[0, 0, 6]", "transmitters.0.position=[0, 0, 15]"}) {
    const std::vector<Link> links = links_of(scene_of(house, {mast}));
    EXPECT_LT(expected_db(links[0]), -140) << mast;
    EXPECT_NEAR(expected_db(links[1]), -113, 5) << mast;
  }
}

TEST_P(TownClutter, WoodsLevelOffAtMillimetreWavesAndTheirTopsScatter) {
  const std::string wood = R"(
frequency: 28 GHz
atmosphere: {gas: false}
geometry: [{ground: {size: 2000}}]
vegetation: [{box: {min: [300, -300, -2], max: [900, 300, 12]}}]
transmitters: [{position: [0, 0, 60]}]
receivers: [{position: [600, 0, 1.5], antenna: {polarization: VH}}]
map: {center: [600, 0], size: 2, cell: 2}
solver: {reflection: false}
)";
  const Results results = solve(scene_of(wood, {"solver.rays=1e5"}));
  const Link& link = results.paths->links[0];
  const double free_db = to_db(free_space_gain(603, kSpeedOfLight / 28e9));
  EXPECT_NEAR(to_db(gain_of(link, "LOS")), free_db - 34.1, 0.05);
  EXPECT_NEAR(to_db(gain_of(link, "S")), free_db - 21, 0.3);
  EXPECT_NEAR(to_db(results.map->path_gain[0]), traced_db(link), 0.3);
  EXPECT_EQ(gain_of(links_of(scene_of(wood, {"vegetation.0.loss=0.1"}))[0], "S"), 0);
}

class Furniture : public WrittenScenes {};
RUN_ON_EVERY_BACKEND(Furniture);

constexpr char kHall[] = R"(
frequency: 5 GHz
clutter: furnished
atmosphere: {gas: false}
geometry:
  - {box: {min: [-30, -30, 0], max: [30, 30, 6]}, material: concrete}
  - {box: {min: [10, -30, 0], max: [10, 30, 6]}, material: plasterboard}
transmitters: [{position: [-20, 0, 3]}]
receivers:
  - {position: [0, 0, 3], antenna: {polarization: VH}}
  - {position: [20, 0, 3], antenna: {polarization: VH}}
map: {center: [10, 0], size: [22, 2], cell: 2, height: 3, delay_spread: true}
materials: {concrete: {rough: false}, plasterboard: {rough: false}}
solver: {reflection: false, diffraction: false}
)";

TEST_P(Furniture, AbsorbsAndRingsWithAsMuchPowerAsComesStraight) {
  const Results results = solve(scene_of(kHall, {"solver.rays=1e6"}));
  const Link &near = results.paths->links[0], &behind_wall = results.paths->links[1];
  EXPECT_NEAR(to_db(gain_of(near, "LOS")), to_db(free_space_gain(20, kSpeedOfLight / 5e9)) - 2, 0.01);
  EXPECT_NEAR(to_db(gain_of(near, "S") / gain_of(near, "LOS")), 0, 0.7);
  EXPECT_NEAR(to_db(gain_of(behind_wall, "TS") / gain_of(behind_wall, "T")), 0, 0.7);
  for (const auto& [link, cell] : {std::pair(&near, 0), {&behind_wall, 10}}) {
    // Half of the power at once, and half decaying with 13 ns from 2 ns on.
    EXPECT_NEAR(link_statistics(*link).delay_spread_s, 12e-9, 1.5e-9);
    EXPECT_NEAR(results.map->delay_spread_ns[cell], 12, 1.5);
    EXPECT_NEAR(to_db(results.map->path_gain[cell]), traced_db(*link), 0.5);
  }
}

TEST_P(Furniture, StandsOnlyUnderTheCeilingAndMeshesHaveNoneUnlessTheyAsk) {
  const Link outdoors =
      links_of(scene_of(kHall, {"transmitters.0.position=[-60, 0, 3]", "receivers=[[-35, 0, 3]]"}))[0];
  EXPECT_NEAR(traced_db(outdoors), to_db(free_space_gain(25, kSpeedOfLight / 5e9)), 0.01);
  const Link bare = links_of(scene_of(kHall, {"clutter=null"}))[0];
  EXPECT_NEAR(traced_db(bare), to_db(free_space_gain(20, kSpeedOfLight / 5e9)), 0.01);
}

}  // namespace
}  // namespace rfsim::test
