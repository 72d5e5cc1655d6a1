#include <gmock/gmock.h>

#include "sim/device/world.hpp"
#include "sim/insides.hpp"
#include "sim/map/tracer.hpp"
#include "sim/map/transmitter_layers.hpp"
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

TEST_P(Map, ASiteTracedAloneIsAsTheWholeMapHasIt) {
  Scene scene = two_masts();
  scene.solver.shared_trace = false;
  Simulator simulator(scene, backend);
  const MapResults whole = *simulator.solve().map;
  const MapPlan map = *make_plan(simulator.scene(), {}).map;
  ASSERT_EQ(map.sites.size(), 3);
  World& world = SimulatorInsides::world(simulator);
  Uploads uploads(world.backend());
  const PlacedSurface surface(scene, map.grid, world, uploads);
  for (const SitePlan& plan : map.sites) {
    SiteTracer tracer(simulator.scene(), map, {&plan, 1}, surface, world, {});
    std::optional<MapWindow> window;
    while (!window) window = tracer.advance();
    EXPECT_TRUE(window->path_gain.to_vector(map.grid.cells()) == layer_of(whole, plan.site.transmitters.front()));
  }
}

TEST_P(Map, AWindowGoesToItsPlaceInTheLayers) {
  Scene scene = two_masts();
  scene.map = centered_map(3, 3, 1);
  auto& processor = static_cast<Processor&>(*backend);
  MapWindow window;
  window.cells = {.first_column = 1, .first_row = 1, .columns = 2, .rows = 2};
  window.transmitters = {2, 0};
  window.path_gain = window.error_db = {processor, std::vector<float>{1, 2, 3, 4, 5, 6, 7, 8}};
  window.line_of_sight = {processor, std::vector<uint8_t>(8, 1)};
  TransmitterLayers layers(scene, *make_plan(scene, {}).map, processor);

  layers.take(window);
  const MapResults map = layers.finish();
  EXPECT_THAT(layer_of(map, 0), ElementsAre(0, 0, 0, 0, 5, 6, 0, 7, 8));
  EXPECT_THAT(layer_of(map, 1), testing::Each(0));
  EXPECT_THAT(layer_of(map, 2), ElementsAre(0, 0, 0, 0, 1, 2, 0, 3, 4));
}

}  // namespace
}  // namespace rfsim::test
