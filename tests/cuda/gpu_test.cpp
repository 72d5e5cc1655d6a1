#include "cuda/gpu.hpp"

#include <dlfcn.h>
#include <gmock/gmock.h>

#include "bench/measure/dry_run.hpp"
#include "bench/measure/scene_timer.hpp"
#include "rfsim/scene_file.hpp"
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

  static Scene town() {
    return parse_scene(
        "frequency: 3.5 GHz\ngeometry: [{city: {blocks: [3, 3]}}]\ntransmitters: [{name: a, position: [0, 0, 30]}]\n"
        "map: {cell: 1}\nreceivers: {random: {count: 20}}\nsolver: {rays: 4e6}\n",
        "town", {});
  }

  /// The checksum of its results.
  static std::string solve_booked(const Scene& job, const std::shared_ptr<Gpu>& gpu, Ledger& ledger) {
    gpu->ledger = &ledger;
    return bench::result_checksum(Simulator(job, gpu).solve());
  }

  Scene scene;
};

TEST_F(Device, SlicesForAWatchdogAndTheSweepsExperimentsChangeNoByte) {
  Ledger whole, sliced, shaped;
  const std::string checksum = solve_booked(town(), open_gpu(), whole);
  const std::shared_ptr<Gpu> with_watchdog = open_gpu(), experimental = open_gpu();
  with_watchdog->limit_launches(0.01);
  EXPECT_EQ(solve_booked(town(), with_watchdog, sliced), checksum);
  EXPECT_GT(sliced.total().launches, whole.total().launches + 10);
  EXPECT_EQ(sliced.total().segments, whole.total().segments);

  experimental->set_experiment({.shared_kb = 32, .shapes = {{"", {96, 1}}}});
  EXPECT_EQ(solve_booked(town(), experimental, shaped), checksum);
  EXPECT_EQ(shaped.total("StreetPass").block, 96U);
}

TEST_F(Device, LeavesTheCallersContextAsItFoundIt) {
  void* driver = dlopen("libcuda.so.1", RTLD_LAZY);
  const auto call = [&](const char* name, auto... arguments) {
    ASSERT_EQ(reinterpret_cast<int (*)(decltype(arguments)...)>(dlsym(driver, name))(arguments...), 0) << name;
  };
  // A context of its own stands for another device, which a machine with one GPU lacks.
  void* own = nullptr;
  call("cuCtxCreate_v2", &own, 0U, 0);
  for (void* callers : {own, static_cast<void*>(nullptr)}) {
    const auto expect_unchanged = [&](const char* after) {
      void* current = nullptr;
      call("cuCtxGetCurrent", &current);
      EXPECT_EQ(current, callers) << after;
    };
    call("cuCtxSetCurrent", callers);
    describe_devices();
    expect_unchanged("listing");
    std::shared_ptr<void> tensor;
    {
      const std::shared_ptr<Gpu> gpu = open_gpu();
      Simulator simulator(town(), gpu);
      EXPECT_GT(simulator.solve().paths->path_count(), 0U);
      tensor = gpu->allocate_to_give_away(1024);
      expect_unchanged("solving");
    }
    tensor.reset();
    expect_unchanged("closing");
  }
  call("cuCtxDestroy_v2", own);
}

TEST_F(Device, ADryRunOnTheHostForeseesItsWork) {
  Ledger counted;
  solve_booked(town(), open_gpu(), counted);
  bench::Job job;
  bench::dry_run(
      town(), 500'000, 0, [] {}, job);
  for (const PassTally& tally : counted.tallies) EXPECT_GT(job.expected.total(tally.pass).launches, 0U) << tally.pass;
  EXPECT_NEAR(static_cast<double>(job.expected.total().segments) / static_cast<double>(counted.total().segments), 1,
              0.15);
}

TEST_F(Device, AMapIsSplitWhenOthersHoldTheMemory) {
  scene.map = centered_map(2000, 2000, 1);
  const Results whole = Simulator(scene, open_gpu()).solve();
  const std::shared_ptr<Gpu> gpu = open_gpu(), other = open_gpu();
  gpu->start_up();
  std::vector<std::shared_ptr<void>> held;
  while (other->free_memory() > size_t{500} << 20) held.push_back(other->allocate(size_t{128} << 20));
  const Results split = Simulator(scene, gpu).solve();
  EXPECT_THAT(split.warnings, testing::Contains(testing::HasSubstr("ran out of free memory")));
  EXPECT_TRUE(split.map->line_of_sight.size() == whole.map->line_of_sight.size() &&
              split.map->indoor == whole.map->indoor);
}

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
  scene.solver.sampling = Sampling::aimed;  // Each guided trace has launches of its own.
  scene.solver.rays = 4096;
  const Results one = Simulator(scene, open_gpu()).solve();
  for (int i = 1; i < 100; ++i) scene.transmitters.push_back(transmitter_at({-40, 3, 25.0 + i}));
  const Results many = Simulator(scene, open_gpu()).solve();
  EXPECT_EQ(many.launch.launches, 1U);
  EXPECT_GT(many.launch.fill, 3 * one.launch.fill);
}

}  // namespace
}  // namespace rfsim::test
