#include "app/estimate.hpp"

#include <gtest/gtest.h>

#include "rfsim/scene_file.hpp"
#include "tests/support/files.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim {
namespace {

TEST(Estimate, KeepsSmallJobsOnTheCpuAndSendsEachKindOfLargeOneToTheGpu) {
  Scene small = test::block_scene();
  small.map = test::centered_map(100, 100, 5);
  small.solver.rays = 10'000;
  EXPECT_FALSE(estimate_backend(small, 1).prefers_gpu);

  std::vector<Scene> large(4, small);
  large[0].solver.rays = 1'000'000'000;
  large[1].map = test::centered_map(5000, 5000, 1);
  large[2].transmitters.resize(5000, small.transmitters.front());
  for (size_t i = 0; i < 5000; ++i) large[2].transmitters[i].position.y = static_cast<double>(i);
  large[3].receivers.resize(100'000);
  for (const Scene& scene : large) EXPECT_TRUE(estimate_backend(scene, 1).prefers_gpu);
}

TEST(Estimate, AnEarlyStartNeverContradictsIt) {
  const test::TemporaryFolder folder;
  const auto file = folder.write("scene.yaml",
                                 "frequency: 3.5 GHz\ngeometry: [{ground: {size: [50, 50]}, material: concrete}]\n"
                                 "transmitters: [{name: a, position: [0, 0, 9]}]\nmap: {cell: 25}\n"
                                 "solver: {diffraction: false, over_roof: false}\n");
  int early = 0;
  for (uint64_t rays = 1000; rays < 10'000'000'000; rays += rays / 2) {
    const std::vector<std::string> overrides = {"solver.rays=" + std::to_string(rays)};
    if (!surely_prefers_gpu(file, overrides, 1)) continue;
    ++early;
    EXPECT_TRUE(estimate_backend(load_scene(file, overrides), 1).prefers_gpu) << rays;
  }
  EXPECT_GT(early, 0);
  EXPECT_FALSE(surely_prefers_gpu(folder.write("wrong.yaml", "solver: ["), {}, 1));
}

}  // namespace
}  // namespace rfsim
