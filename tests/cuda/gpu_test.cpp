#include "cuda/gpu.hpp"

#include <gtest/gtest.h>

#include "rfsim/simulator.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim::test {
namespace {

class Device : public testing::Test {
 protected:
  void SetUp() override {
    if (const GpuCount gpus = count_gpus(); gpus.count == 0) GTEST_SKIP() << "no GPU: " << gpus.why_none;
    scene = block_scene();
    scene.map = centered_map(120, 120, 2);
  }

  Scene scene;
};

TEST_F(Device, APartitionGivesTheSameBytesOnFewerSms) {
  const Results whole = Simulator(scene, open_gpu()).solve();
  const std::shared_ptr<Gpu> partition = open_gpu(0, 16);
  try {
    partition->start_up();
  } catch (const std::runtime_error& error) {
    GTEST_SKIP() << error.what();
  }
  const Results part = Simulator(scene, partition).solve();
  EXPECT_GE(part.launch.sms, 16U);
  EXPECT_LT(part.launch.sms, whole.launch.sms);
  EXPECT_EQ(part.segments, whole.segments);
  EXPECT_TRUE(part.map->path_gain == whole.map->path_gain);
}

TEST_F(Device, RunningOutOfMemoryIsAnErrorThatLeavesItUsable) {
  const std::shared_ptr<Gpu> gpu = open_gpu();
  EXPECT_THROW(gpu->allocate(2 * gpu->facts().memory_bytes), OutOfDeviceMemory);
  EXPECT_GT(Simulator(scene, gpu).solve().segments, 0U);
}

TEST_F(Device, SmallJobsAreMergedIntoOneLaunch) {
  scene.solver.rays = 4096;
  const Results one = Simulator(scene, open_gpu()).solve();
  for (int i = 1; i < 100; ++i) scene.transmitters.push_back(transmitter_at({-40, 3, 25.0 + i}));
  const Results many = Simulator(scene, open_gpu()).solve();
  EXPECT_EQ(many.launch.launches, 1U);
  EXPECT_GT(many.launch.fill, 3 * one.launch.fill);
}

}  // namespace
}  // namespace rfsim::test
