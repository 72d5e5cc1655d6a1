#include "rfsim/results.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

namespace rfsim {
namespace {

struct NetworkCase {
  Scene scene;
  MapResults map;
  Technology technology = Technology::other;  ///< Its 1,200 subcarriers fill 18 of 20 MHz.

  /// A 30 dBm transmitter with these gains along one row of cells.
  Transmitter& add(const std::vector<float>& gains) {
    map.grid.rows = 1;
    map.grid.columns = gains.size();
    map.path_gain.insert(map.path_gain.end(), gains.begin(), gains.end());
    ++map.transmitters;
    map.error_db.resize(map.path_gain.size(), static_cast<float>(map.transmitters));
    map.line_of_sight.resize(map.path_gain.size(), map.transmitters % 2);
    map.indoor.resize(gains.size());
    scene.transmitters.emplace_back().technology = technology;
    return scene.transmitters.back();
  }
  [[nodiscard]] NetworkMaps solve() const { return network_maps(scene, map); }
};

TEST(Network, OneTransmitterIsLimitedByNoise) {
  NetworkCase network;
  network.add({1e-10F, 0});
  const NetworkMaps maps = network.solve();
  EXPECT_NEAR(maps.power_dbm[0], -70, 1e-4);
  EXPECT_NEAR(maps.rsrp_dbm[0], -70 - 10 * std::log10(1200), 1e-4);
  EXPECT_NEAR(maps.sinr_db[0], -70 - (-173.975 + 10 * std::log10(18e6) + 7), 1e-3);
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
  EXPECT_NEAR(network.solve().sinr_db[0], -noise_power_dbm(18e6, 7), 1e-3);
}

TEST(Network, RsrpIsThePowerOverTheStandardsSubcarriers) {
  for (const auto& [technology, frequency, bandwidth, spacing, blocks] :
       {std::tuple{Technology::nr, 3.5e9, 100e6, 30e3, 273},
        {Technology::nr, 28e9, 400e6, 120e3, 264},
        {Technology::nr, 700e6, 10e6, 15e3, 52},
        {Technology::lte, 900e6, 1.4e6, 15e3, 6}}) {
    NetworkCase network;
    Transmitter& tx = network.add({1e-9F});
    tx.frequency_hz = frequency;
    tx.bandwidth_hz = bandwidth;
    tx.technology = technology;
    for (const auto given : {std::optional<double>(), std::optional(spacing)}) {
      tx.subcarrier_spacing_hz = given;
      const NetworkMaps maps = network.solve();
      EXPECT_NEAR(maps.power_dbm[0] - maps.rsrp_dbm[0], 10 * std::log10(12 * blocks), 1e-4);
    }
  }
}

TEST(Network, AnAutomaticTechnologyTakesAnyCarrier) {
  NetworkCase network;
  Transmitter& tx = network.add({1e-9F});
  tx.technology = Technology::automatic;
  for (const auto& [bandwidth, subcarriers] : {std::pair{20e6, 612}, {7e6, 420}}) {
    tx.bandwidth_hz = bandwidth;
    EXPECT_NO_THROW(check_scene(network.scene));
    EXPECT_NEAR(network.solve().rsrp_dbm[0], -60 - 10 * std::log10(subcarriers), 1e-4);
  }
}

TEST(Network, TheBestServerHasTheHighestRsrpAfterItsFeeder) {
  NetworkCase network;
  network.add({2e-9F}).bandwidth_hz = 100e6;
  Transmitter& narrow = network.add({1e-9F});
  EXPECT_EQ(network.solve().best_server[0], 1);
  narrow.feeder_loss_db = 2;
  EXPECT_NEAR(network.solve().power_dbm[0], -62, 1e-4);
  narrow.feeder_loss_db = 5;
  EXPECT_EQ(network.solve().best_server[0], 0);
}

TEST(Network, EachBandHasLayersOfItsOwn) {
  NetworkCase network;
  network.add({1e-6F}).frequency_hz = 1800e6;
  network.add({1e-4F});
  network.add({5e-7F}).frequency_hz = 1800e6;
  network.add({1e-7F}).frequency_hz = 1800e6;
  const NetworkMaps maps = network.solve();
  ASSERT_EQ(maps.bands.size(), 2U);
  EXPECT_EQ(maps.strongest, (std::vector<int32_t>{1, 0, 2, 3}));
  EXPECT_EQ(maps.overlap[0], 1);
  EXPECT_EQ(maps.bands[0].frequency_hz, 1800e6);
  EXPECT_EQ(maps.bands[0].best_server[0], 0);
  EXPECT_EQ(maps.bands[0].overlap[0], 2);
  EXPECT_NEAR(maps.bands[0].sinr_db[0], 10 * std::log10(1 / 0.6), 1e-3);
  EXPECT_EQ(maps.bands[1].sinr_db[0], maps.sinr_db[0]);
}

TEST(Network, RatesFollowTheTruncatedShannonBound) {
  const double at_noise = std::pow(10, (noise_power_dbm(18e6, 7) - 30) / 10);
  NetworkCase network;
  network.add({static_cast<float>(3 * at_noise), static_cast<float>(0.09 * at_noise), 1e-3F, 1e-17F}).technology =
      Technology::lte;
  NetworkMaps maps = network.solve();
  EXPECT_THAT(maps.throughput_mbps, testing::Pointwise(testing::FloatNear(1e-3), {18 * 0.6 * 2, 0.0, 18 * 4.4, 0.0}));
  const double up_sinr = 3 * at_noise * std::pow(10, (23 - noise_power_dbm(18e6, 6)) / 10);
  EXPECT_NEAR(maps.uplink_mbps[0], 18 * 0.4 * std::log2(1 + up_sinr), 1e-3);
  // Too weak for the whole channel, a handset still gets through in a part of it.
  EXPECT_NEAR(maps.uplink_mbps[1], 18 * 0.4 * std::log2(1.1) * (up_sinr * 0.03 / 0.1), 0.02);
  EXPECT_NEAR(maps.uplink_mbps[2], 36, 1e-3);
  EXPECT_EQ(maps.uplink_mbps[3], 0);
  network.scene.network.downlink_share = 0.75;
  maps = network.solve();
  EXPECT_NEAR(maps.throughput_mbps[2], 0.75 * 18 * 4.4, 1e-3);
  EXPECT_NEAR(maps.uplink_mbps[2], 9, 1e-3);
}

TEST(Network, FieldsOfAllBandsAddInPower) {
  // One watt at 100 m, in free space.
  const auto gain_at = [](double hz) {
    return static_cast<float>(std::pow(kSpeedOfLight / (4 * std::numbers::pi * hz * 100), 2));
  };
  NetworkCase network;
  network.add({gain_at(3.5e9)});
  EXPECT_NEAR(network.solve().field_v_m[0], std::sqrt(30.0) / 100, 1e-4);
  network.add({gain_at(900e6)}).frequency_hz = 900e6;
  EXPECT_NEAR(network.solve().field_v_m[0], std::sqrt(60.0) / 100, 1e-4);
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

}  // namespace
}  // namespace rfsim
