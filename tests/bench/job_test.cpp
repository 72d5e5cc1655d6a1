#include <gmock/gmock.h>

#include "bench/measure/child.hpp"
#include "bench/measure/dry_run.hpp"
#include "bench/measure/job_plan.hpp"
#include "bench/measure/plan.hpp"
#include "bench/model/forecast.hpp"
#include "bench/report/answer.hpp"
#include "bench/report/l1_fit.hpp"
#include "bench/report/report.hpp"
#include "rfsim/scene_file.hpp"
#include "sim/device/processor.hpp"
#include "tests/bench/made_up_sweep.hpp"

namespace rfsim::bench {
namespace {

Scene hamlet(const std::string& rest) {
  return parse_scene(
      "frequency: 3.5 GHz\ngeometry: [{city: {blocks: [2, 2]}}]\ntransmitters: [{name: a, position: [0, 0, 30]}]\n" +
          rest,
      "hamlet", {});
}

Job dry_run_of(const Scene& scene, uint64_t rays, unsigned threads = 0) {
  Job job;
  dry_run(
      scene, rays, threads, [] {}, job);
  return job;
}

Card card_called(const std::string& name) {
  return *find_card(builtin_cards(), name);
}

double ms_on(const Job& job, const Card& card) {
  return recorded_job_model().predict(job, job.expected, card).solver_ms();
}

TEST(Ledger, KeepsLaunchesOfUnlikeSizeApart) {
  Ledger ledger;
  for (const uint64_t items : {1000, 1010, 1'000'000})
    ledger.book({.pass = "a", .launches = 1, .items = items, .ms = 2});
  ledger.book({.pass = "b", .launches = 1, .items = 1000});
  EXPECT_EQ(ledger.tallies.size(), 3U);
  EXPECT_EQ(ledger.total("a").items, 1'002'010U);
  EXPECT_EQ(ledger.total().launches, 4U);
  EXPECT_EQ(ledger.total().ms, 6);
}

// A dry run with all of a job's rays is the job itself.
TEST(DryRun, ASmallOneForeseesTheWorkOfTheWhole) {
  for (const char* job : {"map: {cell: 4}\nsolver: {rays: 2e5}\n",
                          "receivers: {random: {count: 6}}\nsolver: {rays: 2e5, receiver_rays: 1024}\n"}) {
    const Job whole = dry_run_of(hamlet(job), 200'000), foreseen = dry_run_of(hamlet(job), 50'000);
    for (const PassTally& tally : whole.expected.tallies)
      EXPECT_GT(foreseen.expected.total(tally.pass).launches, 0U) << tally.pass;
    EXPECT_NEAR(
        static_cast<double>(foreseen.expected.total().segments) / static_cast<double>(whole.expected.total().segments),
        1, 0.1)
        << job;
    EXPECT_NEAR(ms_on(foreseen, card_called("T4")) / ms_on(whole, card_called("T4")), 1, 0.2) << job;
  }
}

TEST(DryRun, DoesNotDependOnTheThreads) {
  const Scene scene = hamlet("map: {cell: 10}\n");
  EXPECT_EQ(ms_on(dry_run_of(scene, 20'000, 1), card_called("L4")),
            ms_on(dry_run_of(scene, 20'000, 2), card_called("L4")));
}

TEST(JobModel, GivesNoFigureForWorkThatItDoesNotKnow) {
  Record record;
  record.cards = builtin_cards();
  record.jobs = {dry_run_of(hamlet("map: {cell: 10}\n"), 20'000)};
  record.jobs[0].name = kOwnJob;
  EXPECT_EQ(forecast_job(record, fit_model(record)).size(), record.cards.size());
  record.jobs[0].expected.book({.pass = "NewPass", .launches = 1, .items = 1});
  EXPECT_TRUE(forecast_job(record, fit_model(record)).empty());
  EXPECT_THAT(answer(record, fit_model(record)).verdict, testing::HasSubstr("does not know its NewPass"));
}

TEST(JobModel, TheRecordedSweepKnowsEveryPassOfASolveAndEveryPlannedJob) {
  // These run only for a calibration, for gradients, for exact arrays, or for responses that stay on a GPU.
  const std::set<std::string> optional{"SumGainsPass", "MaterialSlopePass", "TurnSlopePass", "ElementPairPass",
                                       "ResponsePass"};
  for (const std::string& pass : all_pass_names())
    EXPECT_EQ(recorded_job_model().passes.contains(pass), !optional.contains(pass)) << pass;
  for (const JobPlan& plan : plan_jobs()) {
    EXPECT_NO_THROW(check_scene(parse_scene(plan.scene, plan.name, {}))) << plan.name;
    EXPECT_NE(recorded_sweep().job(plan.name), nullptr) << plan.name;
  }
}

TEST(JobModel, SlowDoublePrecisionCostsPathsAndHardlyMaps) {
  Card slow = card_called("H100");
  slow.fp64_lanes = 2;
  const auto loss = [&](const char* name) {
    const Job& job = *recorded_sweep().job(name);
    return ms_on(job, slow) / ms_on(job, card_called("H100"));
  };
  EXPECT_GT(loss("facade-links"), 1.3);
  EXPECT_LT(loss("town-1e8"), 1.05);
}

TEST(JobModel, NeverSeesHeldOutJobs) {
  Record record = recorded_sweep();
  const std::vector<JobCheck> before = check_jobs(recorded_sweep(), fit_jobs(record));
  ASSERT_EQ(before.size(), 6U);
  for (Job& job : record.jobs) {
    for (JobRun& run : job.runs) {
      if (!job.held_out) continue;
      run.solver_ms = {1};
      for (PassTally& tally : run.ledger.tallies) tally.ms *= 3;
    }
  }
  const std::vector<JobCheck> after = check_jobs(record, fit_jobs(record));
  for (size_t i = 0; i < before.size(); ++i) {
    EXPECT_EQ(after[i].from_counts_ms, before[i].from_counts_ms);
    EXPECT_EQ(after[i].from_host_ms, before[i].from_host_ms);
  }
}

TEST(JobModel, AForecastForTheMeasuredCardIsItsMeasurement) {
  const Record& record = recorded_sweep();
  const Job& job = *record.job("town-1e7");
  EXPECT_NEAR(recorded_job_model().forecast(record, job, *record.machine.gpu).solver_ms(), median(job.run()->solver_ms),
              1e-6);
}

TEST(JobModel, ItsStatedErrorCoversAMissOnTheUsersOwnJob) {
  Record record = recorded_sweep();
  Job own = *record.job("network");
  JobRun& run = own.runs.front();
  run.solver_ms = {ms_on(own, *record.machine.gpu) / 2};
  record.jobs = {own};
  EXPECT_NEAR(job_error(record, fit_model(record)), 1, 1e-6);
}

TEST(Answer, ComesFirstAndSaysWhoseFiguresItHas) {
  const Record& own = recorded_sweep();
  const Record without_jobs = made_up_sweep(card_called("T4"));
  EXPECT_THAT(answer(own, fit_model(own)).basis, testing::HasSubstr("this machine's"));
  const std::string text = terminal_text(without_jobs, fit_model(without_jobs));
  EXPECT_TRUE(text.starts_with("Why can a small job finish sooner on a K40"));
  EXPECT_THAT(text, testing::HasSubstr("From the recorded sweep"));
}

TEST(Answer, FollowsTheFigures) {
  Record record = recorded_sweep();
  const auto verdict = [&] { return answer(record, fit_model(record)).verdict; };
  EXPECT_THAT(verdict(), testing::HasSubstr("must first compile"));
  for (ColdRun& run : record.cold_runs) run.timing_ms.device_init = 100;
  EXPECT_THAT(verdict(), testing::HasSubstr("nothing that was measured makes up"));
  for (Card& card : record.cards) card.clock_mhz *= card.name == "K40" ? 10 : 1;
  EXPECT_THAT(verdict(), testing::HasSubstr("is itself the faster"));
}

TEST(Answer, TheCrossoverIsWhereTheLeadMeetsTheHandicap) {
  SmallJobDuel duel;
  duel.lead_by_rays = {{0, 10}, {100, 20}, {200, 120}};
  duel.k40_by_rays = {{0, 20}, {100, 40}, {200, 240}};
  EXPECT_FALSE(duel.crossover(5));
  EXPECT_DOUBLE_EQ(duel.crossover(15).value().x, 50);
  EXPECT_DOUBLE_EQ(duel.crossover(320).value().x, 400);
  EXPECT_DOUBLE_EQ(duel.crossover(320).value().y, 640);
}

TEST(SmallerL1, TakesTheSizesThatACardHasAndCostsOnlyScenesThatFallOut) {
  EXPECT_THAT(l1_sizes_kb(card_called("H100"), {28, 60, 124}), testing::ElementsAre(28, 60, 124));
  EXPECT_THAT(l1_sizes_kb(card_called("L4"), {28, 60}), testing::ElementsAre(28, 64));
  EXPECT_TRUE(l1_sizes_kb(card_called("P100"), {28}).empty());
  const Record record = made_up_sweep(card_called("H100"));
  const Table table = l1_table(record, fit_model(record));
  // The first scene touches 5 KB and the second 50. The warps' stacks leave too little of 28 KB even for the first.
  ASSERT_THAT(table.header,
              testing::ElementsAre(testing::_, testing::_, testing::_, testing::_, "124 KB", "60 KB", "28 KB"));
  const auto is_free = testing::StartsWith("+0.0% / +0.0%");
  EXPECT_THAT(table.rows.at(0).at(5), is_free);
  EXPECT_THAT(table.rows.at(1).at(5), testing::Not(is_free));
  EXPECT_THAT(table.rows.at(0).back(), testing::Not(testing::EndsWith("*")));
  EXPECT_THAT(table.rows.at(1).back(), testing::AllOf(testing::EndsWith("*"), testing::Not(is_free)));
}

TEST(Cards, AnUnlistedOneGetsTheSmOfItsArchitecture) {
  EXPECT_EQ(card_of_architecture(6.0).issue_per_cycle, 2);
  for (const double capability : {6.1, 7.0, 7.5, 8.0}) EXPECT_EQ(card_of_architecture(capability).issue_per_cycle, 4);
  EXPECT_EQ(card_of_architecture(6.1).fp64_lanes, 4);
  EXPECT_EQ(card_of_architecture(10.0).fp64_lanes, 64);
  EXPECT_EQ(card_of_architecture(11.0).threads_per_sm, 1536U);
}

TEST(Ncu, PassesAreToldApartByTheirKernels) {
  const std::string csv =
      R"x("0","void rfsim::pass_kernel<rfsim::EdgeRayPass<(bool)1>>(T1)","smsp__inst_executed.sum","inst","1,000"
"1","void pass_kernel<EdgeRayPass<1>>(T1)","smsp__inst_executed.sum","inst","500"
"1","void pass_kernel<EdgeRayPass<1>>(T1)","smsp__inst_executed_pipe_fp64.sum","inst","30"
"2","void pass_kernel<RoofPass>(T1)","smsp__inst_executed.sum","inst","7")x";
  const std::vector<PassCounters> passes = parse_ncu_passes(csv);
  ASSERT_EQ(passes.size(), 2U);
  EXPECT_EQ(passes[0].pass, "EdgeRayPass<true>");
  EXPECT_EQ(passes[0].instructions, 1500);
  EXPECT_EQ(passes[0].fp64_instructions, 30);
}

}  // namespace
}  // namespace rfsim::bench
