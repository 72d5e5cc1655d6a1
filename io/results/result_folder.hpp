#pragma once

#include <filesystem>
#include <functional>
#include <set>
#include <string>
#include <vector>

namespace rfsim {

/// Puts a set of files into a folder all at once, in place of the set that the last run of the same kind left there.
/// Whenever the process dies, the folder reads as the whole old set or the whole new one. Files that rfsim did not
/// write, that have been changed since, or that the run reads are never replaced or removed.
///
/// Files are written to a hidden subfolder. To commit, each name becomes a symbolic link through one further link,
/// which is then turned from the old set to the new in a single rename; after that the names become plain files again.
class ResultFolder {
 public:
  /// Creates and locks the folder, and tidies up after a run that was killed. `kind` is one word, such as `scene`
  /// or `sweep`. `inputs` are the files that the run reads, wherever they lie.
  ResultFolder(std::filesystem::path folder, std::string kind, std::vector<std::filesystem::path> inputs = {});
  ResultFolder(const ResultFolder&) = delete;
  ResultFolder& operator=(const ResultFolder&) = delete;
  /// Discards whatever was not committed.
  ~ResultFolder();

  /// Where to write the new files.
  [[nodiscard]] std::filesystem::path staging() const;

  /// Throws InputError if one of the names is taken by a file that must stay. `commit` checks too; this lets a long
  /// run fail at its start.
  void check_free(const std::vector<std::string>& names) const;

  /// Publishes the staged files and returns their names. Staging is then empty, and can be filled and committed again.
  /// `after_step` is called after each change to the folder, so that tests can stop the process there.
  std::vector<std::string> commit(const std::function<void()>& after_step = {});

 private:
  void lock();
  void switch_through_links(const std::set<std::string>& names, const std::function<void()>& after_step);
  void switch_by_renaming(const std::set<std::string>& names);
  void settle(const std::function<void()>& after_step);
  void release() noexcept;

  std::filesystem::path folder_, work_;
  std::string kind_;
  std::vector<std::filesystem::path> inputs_;
  int lock_descriptor_ = -1;
  bool created_ = false;
};

}  // namespace rfsim
