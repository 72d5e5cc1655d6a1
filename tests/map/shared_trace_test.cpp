#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>

#include "geometry/import/city.hpp"
#include "sim/map/kernel/departure.hpp"
#include "sim/network/site_layers.hpp"
#include "sim/physics/antenna.hpp"
#include "tests/map/expectations.hpp"

namespace rfsim::test {
namespace {

Transmitter sector_at(Vec3d position, double azimuth_deg) {
  Transmitter sector = transmitter_at(position);
  sector.power_dbm = 43;
  sector.antenna.pattern = Pattern::sector;
  sector.antenna.sector.front_to_back_db = 25;
  sector.antenna.azimuth_deg = azimuth_deg;
  sector.antenna.downtilt_deg = 6;
  return sector;
}

/// Three sectors on each mast, in a town of facades, with every mechanism and few rays.
Scene sectors_in_town(const std::vector<Vec3d>& masts = {{0, 0, 35}}) {
  Scene scene = empty_scene();
  const Model town = generate_city({.blocks_x = 2, .blocks_y = 2});
  for (const Part& part : town.parts) add_material(scene, part.material);
  scene.mesh = std::make_shared<Mesh>(town.mesh);
  scene.buildings.model = BuildingModel::facade;
  scene.transmitters.clear();
  for (const Vec3d mast : masts) {
    for (const double azimuth : {10, 130, 250}) scene.transmitters.push_back(sector_at(mast, azimuth));
  }
  switch_everything_on(scene);
  scene.map_delay_spread = false;
  scene.map = centered_map(200, 200, 10);
  scene.solver.rays = 10'000;
  return scene;
}

Scene three_masts() {
  return sectors_in_town({{0, 0, 35}, {100, 0, 30}, {0, -100, 40}});
}

void expect_same_bits(const std::vector<float>& a, const std::vector<float>& b) {
  ASSERT_EQ(a.size(), b.size());
  EXPECT_EQ(std::memcmp(a.data(), b.data(), a.size() * sizeof(float)), 0);
}

TEST(Departures, KeepTheirPowerAndAFaintDistantOne) {
  std::mt19937 random(3);
  std::uniform_real_distribution<float> uniform(-1, 1);
  Departures gathered{};
  float total = 0;
  for (int i = 0; i < 400; ++i) {
    const float weight = i == 100 ? 0.05F : 1 + uniform(random);
    gathered.add({weight, Bearing::of({i == 100 ? -1.F : 1.F, 0.2F * uniform(random), 0.05F * uniform(random)})});
    total += weight;
  }
  EXPECT_NEAR(gathered.total(), total, 1e-5 * total);
  const auto behind =
      std::ranges::find_if(gathered.of, [](Departure each) { return each.bearing.direction().x < -0.9F; });
  ASSERT_NE(behind, std::end(gathered.of));
  EXPECT_FLOAT_EQ(behind->weight, 0.05F);
}

TEST(Departures, ASlotPicksInProportionToTheTerms) {
  constexpr uint32_t kTrials = 4000;
  const Bearing strong{100, 0}, faint{101, 0};
  uint32_t picked = 0;
  for (uint32_t trial = 0; trial < kTrials; ++trial) {
    std::vector<uint64_t> picks(DepartureSlots::kPerCell), bins(picks.size() * ExactSums::kBins);
    const DepartureSlots slots{picks.data(), bins.data()};
    slots.add(0, strong, 3e-9F, subkey(trial, 0));
    slots.add(0, faint, 1e-9F, subkey(trial, 1));
    picked += static_cast<uint16_t>(std::ranges::max(picks)) == faint.azimuth ? 1 : 0;
  }
  EXPECT_NEAR(picked, kTrials / 4.0, 4 * std::sqrt(kTrials * 0.25 * 0.75));
}

TEST_P(Map, SectorsOfAMastHaveOnlyTheSinrThatTheirAntennasGive) {
  for (const Prediction prediction : {Prediction::traced, Prediction::expected}) {
    Scene scene = sectors_in_town();
    scene.prediction = prediction;
    for (Transmitter& sector : scene.transmitters) sector.antenna.downtilt_deg = 16;
    const Results results = solve(scene);
    EXPECT_EQ(results.rays, scene.solver.rays);
    const std::vector<float>& sinr = results.map->network->sinr_db;
    const float most =
        std::accumulate(sinr.begin(), sinr.end(), -kFar, [](float a, float b) { return std::fmax(a, b); });
    EXPECT_LE(most, 25 - to_db(2) + 1e-3);
    EXPECT_GT(most, 12);

    for (Transmitter& sector : scene.transmitters) sector.antenna.downtilt_deg += 0.1;
    const NetworkMaps tilted = *solve(scene).map->network;
    for (size_t cell = 0; cell < sinr.size(); ++cell) {
      ASSERT_EQ(std::isnan(sinr[cell]), std::isnan(tilted.sinr_db[cell]));
      ASSERT_FALSE(std::abs(tilted.sinr_db[cell] - sinr[cell]) > 1) << cell;
      ASSERT_FALSE(std::abs(tilted.rsrp_dbm[cell] - results.map->network->rsrp_dbm[cell]) > 1) << cell;
    }
  }
}

TEST_P(Map, ASharedTraceGivesEachSectorItsDirectAndImagePower) {
  Scene scene = empty_scene();
  const uint32_t metal = add_material(scene, "metal");
  edit_mesh(scene, [&](Mesh& mesh) {
    mesh.add_quad({60, -300, -100}, {60, 300, -100}, {60, 300, 100}, {60, -300, 100}, metal);
  });
  scene.transmitters = {sector_at({0, 0, 12}, 90), sector_at({0, 0, 12}, 210), sector_at({0, 0, 12}, 330)};
  scene.map = centered_map(100, 100, 5);
  scene.solver.rays = 2'000'000;
  const MapResults map = solve_map(scene);
  const auto gain_to = [](const Transmitter& sector, Vec3d point) {
    const Vec3d way = point - sector.position;
    return beam_gain(antenna_model(sector.antenna, nullptr), normalized(way)) * free_space_gain(length(way));
  };
  size_t close = 0;
  for (size_t i = 0; i < map.path_gain.size(); ++i) {
    const size_t cell = i % map.grid.cells();
    double exact = 0;
    for (int point = 0; point < 64; ++point) {
      const int across = point % 8, up = point / 8;
      const double x = map.grid.center_x(cell % 20) + (across - 3.5) * 5 / 8,
                   y = map.grid.center_y(cell / 20) + (up - 3.5) * 5 / 8;
      for (const double image_x : {x, 120 - x})
        exact += gain_to(scene.transmitters[i / map.grid.cells()], {image_x, y, 1.5}) / 64;
    }
    const double gap_db = std::abs(to_db(map.path_gain[i] / exact));
    EXPECT_LT(gap_db, 1) << i;
    close += gap_db < 0.3 ? 1 : 0;
  }
  EXPECT_GT(close, 0.9 * map.path_gain.size());
}

TEST_P(Map, ASharedTraceAgreesWithEachAntennasOwn) {
  Scene scene = sectors_in_town();
  scene.solver.rays = on_gpu() ? 20'000'000 : 200'000;
  const MapResults shared = solve_map(scene);
  scene.solver.shared_trace = false;
  scene.solver.seed = 1;
  const MapResults own = solve_map(scene);
  std::vector<double> gaps_db;
  size_t within_errors = 0;
  for (size_t i = 0; i < own.path_gain.size(); ++i) {
    if (own.indoor[i % own.grid.cells()] != 0 || !(own.path_gain[i] > 0)) continue;
    gaps_db.push_back(to_db(shared.path_gain[i] / own.path_gain[i]));
    within_errors += std::abs(gaps_db.back()) < 2 * std::hypot(shared.error_db[i], own.error_db[i]) + 0.1 ? 1 : 0;
  }
  std::ranges::sort(gaps_db);
  EXPECT_NEAR(gaps_db[gaps_db.size() / 2], 0, 0.25);
  EXPECT_GT(within_errors, 0.88 * gaps_db.size());
}

TEST_P(Map, AntennasAndPowersChangeWithoutTracingAndAsAFreshSolveHasThem) {
  Scene scene = three_masts();
  Simulator simulator(scene, backend);
  EXPECT_EQ(simulator.solve().map->sites.traced, 3U);
  const std::vector<std::function<void(Transmitter&)>> changes{[](Transmitter& tx) { tx.antenna.downtilt_deg = 11; },
                                                               [](Transmitter& tx) { tx.antenna.azimuth_deg = 77; },
                                                               [](Transmitter& tx) { tx.power_dbm = 20; },
                                                               [](Transmitter& tx) {
                                                                 tx.antenna.sector = {15, 90, 14, 20, 3};
                                                               }};
  for (const auto& change : changes) {
    change(scene.transmitters[4]);
    simulator.set_scene(scene);
    const Results reused = simulator.solve(), fresh = solve(scene);
    EXPECT_EQ(reused.rays, 0U);
    expect_same_bits(reused.map->path_gain, fresh.map->path_gain);
    expect_same_bits(reused.map->network->sinr_db, fresh.map->network->sinr_db);
  }
  scene.transmitters[8].position.z += 1;
  simulator.set_scene(scene);
  EXPECT_EQ(simulator.solve().map->sites.traced, 1U);
  EXPECT_EQ(simulator.solve().map->sites.reused, 0U);
  scene.materials[0].thickness_m = 0.3;
  simulator.set_scene(scene);
  EXPECT_EQ(simulator.solve().map->sites.reused, 0U);
}

TEST_P(Map, BeamsServeByTheBestAndDoNotInterfereWithEachOther) {
  Scene scene = sectors_in_town();
  scene.transmitters.resize(1);
  scene.solver.shared_trace = true;
  Antenna& antenna = scene.transmitters[0].antenna;
  antenna.pattern = Pattern::tr38901;
  antenna.array = {2, 8};
  const std::vector<Steering> beams{{-40, 5}, {0, 5}, {40, 15}};
  std::vector<std::vector<float>> alone;
  for (const Steering& beam : beams) {
    antenna.steering = beam;
    alone.push_back(solve_map(scene).path_gain);
  }
  antenna.steering.reset();
  antenna.beams = beams;
  const MapResults map = solve_map(scene);
  const NetworkMaps network = network_maps(scene, map);
  for (size_t cell = 0; cell < map.path_gain.size(); ++cell) {
    if (network.best_server[cell] < 0) continue;
    EXPECT_FLOAT_EQ(map.path_gain[cell], std::max({alone[0][cell], alone[1][cell], alone[2][cell]}));
    EXPECT_FLOAT_EQ(map.path_gain[cell], alone[network.best_beam[cell]][cell]);
    EXPECT_FLOAT_EQ(map.mean_beam_gain[cell], (alone[0][cell] + alone[1][cell] + alone[2][cell]) / 3);
    EXPECT_NEAR(network.sinr_db[cell], network.power_dbm[cell] - noise_power_dbm(51 * 12 * 30e3, 7), 1e-3);
  }
  EXPECT_THAT(network.best_beam, testing::IsSupersetOf({0, 1, 2}));
}

TEST_P(Map, StreamingGivesTheNetworkThatTheLayersDo) {
  Scene scene = three_masts();
  const MapResults dense = solve_map(scene);
  scene.map_options.per_transmitter = false;
  const MapResults streamed = solve_map(scene);
  EXPECT_TRUE(streamed.path_gain.empty());
  expect_same_bits(streamed.network->sinr_db, dense.network->sinr_db);
  const NetworkMaps on_host = network_maps(scene, dense);
  EXPECT_THAT(streamed.network->sinr_db, testing::Pointwise(testing::NanSensitiveFloatNear(1e-3), on_host.sinr_db));
}

TEST_P(Map, AReachKeepsItsCellsAndBoundsWhatItLeavesOut) {
  Scene scene = empty_scene();
  scene.transmitters.clear();
  for (int site = 0; site < 49; ++site) {
    const int column = site % 7, row = site / 7;
    scene.transmitters.push_back(transmitter_at({100.0 * (column - 3), 100.0 * (row - 3), 20}));
  }
  scene.map = centered_map(700, 700, 20);
  const MapResults whole = solve_map(scene);
  scene.map_options.reach_m = 200;
  const MapResults cut = solve_map(scene);
  std::vector<double> losses_db;
  for (size_t cell = 0; cell < cut.grid.cells(); ++cell) {
    ASSERT_NEAR(cut.network->rsrp_dbm[cell], whole.network->rsrp_dbm[cell], 0.2);
    losses_db.push_back(cut.network->sinr_db[cell] - whole.network->sinr_db[cell]);
  }
  std::ranges::sort(losses_db);
  // In free space the bound is met.
  EXPECT_NEAR(cut.left_out.median_db, losses_db[losses_db.size() / 2], 0.1);
  EXPECT_GT(cut.left_out.median_db, 0.5);
  EXPECT_LT(cut.left_out.traced_share, 0.4);
  EXPECT_EQ(whole.left_out.traced_share, 1);
}

class SitesInMemory final : public SiteStore {
 public:
  bool has(size_t number) override { return sites.contains(number); }
  std::vector<uint64_t> load(size_t number) override { return sites.at(number); }
  void save(size_t number, std::vector<uint64_t> words) override { sites[number] = std::move(words); }

  std::map<size_t, std::vector<uint64_t>> sites;
};

TEST_P(Map, StoredSitesGiveTheSameBytes) {
  Scene scene = three_masts();
  scene.prediction = Prediction::expected;
  scene.map_options.more_heights_m = {10};
  SitesInMemory store;
  const Results whole = Simulator(scene, backend).solve({.progress = {}, .store = &store});
  ASSERT_EQ(store.sites.size(), 6U);
  store.sites.erase(1);
  const Results resumed = Simulator(scene, backend).solve({.progress = {}, .store = &store});
  EXPECT_EQ(resumed.rays, scene.solver.rays);
  EXPECT_EQ(resumed.map->sites.resumed, 2U);
  expect_same_bits(resumed.map->expected_gain, whole.map->expected_gain);
  expect_same_bits(resumed.map->network->sinr_db, whole.map->network->sinr_db);
  expect_same_bits(resumed.more_heights[0].network->sinr_db, whole.more_heights[0].network->sinr_db);
}

}  // namespace
}  // namespace rfsim::test
