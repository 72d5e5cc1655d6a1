// What a scene gets without asking.

#include <fmt/core.h>

#include <cmath>

#include "sim/plan/plan.hpp"
#include "tests/prediction/scenes.hpp"

namespace rfsim::test {
namespace {

class Defaults : public WrittenScenes {};
RUN_ON_EVERY_BACKEND(Defaults);

constexpr char kOneKilometre[] = R"(
frequency: 60 GHz
transmitters: [{position: [0, 0, 30]}]
receivers: [[1000, 0, 30]]
map: {center: [1000, 0], size: 2, cell: 2, height: 30}
)";

TEST_P(Defaults, OxygenAbsorbsAt60GHz) {
  const double free_db = to_db(free_space_gain(1000, kSpeedOfLight / 60e9));
  const Scene typed = scene_of(kOneKilometre);
  Scene built = typed;
  built.atmosphere = {};
  for (const Scene& scene : {typed, built}) {
    const Results results = solve(scene);
    EXPECT_NEAR(traced_db(results.paths->links[0]), free_db - 14.7, 0.1);
    EXPECT_NEAR(to_db(results.map->path_gain[0]), free_db - 14.7, 0.1);
  }
  for (const char* setting : {"atmosphere.gas=false", "format_version=1"})
    EXPECT_NEAR(traced_db(links_of(scene_of(kOneKilometre, {setting}))[0]), free_db, 1e-3) << setting;
}

TEST_P(Defaults, AMapLeavesOutTheAirOnlyWhereItWouldNotShow) {
  const Scene near = scene_of(kOneKilometre, {"frequency=3.5 GHz"});
  const MapPlan map = *make_plan(near, {}).map;
  EXPECT_FALSE(plan_trace(near, map, map.sites).has_gas);
  const Results far = solve(scene_of(kOneKilometre, {"frequency=3.5 GHz", "transmitters.0.position=[-49000, 0, 30]"}));
  EXPECT_LT(traced_db(far.paths->links[0]), to_db(free_space_gain(50e3)) - 0.3);
  EXPECT_NEAR(to_db(far.map->path_gain[0]), traced_db(far.paths->links[0]), 0.01);
}

constexpr char kStreet[] = R"(
frequency: 3.5 GHz
prediction: expected
geometry: [{ground: true}]
transmitters: [{position: [0, 0, 15], power: 53 dBm}]
map: {corner: [10, -5], size: [300, 10], cell: 10}
)";

TEST_P(Defaults, TheFieldStrengthNeverLeansOnTheMedian) {
  const auto field_of = [&](const std::vector<std::string>& overrides) {
    const Scene scene = scene_of(kStreet, overrides);
    return network_maps(scene, solve(scene).map.value()).field_v_m;
  };
  const std::vector<float> field = field_of({"solver.rays=4e5"});
  for (const int cell : {6, 14, 29}) {
    const double direct_v_m = std::sqrt(30 * 199.5) / std::hypot(15 + 10 * cell, 13.5);
    EXPECT_GT(field[cell], 0.995 * direct_v_m) << cell;
    EXPECT_LT(field[cell], std::sqrt(2) * direct_v_m) << cell;
  }
  const std::string beams =
      "transmitters.0.antenna={azimuth: 90, array: {cols: 4}, beams: [{azimuth: 0}, {azimuth: 40}]}";
  for (const std::string& setting : {beams, std::string("map.per_transmitter=false")})
    EXPECT_EQ(field_of({setting}), field_of({setting, "prediction=traced"})) << setting;
}

TEST_P(Defaults, NoiseIsThatOfTheOccupiedBandwidth) {
  for (const auto& [carrier, occupied_hz] : {std::pair{"bandwidth: 1.4 MHz, technology: lte", 6 * 180e3},
                                             {"bandwidth: 20 MHz, technology: nr", 106 * 180e3},
                                             {"bandwidth: 125 kHz", 125e3}}) {
    const Scene scene = scene_of(
        kOneKilometre, {fmt::format("transmitters.0={{position: [0, 0, 30], frequency: 868 MHz, {}}}", carrier)});
    const NetworkMaps network = network_maps(scene, solve(scene).map.value());
    EXPECT_NEAR(network.power_dbm[0] - network.sinr_db[0], -173.975 + to_db(occupied_hz) + 7, 1e-3) << carrier;
  }
}

}  // namespace
}  // namespace rfsim::test
