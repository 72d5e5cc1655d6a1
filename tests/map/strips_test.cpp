#include "sim/network/strips.hpp"

#include <gmock/gmock.h>

#include "rfsim/simulator.hpp"
#include "sim/network/layer_table.hpp"
#include "tests/support/reference_backend.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim::test {
namespace {

Scene scene_to_split() {
  Scene scene = block_scene();
  scene.map = centered_map(120, 122, 2);
  scene.solver.rays = 100'000;
  scene.transmitters.push_back(transmitter_at({45, 20, 10}));
  scene.transmitters.back().name = "second";
  return scene;
}

void expect_like_the_whole_map(const std::shared_ptr<ReferenceBackend>& small, const std::string& reason) {
  const MapResults whole = *Simulator(scene_to_split(), std::make_shared<ReferenceBackend>()).solve().map;
  const Results results = Simulator(scene_to_split(), small).solve();
  EXPECT_THAT(results.warnings, testing::Contains(testing::HasSubstr(reason)));
  const MapResults& split = *results.map;
  EXPECT_EQ(split.indoor, whole.indoor);
  ASSERT_EQ(split.path_gain.size(), whole.path_gain.size());
  ASSERT_EQ(split.network->best_server.size(), whole.grid.cells());
  double near = 0, same_server = 0;
  for (size_t i = 0; i < whole.path_gain.size(); ++i)
    near += std::abs(split.path_gain[i] - whole.path_gain[i]) <= 0.3 * whole.path_gain[i] ? 1 : 0;
  for (size_t i = 0; i < whole.grid.cells(); ++i)
    same_server += split.network->best_server[i] == whole.network->best_server[i] ? 1 : 0;
  EXPECT_GT(near / static_cast<double>(whole.path_gain.size()), 0.95);
  EXPECT_GT(same_server / static_cast<double>(whole.grid.cells()), 0.97);
}

TEST(Strips, ASmallCardGivesTheMapOfALargeOne) {
  const auto small = std::make_shared<ReferenceBackend>();
  small->stated_bytes = 1'500'000;
  expect_like_the_whole_map(small, "memory is too small");
}

TEST(Strips, SoDoesACardThatRunsOutOnTheWay) {
  const auto busy = std::make_shared<ReferenceBackend>();
  busy->largest_block = 700'000;
  expect_like_the_whole_map(busy, "ran out of free memory");
}

/// Rows of a map three cells wide and with two bands, in which a value tells its layer, its plane and its cell.
MapResults numbered_rows(uint32_t first_row, uint32_t rows) {
  MapResults map;
  map.grid = {.columns = 3, .rows = rows};
  map.network.emplace().bands.resize(2);
  size_t planes_so_far = 0;
  const auto number = [&]<class T>(std::vector<T>& layer, size_t planes) {
    for (size_t plane = 0; plane < planes; ++plane, ++planes_so_far) {
      for (size_t cell = 0; cell < map.grid.cells(); ++cell)
        layer.push_back(static_cast<T>(17 * planes_so_far + 3 * first_row + cell));
    }
  };
  for_each_transmitter_layer([&](TransmitterRecord, auto& layer) { number(layer, 2); }, map);
  for (const LayerRecord& record : layer_table()) {
    record.visit([&](auto& layer) { number(layer, record.plane == LayerRecord::kAllRanks ? 2 : 1); }, map, *map.network,
                 map.network->bands[0], map.network->bands[1]);
  }
  return map;
}

TEST(Strips, EveryRecordOfTheTablesIsJoined) {
  const MapResults whole = numbered_rows(0, 5);
  const MapResults joined = join_strips({numbered_rows(0, 2), numbered_rows(2, 1), numbered_rows(3, 2)});
  for_each_transmitter_layer([](TransmitterRecord, const auto& got, const auto& wanted) { EXPECT_EQ(got, wanted); },
                             joined, whole);
  for (const LayerRecord& record : layer_table()) {
    const auto values_in = [&](const MapResults& map) {
      std::vector<std::vector<double>> all;
      record.visit([&](const auto& layer) { all.emplace_back(layer.begin(), layer.end()); }, map, map.network.value(),
                   map.network->bands.at(0), map.network->bands.at(1));
      return all;
    };
    EXPECT_EQ(values_in(joined), values_in(whole)) << record.name;
  }
}

TEST(Strips, GeometryThatDoesNotFitIsAnError) {
  EXPECT_EQ(strips_needed({.geometry = 1e9, .working = 50e9}, 0), 1U);
  EXPECT_EQ(strips_needed({.geometry = 1e9, .working = 1e9}, 12'000'000'000), 1U);
  EXPECT_EQ(strips_needed({.geometry = 1e9, .working = 50e9}, 12'000'000'000), 6U);
  EXPECT_THROW(strips_needed({.geometry = 13e9, .working = 1}, 12'000'000'000), OutOfDeviceMemory);
}

}  // namespace
}  // namespace rfsim::test
