#include <gmock/gmock.h>

#include <fstream>

#include "io/results/path_tables.hpp"
#include "sim/analysis/responses.hpp"
#include "tests/physics/maths.hpp"
#include "tests/support/files.hpp"
#include "tests/support/links.hpp"

namespace rfsim::test {
namespace {

class Channel : public PathTest {};
RUN_ON_EVERY_BACKEND(Channel);

std::string file_bytes(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

void write_channels(const std::filesystem::path& folder, const Scene& scene, const Results& results) {
  Outcome outcome;
  outcome.scene = scene;
  outcome.results = results;
  write_channel_files(folder, outcome);
}

struct Responses {
  Responses(const Scene& scene, const PathResults& paths) : shape(ResponseShape::of(scene)) {
    const ChannelTable table = channel_table(scene, paths);
    a = response(table, {ResponseKind::cir, *scene.channel});
    cfr = response(table, {ResponseKind::cfr, *scene.channel});
    tau.resize(size_of_extents(shape.delays()));
    emit_delays(table, scene.channel->normalize_delays, memory_sink(tau.data()));
  }
  ResponseShape shape;
  std::vector<std::complex<float>> a, cfr;
  std::vector<float> tau;
};

TEST_P(Channel, AFilePatternActsAlikeAtEitherEnd) {
  Scene scene = empty_scene();
  scene.receivers = {receiver_at({0, 30, 10})};
  Antenna& antenna = scene.transmitters[0].antenna;
  antenna.pattern = Pattern::file;
  antenna.grid = std::make_shared<GainGrid>(GainGrid{3, 2, {-10, -10, 8, -22, -10, -10}});
  for (const auto& [azimuth, expected_db] : {std::pair{0.0, -64.87}, {180.0, -94.87}}) {
    antenna.azimuth_deg = azimuth;
    EXPECT_NEAR(gain_db(links(scene)[0]), expected_db, 0.01);
    EXPECT_NEAR(gain_db(links(swapped(scene))[0]), expected_db, 0.01);
  }
}

TEST_P(Channel, DopplerPhaseAndSteering) {
  Scene scene = empty_scene();
  scene.transmitters[0].velocity = {0, 3, 7};
  scene.transmitters[0].antenna.array = {2, 8, 0.5};
  scene.transmitters[0].antenna.azimuth_deg = 330;
  scene.transmitters[0].antenna.steering = Steering{30, 0};
  scene.receivers = {receiver_at({0, 100.25 * kWavelengthM, 10})};
  scene.receivers[0].velocity = {5, -10, 0};
  const Path path = links(scene)[0].paths.at(0);
  EXPECT_NEAR(path.doppler_hz, 13 / kWavelengthM, 1e-3);
  EXPECT_NEAR(path.phase_deg(), -90, 0.01);
  EXPECT_NEAR(path.gain / free_space_gain(100.25 * kWavelengthM), 16, 1e-3);
}

TEST_P(Channel, ArrayResponsesEqualSeparateLinksBetweenTheElements) {
  Scene arrays = quick(ground_scene());
  arrays.channel = ChannelSettings{4, 1e6, 3, false};
  arrays.transmitters[0].antenna.array = {2, 3, 0.5};
  arrays.transmitters[0].antenna.polarization = Polarization::cross;
  arrays.transmitters[0].antenna.azimuth_deg = 90;
  arrays.receivers = {receiver_at({400, 200, 30}, Polarization::dual)};
  arrays.receivers[0].antenna.array = {1, 2, 0.5};
  arrays.receivers[0].antenna.azimuth_deg = 90;
  const Responses whole(arrays, *solve(arrays).paths);
  ASSERT_THAT((ResponseRequest{ResponseKind::cfr, {.subcarriers = 4}}.extents(whole.shape)),
              testing::ElementsAre(1, 4, 1, 12, 1, 4));
  EXPECT_EQ(whole.tau[2], -1);

  // Facing east, an antenna's y is the world's. Each element becomes a device, for each subcarrier.
  Scene singles = quick(ground_scene(), 1000);
  singles.transmitters.clear();
  for (int i = 0; i < 24; ++i) {
    const int column = i % 6 / 2, subcarrier = i / 6;
    Transmitter& element = singles.transmitters.emplace_back(arrays.transmitters[0]);
    element.antenna.array = {};
    element.position = element.position + Vec3d{0, column - 1.0, 0.5 - i % 2} * (kWavelengthM / 2);
    element.frequency_hz += (subcarrier - 2) * 1e6;
  }
  for (const double y : {-0.25, 0.25})
    singles.receivers.push_back(receiver_at({400, 200 + y * kWavelengthM, 30}, Polarization::dual));
  for (const Link& link : links(singles)) {
    for (uint32_t ports = 0; ports < 4; ++ports) {
      const size_t pair = (ports / 2 * 2 + link.receiver) * 12 + ports % 2 * 6 + link.transmitter % 6;
      const std::complex<float> expected = link.paths[0].ports[ports] + link.paths[1].ports[ports];
      EXPECT_LT(std::abs(whole.cfr[pair * 4 + link.transmitter / 6] - expected),
                0.01 * std::abs(link.paths[0].ports[0]));
    }
  }
}

TEST_P(Channel, NormalisedDelaysStartAtZeroAndOnlyTheStrongestPathsStay) {
  Scene scene = quick(room_scene());
  scene.receivers = {receiver_at({7.4, 5.9, 1.7}), receiver_at({20, 0, 0})};
  scene.channel = ChannelSettings{5, 30e3, 2};
  const Results results = solve(scene);
  EXPECT_TRUE(warns_of(results, "channel.max_paths"));
  const Responses responses(scene, *results.paths);
  const std::vector<Path>& paths = results.paths->links[0].paths;
  EXPECT_THAT(responses.tau, testing::ElementsAre(0, testing::FloatEq(paths[1].delay_s - paths[0].delay_s), -1, -1));
  EXPECT_LT(std::abs(responses.a[0] / std::abs(paths[0].ports[0]) - 1.F), 1e-5);
  EXPECT_LT(std::abs(responses.cfr[2] - responses.a[0] - responses.a[1]), 1e-9);
  EXPECT_EQ(responses.cfr[7], 0.F);

  const TemporaryFolder folder;
  write_channels(folder.path(), scene, results);
  const std::string stored = file_bytes(folder.path() / "cfr.npy");
  EXPECT_THAT(stored, testing::HasSubstr("(2, 1, 1, 1, 1, 5"));
  EXPECT_TRUE(stored.ends_with({reinterpret_cast<const char*>(responses.cfr.data()), responses.cfr.size() * 8}));
}

TEST_P(Channel, TablesNameEveryPathAndLeaveNoSignalBlank) {
  Scene scene = quick(ground_scene());
  scene.receivers = {receiver_at({50, 50, 10}), receiver_at({0, 0, -5})};
  scene.receivers[1].name = "=under, ground";
  const TemporaryFolder folder;
  write_channels(folder.path(), scene, solve(scene));
  EXPECT_THAT(file_bytes(folder.path() / "paths.csv"),
              testing::AllOf(testing::StartsWith("tx,rx,interactions,gain_db,phase_deg,delay_ns,"),
                             testing::HasSubstr("\ntx,rx,LOS,-86.339"), testing::HasSubstr("\ntx,rx,R,-92.8")));
  EXPECT_THAT(file_bytes(folder.path() / "receivers.csv"),
              testing::AllOf(
                  testing::StartsWith("tx,rx,paths,gain_db,coherent_gain_db,power_dbm,delay_spread_ns,indoor,"),
                  testing::HasSubstr("\ntx,rx,2,-85.47"), testing::HasSubstr("\ntx,\"'=under, ground\",0,,,,,1,0,")));
}

TEST_P(Channel, ARandomDropIsOutdoorsEvenAndRepeatable) {
  Scene scene = block_scene();
  RandomDrop& drop = scene.random_receivers.emplace();
  drop.count = 2000;
  drop.radius_m = 40;
  drop.center = Vec3d{0, 0, 0};
  const std::vector<Receiver> dropped = Simulator(scene, backend).scene().receivers;
  double near = 0;
  for (const Receiver& receiver : dropped) {
    const Vec3d p = receiver.position;
    ASSERT_TRUE(std::max(std::abs(p.x), std::abs(p.y)) > 10 && std::hypot(p.x, p.y) <= 40 && p.z == 1.5);
    near += std::hypot(p.x, p.y) < 30 ? 1 : 0;
  }
  EXPECT_NEAR(near / 2000, (kPi<double> * 900 - 400) / (kPi<double> * 1600 - 400), 0.04);
  drop.count = 5;
  EXPECT_TRUE(Simulator(scene, backend).scene().receivers[4].position == dropped[4].position);
  drop.radius_m = 5;
  EXPECT_THROW(Simulator(scene, backend), InputError);
}

}  // namespace
}  // namespace rfsim::test
