#include "io/results/result_folder.hpp"

#include <gmock/gmock.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>

#include "base/files.hpp"
#include "io/format/output_file.hpp"
#include "tests/support/files.hpp"

namespace rfsim {
namespace {

namespace fs = std::filesystem;
using FileSet = std::map<std::string, std::string>;

const FileSet kOldSet{{"a.npy", "old a"}, {"b.csv", "old b"}, {"only_old.png", "old"}};
const FileSet kNewSet{{"a.npy", "new a"}, {"b.csv", "new b"}, {"only_new.png", "new"}};

void publish(const fs::path& out, const FileSet& files, const std::string& kind = "scene",
             const std::function<void()>& after_step = {}) {
  ResultFolder folder(out, kind);
  for (const auto& [name, bytes] : files) write_file(folder.staging() / name, bytes);
  folder.commit(after_step);
}

FileSet readable_files(const fs::path& out) {
  FileSet files;
  for (const auto& entry : fs::directory_iterator(out)) {
    const std::string name = entry.path().filename();
    if (name[0] != '.' && fs::is_regular_file(entry.path())) files[name] = read_bytes(entry.path(), 100);
  }
  return files;
}

bool is_tidy(const fs::path& out) {
  return std::none_of(fs::directory_iterator(out), {},
                      [](const auto& entry) { return entry.is_symlink() || entry.is_directory(); });
}

/// False if the run ended before that step.
bool publish_and_die_at(const fs::path& out, int fatal_step) {
  const pid_t child = fork();
  if (child == 0) {
    publish(out, kNewSet, "scene", [&] {
      if (fatal_step-- == 0) _exit(9);
    });
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  return WEXITSTATUS(status) == 9;
}

TEST(ResultFolder, ReadsAsOneWholeRunWhereverTheProcessDies) {
  int old_seen = 0, new_seen = 0;
  for (int step = 0;; ++step) {
    const test::TemporaryFolder out;
    publish(out.path(), kOldSet);
    if (!publish_and_die_at(out.path(), step)) break;
    const FileSet left = readable_files(out.path());
    ASSERT_THAT(left, testing::AnyOf(kOldSet, kNewSet)) << "step " << step;
    ++(left == kOldSet ? old_seen : new_seen);

    { const ResultFolder next_run(out.path(), "scene"); }
    EXPECT_EQ(readable_files(out.path()), left);
    EXPECT_TRUE(is_tidy(out.path()));
    publish(out.path(), {{"c", "third"}});
    EXPECT_EQ(readable_files(out.path()), (FileSet{{"c", "third"}}));
  }
  EXPECT_GE(old_seen, 4);
  EXPECT_GE(new_seen, 4);
}

TEST(ResultFolder, DiscardsWhatIsNotCommitted) {
  const test::TemporaryFolder out;
  publish(out.path(), kOldSet);
  write_file(ResultFolder(out.path(), "scene").staging() / "a.npy", "half");
  EXPECT_EQ(readable_files(out.path()), kOldSet);
  EXPECT_TRUE(is_tidy(out.path()));

  { const ResultFolder fresh(out.path() / "fresh", "scene"); }
  EXPECT_FALSE(fs::exists(out.path() / "fresh"));
}

TEST(ResultFolder, KeepsForeignEditedAndOtherKindsOfFiles) {
  const test::TemporaryFolder out;
  publish(out.path(), kOldSet);
  publish(out.path(), {{"sweep.json", "sweep"}}, "sweep");
  out.write("notes.txt", "mine");
  out.write("only_old.png", "with my notes");
  publish(out.path(), kNewSet);

  FileSet expected = kNewSet;
  expected.insert({{"notes.txt", "mine"}, {"only_old.png", "with my notes"}, {"sweep.json", "sweep"}});
  EXPECT_EQ(readable_files(out.path()), expected);
}

TEST(ResultFolder, KeepsAnOldResultThatIsNowTheInput) {
  const test::TemporaryFolder out;
  publish(out.path(), {{"calibrated.yaml", "scene"}, {"stale", "x"}});
  ResultFolder folder(out.path(), "scene", {out.path() / "calibrated.yaml"});
  folder.commit();
  EXPECT_EQ(readable_files(out.path()), (FileSet{{"calibrated.yaml", "scene"}}));
}

TEST(ResultFolder, RefusesToReplaceAForeignFile) {
  const test::TemporaryFolder out;
  publish(out.path(), kOldSet);
  out.write("only_new.png", "mine");
  const FileSet before = readable_files(out.path());
  EXPECT_THROW(publish(out.path(), kNewSet), InputError);
  EXPECT_EQ(readable_files(out.path()), before);
}

TEST(ResultFolder, LeavesAloneTheRunThatTookOverItsRemovedFolder) {
  const test::TemporaryFolder parent;
  const fs::path out = parent.path() / "out";
  auto first = std::make_unique<ResultFolder>(out, "scene");
  fs::remove_all(out);
  ResultFolder second(out, "scene");
  write_file(second.staging() / "a", "second");
  EXPECT_THROW(first->commit(), std::runtime_error);
  first.reset();
  second.commit();
  EXPECT_EQ(readable_files(out), (FileSet{{"a", "second"}}));
}

TEST(ResultFolder, AdmitsOneRunAtATime) {
  const test::TemporaryFolder out;
  const ResultFolder first(out.path(), "scene");
  write_file(first.staging() / "a", "a");
  EXPECT_THROW(ResultFolder(out.path(), "scene"), std::runtime_error);
  EXPECT_TRUE(fs::exists(first.staging() / "a"));
}

}  // namespace
}  // namespace rfsim
