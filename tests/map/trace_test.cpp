#include <gmock/gmock.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "rfsim/scene_file.hpp"
#include "tests/map/expectations.hpp"
#include "tests/support/reference_backend.hpp"

namespace rfsim::test {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

constexpr char kTown[] = R"(
frequency: 3.5 GHz
geometry: [{city: {blocks: [1, 1]}}]
prediction: expected
transmitters: [{name: a, position: [0, 0, 30], antenna: {pattern: sector}}]
receivers: [[20, 2, 1.5]]
map: {center: [0, 0], size: 120, cell: 6}
solver: {rays: 6e4, receiver_rays: 256}
)";

bool have_same_bytes(const std::vector<float>& a, const std::vector<float>& b) {
  return a.size() == b.size() && (a.empty() || std::memcmp(a.data(), b.data(), a.size() * sizeof(float)) == 0);
}

void expect_same_bytes(const MapResults& a, const MapResults& b) {
  for (const auto layer : {&MapResults::path_gain, &MapResults::error_db, &MapResults::expected_gain})
    EXPECT_TRUE(have_same_bytes(a.*layer, b.*layer));
  EXPECT_EQ(a.rounds, b.rounds);
  ASSERT_EQ(a.network.has_value(), b.network.has_value());
  EXPECT_TRUE(!a.network || have_same_bytes(a.network->sinr_db, b.network->sinr_db));
}

TEST_P(Map, ATraceThatIsWatchedAtEachStepEndsAsAWholeSolveDoes) {
  const std::string network =
      "transmitters=[{position: [0, 0, 30], antenna: {pattern: sector}}, {position: [0, 0, 30], "
      "antenna: {pattern: sector, azimuth: 120}}, {position: [40, 0, 9]}]";
  const std::vector<std::vector<std::string>> jobs{{},
                                                   {"solver.target_error=0.1", "solver.rays=2e5"},
                                                   {"solver.sampling=aimed"},
                                                   {network, "receivers=null", "map.heights=[1.5, 9]"},
                                                   {network, "receivers=null", "map.per_transmitter=false"}};
  for (const std::vector<std::string>& overrides : jobs) {
    SCOPED_TRACE(testing::PrintToString(overrides));
    Simulator simulator(parse_scene(kTown, "town", {}, overrides), backend);
    const Results whole = simulator.solve();
    Trace trace = simulator.trace();
    EXPECT_THAT(trace.layers().path_gain, testing::Each(0));
    int steps = 0;
    for (uint64_t rays = 0; trace.advance(); ++steps) {
      const MapAccuracy accuracy = trace.accuracy();
      EXPECT_GE(accuracy.rays, std::exchange(rays, accuracy.rays));
      const MapResults map = trace.layers();
      const std::vector<float>& levels = map.network ? map.network->rsrp_dbm : map.expected_gain;
      EXPECT_GT(std::ranges::count_if(levels, [](float level) { return std::abs(level) > 0; }), 300);
    }
    EXPECT_GT(steps, 1);
    EXPECT_TRUE(whole.paths || trace.accuracy().rays == whole.rays);
    expect_same_bytes(trace.layers(), *whole.map);
    const Results stepped = trace.finish();
    expect_same_bytes(*stepped.map, *whole.map);
    EXPECT_EQ(stepped.rays, whole.rays);
    ASSERT_EQ(stepped.more_heights.size(), whole.more_heights.size());
    if (!whole.more_heights.empty()) expect_same_bytes(stepped.more_heights[0], whole.more_heights[0]);
    EXPECT_TRUE(!whole.paths ||
                link_statistics(stepped.paths->links[0]).gain == link_statistics(whole.paths->links[0]).gain);
  }
}

TEST_P(Map, ATraceSharpens) {
  Simulator simulator(parse_scene(kTown, "town", {}, {"solver.rays=3e5", "receivers=null"}), backend);
  Trace trace = simulator.trace();
  std::vector<MapResults> maps;
  while (trace.advance()) maps.push_back(trace.layers());
  simulator.set_scene(change_scene(simulator.scene(), {"solver.seed=1"}));
  const MapResults other = *simulator.solve().map;
  EXPECT_LT(compare(maps.back(), other).rms_db, compare(maps.front(), other).rms_db / 2);
}

TEST(Trace, InStripsShowsTheRowsThatItHasBegun) {
  const auto small = std::make_shared<ReferenceBackend>();
  small->stated_bytes = 500'000;
  Simulator simulator(parse_scene(kTown, "town", {}, {"map.cell=3", "solver.rays=2e4", "receivers=null"}), small);
  const Results whole = simulator.solve();
  Trace trace = simulator.trace();
  std::vector<uint32_t> rows{trace.layers().grid.rows};
  while (trace.advance()) rows.push_back(trace.layers().grid.rows);
  EXPECT_TRUE(std::ranges::is_sorted(rows));
  EXPECT_LT(rows.front(), 40);
  expect_same_bytes(*trace.finish().map, *whole.map);
}

TEST(Trace, EndsWhenItsSimulatorGoesOnOrAStepFails) {
  const Scene scene = parse_scene(kTown, "town", {}, {"map.heights=[1.5, 9]"});
  Simulator simulator(scene, open_backend({.choice = BackendChoice::cpu}));
  const auto has_ended = ThrowsMessage<InputError>(HasSubstr("has ended"));
  Trace first = simulator.trace();
  EXPECT_THAT([&] { return first.layers(1); }, ThrowsMessage<InputError>(HasSubstr("not come to")));
  EXPECT_TRUE(first.advance());
  Trace second = simulator.trace();
  EXPECT_THAT([&] { first.advance(); }, has_ended);
  simulator.set_scene(scene);
  EXPECT_THAT([&] { second.finish(); }, has_ended);

  Trace stopped = simulator.trace({.progress = [](double) { throw std::runtime_error("stop"); }});
  EXPECT_THROW(stopped.advance(), std::runtime_error);
  EXPECT_THAT([&] { return stopped.layers(); }, has_ended);

  Trace orphan = Simulator(scene, open_backend({.choice = BackendChoice::cpu})).trace();
  EXPECT_TRUE(orphan.advance());
  simulator.set_scene(change_scene(scene, {"map=null"}));
  EXPECT_THAT([&] { simulator.trace(); }, ThrowsMessage<InputError>(HasSubstr("only a map")));
}

}  // namespace
}  // namespace rfsim::test
