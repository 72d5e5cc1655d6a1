#include <gmock/gmock.h>

#include <algorithm>

#include "base/text.hpp"
#include "bench/measure/child.hpp"
#include "bench/measure/settings.hpp"
#include "bench/report/compare.hpp"
#include "bench/report/report.hpp"
#include "tests/bench/made_up_sweep.hpp"
#include "tests/support/files.hpp"

namespace rfsim::bench {
namespace {

using testing::HasSubstr;
using testing::ThrowsMessage;

Record sweep_of(const std::string& card) {
  return made_up_sweep(*find_card(builtin_cards(), card));
}

SweepSettings settings_from(const std::string& text, bool own_scene = false) {
  const test::TemporaryFolder folder;
  return read_settings(folder.write("sweep.yaml", text), {}, own_scene);
}

Record record_from(const std::string& json) {
  const test::TemporaryFolder folder;
  return read_record(folder.write("sweep.json", json));
}

TEST(SweepSettingsFile, SetsAxesAndAddsCards) {
  const SweepSettings settings = settings_from(
      "axes: [rays, SMS]\nrays: [1e5, 1e3, 1e3]\npoint_time: 20 ms\ncards:\n"
      "  - {name: A30, like: A100, sms: 56}\n  - {name: K40, clock_mhz: 745}\n"
      "  - {name: P40, compute_capability: 6.1, sms: 30, clock_mhz: 1531, l2_mb: 3, bandwidth_gb_s: 347, memory_gb: "
      "24}\n");
  EXPECT_THAT(settings.axes, testing::ElementsAre("rays", "sms"));
  EXPECT_THAT(settings.rays, testing::ElementsAre(1000, 100'000));
  EXPECT_EQ(settings.reference_rays, 100'000U);
  EXPECT_DOUBLE_EQ(settings.stopping.budget_ms, 20);
  EXPECT_EQ(settings.cards.size(), builtin_cards().size() + 2);
  EXPECT_EQ(find_card(settings.cards, "A30")->l2_mb, 40);
  EXPECT_EQ(find_card(settings.cards, "K40")->clock_mhz, 745);
  EXPECT_EQ(find_card(settings.cards, "P40")->l2_latency, find_card(settings.cards, "GTX 1080 Ti")->l2_latency);
}

TEST(SweepSettingsFile, ReadsTheRaysOfADryRunByBothNames) {
  EXPECT_EQ(settings_from("dry_run_rays: 3e4\n").dry_run_rays, 30'000U);
  EXPECT_EQ(settings_from("rehearsal_rays: 3e4\n").dry_run_rays, 30'000U);
}

TEST(SweepSettingsFile, MistakesAreNamed) {
  EXPECT_THAT([] { settings_from("seed: 1\nray: [10]\n"); },
              ThrowsMessage<InputError>(testing::AllOf(HasSubstr("sweep.yaml:2"), HasSubstr("'rays'"))));
  EXPECT_THAT([] { settings_from("rays: []\n"); }, ThrowsMessage<InputError>(HasSubstr("1 to 100 values")));
  EXPECT_THAT([] { settings_from("cards: [{name: X, sms: 3}]\n"); }, ThrowsMessage<InputError>(HasSubstr("needs")));
  EXPECT_THAT([] { settings_from("transmitters: []\n"); }, ThrowsMessage<InputError>(HasSubstr("--scene")));
  EXPECT_THAT([] { settings_from("triangles: 1e3\n", true); }, ThrowsMessage<InputError>(HasSubstr("generated")));
}

TEST(SweepJsonFile, ReadsBackWhatWasWritten) {
  const Record written = sweep_of("V100");
  const Record read = record_from(record_json(written, {}));
  ASSERT_EQ(read.points.size(), written.points.size());
  for (size_t i = 0; i < read.points.size(); ++i) {
    EXPECT_EQ(read.points[i].setup, written.points[i].setup);
    EXPECT_NEAR(read.points[i].kernel_ms() / written.points[i].kernel_ms(), 1, 1e-5);
  }
  EXPECT_LT(fit_model(read).unseen_error(), 1e-3);
}

TEST(SweepJsonFile, KeepsWholeJobs) {
  const Record& written = recorded_sweep();
  const std::string json = record_json(written, fit_model(written));
  const Record read = record_from(json);
  EXPECT_EQ(record_json(read, fit_model(read)), json);
  EXPECT_THAT([&] { record_from(replace_all(json, "\"registers\": 64", "\"registers\": 6400")); },
              ThrowsMessage<InputError>(HasSubstr("impossible launch")));
}

// The files are those of commits 0a21a43 and 9b88eca. The second is its recorded sweep, with the long lists cut short.
TEST(SweepJsonFile, OpensWhatEarlierReleasesWrote) {
  const auto stored_by = [](const std::string& release) {
    return NamedRecord{release, release, read_record(test::source_path("tests/bench/sweep_" + release + ".json"))};
  };
  const NamedRecord first = stored_by("0_1"), second = stored_by("0_2");
  EXPECT_EQ(first.record.scenes.front().fingerprint_method, 1U);
  EXPECT_EQ(second.record.scenes.front().fingerprint_method, 2U);
  EXPECT_EQ(find_card(first.record.cards, "K40")->fp64_lanes, 64);
  EXPECT_TRUE(first.record.jobs.empty());
  EXPECT_FALSE(second.record.jobs.empty());
  for (const NamedRecord& old : {first, second}) {
    const NamedRecord rewritten{"new", "new", record_from(record_json(old.record, fit_model(old.record)))};
    EXPECT_NO_THROW(require_like_work(old, rewritten));
    NamedRecord other = old;
    for (SceneFacts& scene : other.record.scenes) scene.fingerprint[0] ^= 1;
    EXPECT_THROW(require_like_work(old, other), InputError);
    for (SceneFacts& scene : other.record.scenes) scene.fingerprint_method = SceneFacts{}.fingerprint_method;
    EXPECT_NO_THROW(require_like_work(old, other));
  }
}

TEST(SweepJsonFile, DamageIsNamed) {
  const std::string json = record_json(sweep_of("T4"), {});
  EXPECT_THAT([&] { record_from(json.substr(0, 5000)); }, ThrowsMessage<InputError>(HasSubstr("not a whole")));
  EXPECT_THAT([] { record_from("{\"format_version\": 1}"); }, ThrowsMessage<InputError>(HasSubstr("not a sweep.json")));
  EXPECT_THAT([&] { record_from(replace_all(json, "\"format_version\": 2", "\"format_version\": 3")); },
              ThrowsMessage<InputError>(HasSubstr("format_version is 3")));
  EXPECT_THAT([&] { record_from(replace_all(json, "\"name\": \"city-1e4\"", "\"name\": \"other\"")); },
              ThrowsMessage<InputError>(HasSubstr("not listed")));
}

TEST(SweepReport, NamesStayTextAndEveryPointHasARow) {
  Record record = sweep_of("H100");
  record.cards.front().name = record.machine.gpu->name = "<script>x</script>";
  const Model model = fit_model(record);
  const std::string html = report_html(record, model), csv = points_csv(record, model);
  EXPECT_THAT(html, testing::Not(HasSubstr("<script")));
  EXPECT_THAT(html, HasSubstr("K40 L2, 1.5 MB"));
  EXPECT_EQ(std::count(csv.begin(), csv.end(), '\n'), std::ssize(record.points) + 1);
}

TEST(SameWork, ADifferentResultOnOneBackEndIsFatal) {
  const Record record = sweep_of("H100");
  Point point = record.points.front();
  point.setup.sms = 24;
  EXPECT_NO_THROW(check_same_work(record, point));
  point.checksum = "1";
  EXPECT_THAT([&] { check_same_work(record, point); }, ThrowsMessage<std::runtime_error>(HasSubstr("different work")));
  point.setup.gpu = false;
  EXPECT_NO_THROW(check_same_work(record, point));
}

TEST(Compare, NamesTheCrossover) {
  NamedRecord a{"a.json", "A", sweep_of("H100")}, b{"b.json", "B", a.record};
  for (Point& point : a.record.points) point.ray_kernel_ms = {static_cast<double>(point.work.rays) * 1e-5};
  for (Point& point : b.record.points) point.ray_kernel_ms = {3};
  EXPECT_THAT(crossovers(a, b).front(), HasSubstr("A starts ahead, and B overtakes it at about 3e5 rays"));
  EXPECT_THAT(crossovers(b, a).front(), HasSubstr("A starts ahead, and B overtakes it at about 3e5 rays"));
  EXPECT_THAT(crossovers(a, a).front(), HasSubstr("within 5%"));
}

TEST(Compare, RefusesUnlikeWork) {
  const NamedRecord a{"a.json", "A", sweep_of("H100")};
  NamedRecord b{"b.json", "B", sweep_of("K40")};
  const auto compare = [&] { require_like_work(a, b); };
  EXPECT_NO_THROW(compare());
  for (Point& point : b.record.points) point.segments += point.segments / 10;
  EXPECT_THAT(compare, ThrowsMessage<InputError>(HasSubstr("segments")));
  b.record.scenes.front().fingerprint = "other";
  EXPECT_THAT(compare, ThrowsMessage<InputError>(HasSubstr("differ in geometry")));
  for (Point& point : b.record.points) point.work.depth += 20;
  EXPECT_THAT(compare, ThrowsMessage<InputError>(HasSubstr("no point with the same")));
}

TEST(Ncu, CountersAreSummedOverLaunches) {
  std::string csv = "==PROF== Connected\n";
  const auto add = [&](const std::string& metric, const std::string& value) {
    csv += R"x("0","kernel(a, b)","(128, 1, 1)",")x" + metric + R"(","sector",")" + value + "\"\n";
  };
  add("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "1,000");
  add("l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum", "3,000");
  add("l1tex__t_sectors_pipe_lsu_mem_global_op_ld_lookup_hit.sum", "3000");
  EXPECT_THROW(parse_ncu_csv(csv), std::runtime_error);
  add("lts__t_sectors_srcunit_tex_op_read.sum", "1000");
  add("lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum", "900");
  add("smsp__inst_executed.sum", "10");
  EXPECT_DOUBLE_EQ(parse_ncu_csv(csv).l1_hit_rate, 0.75);
  EXPECT_DOUBLE_EQ(parse_ncu_csv(csv).l2_hit_rate, 0.9);
}

}  // namespace
}  // namespace rfsim::bench
