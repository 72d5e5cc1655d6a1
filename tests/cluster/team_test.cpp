#include "app/team.hpp"

#include <gmock/gmock.h>

#include "app/team_solve.hpp"
#include "rfsim/job.hpp"
#include "tests/support/backends.hpp"
#include "tests/support/scenes.hpp"

namespace rfsim {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;

TEST(ThreadTeam, EveryWorkerGetsEverySum) {
  for (const uint32_t workers : {1, 2, 5}) {
    run_team(workers, nullptr, [&](Team& team, uint32_t index) {
      EXPECT_EQ(team.rank(), index);
      for (size_t count = 0; count < 40; ++count) {
        std::vector<uint64_t> numbers(count, count << index);
        team.sum(numbers.data(), count);
        EXPECT_THAT(numbers, testing::Each(count * ((1U << workers) - 1)));
      }
    });
  }
}

TEST(ThreadTeam, AFailedWorkerReleasesTheOthersWithItsError) {
  for (const uint32_t failing : {0, 2}) {
    const auto work = [&](Team& team, uint32_t index) {
      uint64_t number = 1;
      team.sum(&number, 1);
      if (index == failing) throw InputError("the first failure");
      team.sum(&number, 1);
      ADD_FAILURE() << "a sum went on without one of the workers";
    };
    EXPECT_THAT([&] { run_team(3, nullptr, work); }, ThrowsMessage<InputError>(HasSubstr("the first failure")));
  }
}

TEST(ThreadTeam, WorkersOutOfStepAreAnError) {
  const auto unequal = [](Team& team, uint32_t index) {
    std::vector<uint64_t> numbers(1 + index);
    team.sum(numbers.data(), numbers.size());
  };
  EXPECT_THROW(run_team(2, nullptr, unequal), std::logic_error);
}

TEST(GpuList, IsReadStrictly) {
  EXPECT_THAT(parse_gpu_list("All", 3), ElementsAre(0, 1, 2));
  EXPECT_THAT(parse_gpu_list("2, 0,0", 3), ElementsAre(2, 0, 0));
  EXPECT_THAT([] { parse_gpu_list("0,3", 3); }, ThrowsMessage<InputError>(HasSubstr("no GPU 3")));
  for (const char* wrong : {"0,", "0;1", "-1", "1.5", "first", "99999999999"}) {
    EXPECT_THROW(parse_gpu_list(wrong, 3), InputError) << wrong;
  }
}

TEST(GpuList, IsDealtToTheRanksOfAHost) {
  EXPECT_THAT(gpus_of_rank({4, 5, 6, 7}, {}), ElementsAre(4, 5, 6, 7));
  EXPECT_THAT(gpus_of_rank({4, 5, 6, 7}, {.local_rank = 1, .local_size = 2}), ElementsAre(5, 7));
  EXPECT_THAT(gpus_of_rank({4, 5}, {.local_rank = 2, .local_size = 3}), ElementsAre(4));
}

class SharedMap : public test::OnEveryBackend {
 protected:
  [[nodiscard]] Outcome solve_with(size_t workers, const Scene& scene) const {
    std::vector<std::shared_ptr<Backend>> backends(workers);
    for (auto& each : backends) each = open_another();
    return solve_as_team(scene, backends, nullptr, [](Simulator& simulator, Team* team) {
      return solve_outcome(simulator, {.progress = {}, .team = team});
    });
  }

  void expect_as_alone(const Scene& scene) const {
    const Results alone = solve(scene);
    for (const size_t workers : {2, 3}) {
      const Outcome shared = solve_with(workers, scene);
      EXPECT_EQ(shared.workers.size(), workers);
      EXPECT_EQ(shared.results.segments, alone.segments);
      EXPECT_EQ(shared.results.map->rounds, alone.map->rounds);
      EXPECT_TRUE(shared.results.map->path_gain == alone.map->path_gain);
      EXPECT_TRUE(shared.results.map->error_db == alone.map->error_db);
      EXPECT_TRUE(shared.results.map->delay_spread_ns == alone.map->delay_spread_ns);
    }
  }

  static Scene two_transmitters() {
    Scene scene = test::block_scene();
    scene.transmitters.push_back(test::transmitter_at({30, -20, 12}));
    scene.map = test::centered_map(120, 120, 6);
    scene.solver.rays = 30'001;
    return scene;
  }
};
RUN_ON_EVERY_BACKEND(SharedMap);

TEST_P(SharedMap, EqualsOneWorkersWithEveryMechanism) {
  Scene scene = two_transmitters();
  scene.solver.transmission = scene.solver.diffraction = scene.solver.over_roof = scene.map_delay_spread = true;
  expect_as_alone(scene);
}

TEST_P(SharedMap, WorkersTakeWholeSites) {
  Scene scene = two_transmitters();
  scene.transmitters.push_back(test::transmitter_at({0, 50, 20}));
  scene.transmitters.push_back(scene.transmitters.front());
  scene.transmitters.back().antenna.pattern = Pattern::sector;
  scene.solver.sampling = Sampling::learned;
  expect_as_alone(scene);
  EXPECT_THAT(solve_with(2, scene).network->sinr_db,
              testing::Pointwise(testing::NanSensitiveFloatNear(0), solve(scene).map->network->sinr_db));
}

TEST_P(SharedMap, StopsOnAccuracyAtTheSameRound) {
  Scene scene = two_transmitters();
  scene.solver.rays = 2'000'000;
  scene.solver.target_error_db = 0.5;
  expect_as_alone(scene);
}

}  // namespace
}  // namespace rfsim
