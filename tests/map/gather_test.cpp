// Rays from cells and rays from the transmitter estimate the same scattered power.

#include <algorithm>

#include "rfsim/scene_file.hpp"
#include "sim/map/round_tracer.hpp"
#include "tests/map/expectations.hpp"
#include "tests/support/files.hpp"

namespace rfsim::test {
namespace {

TEST_P(Map, ScatteredPowerIsTheSameTracedFromEitherEnd) {
  const TemporaryFolder folder;
  // The map lies behind a pane and under a canopy, where only the rough wall lights it.
  const auto file = folder.write("scene.yaml", R"(
frequency: 3.5 GHz
materials: {brick: {thickness: .inf, scattering: 1, cross_polarization: 0.2}, glass: {thickness: 1 cm}}
geometry:
  - {ground: {size: 100}, material: wet_ground}
  - {box: {min: [20, -15, 0], max: [20, 15, 20]}, material: brick}
  - {box: {min: [8, -12, 0], max: [8, 12, 6]}, material: glass}
  - {box: {min: [-20, -40, 8], max: [12, 40, 8]}, material: metal}
transmitters: [{position: [10, 4, 12], antenna: {pattern: dipole, roll: 30}}]
map: {center: [0, 0], size: [12, 24], cell: 6, delay_spread: true}
solver: {rays: 2e6, max_depth: 3, diffraction: false, over_roof: false, smoothing: 0, sampling: uniform}
)");
  for (const std::string lobe : {"lambertian", "backscattering"}) {
    Scene scene = load_scene(file, {"materials.brick.lobe=" + lobe});
    ASSERT_FALSE(gathers_scattering(scene));
    const MapResults forwards = solve_map(scene);
    std::ranges::find(scene.materials, "brick", &Material::name)->role = MaterialRole::terrain;
    ASSERT_TRUE(gathers_scattering(scene));
    const MapResults backwards = solve_map(scene);
    EXPECT_GT(std::ranges::min(forwards.path_gain), 0);
    const Deviation deviation = compare(backwards, forwards);
    EXPECT_NEAR(deviation.mean_db, 0, 0.2) << lobe;
    EXPECT_EQ(deviation.within_errors, 1) << lobe;
    for (size_t cell = 0; cell < forwards.path_gain.size(); ++cell)
      EXPECT_NEAR(backwards.delay_spread_ns[cell] / forwards.delay_spread_ns[cell], 1, 0.25) << lobe;
  }
}

}  // namespace
}  // namespace rfsim::test
