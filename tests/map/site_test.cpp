#include <gmock/gmock.h>

#include "sim/backend/world.hpp"
#include "sim/insides.hpp"
#include "sim/map/dense_sink.hpp"
#include "sim/map/solver.hpp"
#include "tests/map/expectations.hpp"

namespace rfsim::test {
namespace {

using testing::ElementsAre;

/// A mast with two antennas, which are not neighbours in the list, and another mast.
Scene two_masts() {
  Scene scene = block_scene();
  scene.transmitters = {scene.transmitters[0], transmitter_at({30, -20, 12}), scene.transmitters[0]};
  scene.map = centered_map(120, 80, 4);
  scene.solver.rays = 30'000;
  return scene;
}

std::vector<float> layer_of(const MapResults& map, ptrdiff_t transmitter) {
  const auto cells = static_cast<ptrdiff_t>(map.grid.cells());
  return {map.path_gain.begin() + transmitter * cells, map.path_gain.begin() + (transmitter + 1) * cells};
}

TEST(Sites, ArePositionsAndFrequencies) {
  Scene scene = two_masts();
  scene.transmitters.push_back(scene.transmitters[0]);
  scene.transmitters.back().frequency_hz = 2e9;
  std::vector<std::vector<uint32_t>> members;
  for (const Site& site : sites_of(scene)) members.push_back(site.transmitters);
  EXPECT_THAT(members, ElementsAre(ElementsAre(0, 2), ElementsAre(1), ElementsAre(3)));
}

TEST_P(Map, AntennasOfOneSiteShareItsRays) {
  for (const bool everything : {false, true}) {
    Scene scene = two_masts();
    if (everything) switch_everything_on(scene);
    const MapResults map = solve_map(scene);
    EXPECT_TRUE(layer_of(map, 0) == layer_of(map, 2));
    EXPECT_FALSE(layer_of(map, 0) == layer_of(map, 1));
  }
}

class RecordingSink final : public MapSink {
 public:
  void take(const MapWindow& window) override {
    for (size_t i = 0; i < window.transmitters.size(); ++i) {
      std::vector<float>& layer = layers[window.transmitters[i]];
      layer.resize(window.cells.cells());
      window.path_gain.read(layer.data(), layer.size(), i * layer.size());
    }
  }

  std::map<uint32_t, std::vector<float>> layers;
};

TEST_P(Map, ASinkGetsTheChosenSitesAsTheWholeMapHasThem) {
  const Scene scene = two_masts();
  Simulator simulator(scene, backend);
  const MapResults whole = *simulator.solve().map;
  for (const Site& site : sites_of(scene)) {
    RecordingSink sink;
    World& world = SimulatorInsides::world(simulator);
    Uploads uploads(world.backend());
    rfsim::solve_map(scene, PlacedSurface(scene, world, uploads), {site}, world, {}, sink);

    EXPECT_EQ(sink.layers.size(), site.transmitters.size());
    for (const uint32_t transmitter : site.transmitters)
      EXPECT_TRUE(sink.layers[transmitter] == layer_of(whole, transmitter));
  }
}

TEST_P(Map, TheDenseSinkPutsAWindowInItsPlace) {
  Scene scene = two_masts();
  scene.map = centered_map(3, 3, 1);
  auto& processor = static_cast<Processor&>(*backend);
  MapWindow window;
  window.cells = {.first_column = 1, .first_row = 1, .columns = 2, .rows = 2};
  window.transmitters = {2, 0};
  window.path_gain = window.error_db = {processor, std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8}};
  window.line_of_sight = {processor, std::vector<uint8_t>(8, 1)};
  DenseSink sink(scene, processor);

  sink.take(window);
  const MapResults map = sink.finish();
  EXPECT_THAT(layer_of(map, 0), ElementsAre(0, 0, 0, 0, 5, 6, 0, 7, 8));
  EXPECT_THAT(layer_of(map, 1), testing::Each(0));
  EXPECT_THAT(layer_of(map, 2), ElementsAre(0, 0, 0, 0, 1, 2, 0, 3, 4));
}

}  // namespace
}  // namespace rfsim::test
