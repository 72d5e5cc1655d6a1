#include "rfsim/results.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <random>

namespace rfsim {
namespace {

struct NetworkCase {
  Scene scene;
  MapResults map;

  /// A 30 dBm transmitter with these gains along one row of cells.
  Transmitter& add(const std::vector<float>& gains) {
    map.grid.rows = 1;
    map.grid.columns = gains.size();
    map.path_gain.insert(map.path_gain.end(), gains.begin(), gains.end());
    ++map.transmitters;
    map.error_db.resize(map.path_gain.size(), static_cast<float>(map.transmitters));
    map.line_of_sight.resize(map.path_gain.size(), map.transmitters % 2);
    map.indoor.resize(gains.size());
    return scene.transmitters.emplace_back();
  }
  [[nodiscard]] NetworkMaps solve() const { return network_maps(scene, map); }
};

TEST(Network, OneTransmitterIsLimitedByNoise) {
  NetworkCase network;
  network.add({1e-10F, 0});
  const NetworkMaps maps = network.solve();
  EXPECT_NEAR(maps.power_dbm[0], -70, 1e-4);
  EXPECT_NEAR(maps.rsrp_dbm[0], -70 - 10 * std::log10(1200), 1e-4);
  EXPECT_NEAR(maps.sinr_db[0], -70 - (-173.975 + 10 * std::log10(20e6) + 7), 1e-3);
  EXPECT_EQ(maps.best_server, (std::vector<int32_t>{0, -1}));
  EXPECT_TRUE(std::isnan(maps.power_dbm[1]) && std::isnan(maps.rsrp_dbm[1]) && std::isnan(maps.sinr_db[1]));
}

TEST(Network, TheBestServerHasTheMostPowerNotTheMostGain) {
  NetworkCase network;
  network.add({2e-9F, 2e-7F});
  network.add({1e-9F, 1e-9F}).power_dbm = 40;
  const NetworkMaps maps = network.solve();
  EXPECT_EQ(maps.best_server, (std::vector<int32_t>{1, 0}));
  EXPECT_EQ(maps.error_db, (std::vector<float>{2, 1}));
  EXPECT_EQ(maps.line_of_sight, (std::vector<uint8_t>{0, 1}));
  EXPECT_NEAR(maps.path_gain_db[0], -90, 1e-4);
}

TEST(Network, InterferenceFollowsLoadAndOverlapOfBands) {
  NetworkCase network;
  network.add({1e-3F});
  Transmitter& other = network.add({1e-4F});
  EXPECT_NEAR(network.solve().sinr_db[0], 10, 1e-3);
  network.scene.network.load = 0.1;
  EXPECT_NEAR(network.solve().sinr_db[0], 20, 1e-3);
  other.frequency_hz += 10e6;
  EXPECT_NEAR(network.solve().sinr_db[0], 23.01, 1e-2);
  other.frequency_hz += 10e6;
  EXPECT_NEAR(network.solve().sinr_db[0], -noise_power_dbm(20e6, 7), 1e-3);
}

TEST(Network, SubcarriersMatchLteChannels) {
  EXPECT_EQ(occupied_subcarriers(3e6, 15e3), 180);
  EXPECT_EQ(occupied_subcarriers(5e6, 15e3), 300);
  EXPECT_EQ(occupied_subcarriers(10e6, 15e3), 600);
  EXPECT_EQ(occupied_subcarriers(20e6, 15e3), 1200);
}

TEST(Network, AnotherTransmitterNeverLowersTheReceivedPower) {
  std::mt19937 random(1);
  NetworkCase network;
  std::vector<float> before(5000, -1000), gains(before.size());
  for (int tx = 0; tx < 5; ++tx) {
    for (float& gain : gains) gain = std::pow(10.0F, std::uniform_real_distribution<float>(-20, -5)(random));
    network.add(gains);
    const NetworkMaps maps = network.solve();
    for (size_t cell = 0; cell < gains.size(); ++cell) {
      ASSERT_NEAR(maps.power_dbm[cell], std::max(before[cell], 30 + 10 * std::log10(gains[cell])), 1e-3);
    }
    before = maps.power_dbm;
  }
}

TEST(Network, CoverageCountsCellsWithoutSignalAsNotCovered) {
  const Coverage coverage = coverage_of({-80, -80.01F, -120, NAN, -10}, {0, 0, 0, 0, 1});
  EXPECT_EQ(coverage.outdoor.share_at_least(-80), 0.25);
  EXPECT_EQ(coverage.outdoor.share_at_least(-81), 0.5);
  EXPECT_EQ(coverage.outdoor.share_at_least(Distribution::kLowestDb), 0.75);
  EXPECT_EQ(coverage.indoor.share_at_least(-80), 1);
}

}  // namespace
}  // namespace rfsim
