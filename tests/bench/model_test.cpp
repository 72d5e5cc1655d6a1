#include <gmock/gmock.h>

#include <cmath>

#include "bench/model/outlook.hpp"
#include "bench/model/verdict.hpp"
#include "bench/report/findings.hpp"
#include "tests/bench/made_up_sweep.hpp"

namespace rfsim::bench {
namespace {

const Card& known_card(const std::string& name) {
  return *find_card(builtin_cards(), name);
}

TEST(Statistics, SpreadIgnoresAnOutlier) {
  EXPECT_DOUBLE_EQ(median({3, 1, 2, 100}), 2.5);
  EXPECT_NEAR(relative_spread({9, 10, 11, 10, 500}), 0.14826, 1e-9);
}

TEST(Statistics, RepetitionStopsWhenSettledOrOutOfTime) {
  const StoppingRule rule{.noise = 0.01, .budget_ms = 100, .min_samples = 3};
  const std::vector<double> noisy = {1, 2, 3, 1, 2, 3, 1, 2};
  EXPECT_TRUE(rule.done(std::vector<double>(7, 1.0), 7));
  EXPECT_FALSE(rule.done({1, 1, 1}, 3));
  EXPECT_FALSE(rule.done(noisy, 50));
  EXPECT_TRUE(rule.done(noisy, 100));
  EXPECT_FALSE(rule.done({200}, 200));
  EXPECT_TRUE(rule.done({2000}, 2000));
}

TEST(Statistics, CrossingsAreInterpolatedOnLogAxes) {
  EXPECT_NEAR(rises_through({{1, 0.5}, {10, 0.1}, {1000, 10}}, 1).value(), 100, 1e-9);
  EXPECT_FALSE(rises_through({{1, 2}, {10, 3}}, 1));
  EXPECT_FALSE(rises_through({{1, 0.1}, {10, 0.2}}, 1));
}

TEST(Text, FiguresRoundIntoTheNextUnit) {
  EXPECT_EQ(count_text(999'999), "1e6");
  EXPECT_EQ(count_text(25'400), "2.5e4");
  EXPECT_EQ(time_text(999.9), "1 s");
  EXPECT_EQ(bytes_text(1.5 * 1024 * 1024), "1.5 MB");
}

TEST(Model, MoreSmsHelpOnlyAJobThatFillsThem) {
  Card few = known_card("H100");
  few.sms = 33;
  const auto slowdown = [&](uint64_t rays) {
    const Profile profile = made_up_profile({"s", rays, 5}, 100, 1e4);
    return Model().time_ms(profile, few) / Model().time_ms(profile, known_card("H100"));
  };
  EXPECT_NEAR(slowdown(1000), 1, 0.02);
  EXPECT_NEAR(slowdown(1'000'000'000), 4, 0.05);
}

TEST(Model, AFixedGridWastesABigCardButNotASmallOne) {
  const Profile profile = made_up_profile({"s", 100'000'000, 5}, 100, 1e4);
  Model model;
  model.registers = 64;  // So that the fixed blocks can fill an SM.
  const auto loss = [&](const char* name) {
    return model.time_ms(profile, known_card(name), Policy::fixed_grid) / model.time_ms(profile, known_card(name));
  };
  EXPECT_NEAR(loss("K40"), 1, 0.1);
  EXPECT_GT(loss("H100"), 1.5);
}

TEST(Model, HitRatesFollowTheCacheSizes) {
  const Profile profile = made_up_profile({"s", 10'000'000, 5}, 100, 2.5e6);
  EXPECT_EQ(hit_rates(profile, known_card("P100"), false).l2, 1);
  EXPECT_NEAR(hit_rates(profile, known_card("P100"), true).dram_bytes, 2.5e6, 1);
  EXPECT_NEAR(hit_rates(profile, known_card("K40"), false).dram_bytes, 8 * 2.5e6, 1);
  EXPECT_NEAR(hit_rates(profile, known_card("K40"), false).l1, 11.0 / 12, 1e-9);
}

TEST(Fit, RecoversAnotherKernelAndPredictsUnseenPoints) {
  Coefficients truth;
  truth.node_instructions *= 2;
  truth.segment_instructions *= 0.6;
  truth.launch_us *= 3;
  const Record record = made_up_sweep(known_card("A100"), truth);
  const Model model = fit_model(record);
  EXPECT_FALSE(model.errors({Role::partition}).empty());
  EXPECT_FALSE(model.errors({Role::other_scene}).empty());
  EXPECT_LT(model.unseen_error(), 0.02);
}

TEST(Fit, NeverSeesPartitionsOrHeldOutScenes) {
  Record record = made_up_sweep(known_card("H100"));
  const Coefficients before = fit_model(record).cost;
  for (Point& point : record.points) {
    if (point.setup.sms != 0 || record.scene(point.work.scene)->held_out) point.ray_kernel_ms = {2 * point.kernel_ms()};
  }
  const Model model = fit_model(record);
  for (const CoefficientField& field : kCoefficientFields) EXPECT_EQ(model.cost.*field.value, before.*field.value);
  EXPECT_NEAR(model.unseen_error(), 0.5, 1e-3);
}

TEST(Verdict, NamesEachRegime) {
  Record record = made_up_sweep(known_card("H100"));
  const auto regime = [&](const char* scene, uint64_t rays) {
    return judge(record, *record.point({scene, rays, 5}, {.gpu = true})).regime;
  };
  EXPECT_EQ(regime("city-1e5", 10'000), Regime::underfilled);
  EXPECT_EQ(regime("city-1e3", 100'000'000), Regime::in_l1);
  EXPECT_EQ(regime("city-1e5", 100'000'000), Regime::in_l2);
  EXPECT_EQ(regime("city-1e7", 100'000'000), Regime::in_dram);
  for (Point& point : record.points) point.download_ms = {3};
  EXPECT_EQ(regime("city-1e5", 10'000), Regime::start_up_bound);
}

TEST(Outlook, FindsTheSceneThatOutgrowsACache) {
  const Record record = made_up_sweep(known_card("H100"));
  EXPECT_NEAR(outgrows_at(record, "city", 1.5e6), 1.5e6 / 50, 1);
  EXPECT_LT(outgrows_at(record, "city", 100), 0);
  EXPECT_TRUE(std::isinf(outgrows_at(record, "detail", 1e12)));
}

TEST(Outlook, SaysWhetherTheOldCardWins) {
  Record record = made_up_sweep(known_card("H100"));
  EXPECT_THAT(k40_against_p100(record, {}).front(), testing::HasSubstr("a K40 never beats a P100"));
  for (Card& card : record.cards) card.clock_mhz *= card.name == "K40" ? 3 : 1;
  EXPECT_THAT(k40_against_p100(record, {}).front(), testing::HasSubstr("a K40 beats a P100 on"));
}

TEST(Findings, NameThePartitionThatIsAsFast) {
  const Record record = made_up_sweep(known_card("H100"));
  EXPECT_THAT(findings(record, fit_model(record)), testing::Contains(testing::HasSubstr("16 SMs are as fast as 132")));
}

}  // namespace
}  // namespace rfsim::bench
