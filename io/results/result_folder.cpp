#include "io/results/result_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>

#include "base/files.hpp"
#include "geometry/parallel.hpp"
#include "io/results/manifest.hpp"
#include "rfsim/error.hpp"

namespace rfsim {
namespace {

namespace fs = std::filesystem;

constexpr const char* kWorkFolderName = ".rfsim-work";

std::set<std::string> names_in_folder(const fs::path& folder) {
  std::set<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.insert(entry.path().filename().string());
  return names;
}

fs::path switch_link_target(const std::string& name) {
  return fs::path(kWorkFolderName) / "current" / name;
}

bool file_system_has_links(const fs::path& work) {
  std::error_code no_symbolic, no_hard;
  fs::create_symlink("old", work / "current", no_symbolic);
  fs::create_hard_link(work / "new" / kManifestName, work / "probe", no_hard);
  return !no_symbolic && !no_hard;
}

/// Whether the folder that was opened has been removed or moved, so that its name may now be another run's.
bool has_lost_its_name(int descriptor, const fs::path& folder) {
  struct stat opened {
  }, named{};
  if (::fstat(descriptor, &opened) != 0) return false;
  return ::stat(folder.c_str(), &named) != 0 || named.st_dev != opened.st_dev || named.st_ino != opened.st_ino;
}

}  // namespace

ResultFolder::ResultFolder(fs::path folder, std::string kind, std::vector<fs::path> inputs)
    : folder_(std::move(folder)), work_(folder_ / kWorkFolderName), kind_(std::move(kind)), inputs_(std::move(inputs)) {
  std::error_code error;
  created_ = fs::create_directories(folder_, error);
  if (error) throw InputError(fmt::format("cannot make the output folder {}: {}", folder_.string(), error.message()));
  lock();
  try {
    settle({});
    fs::create_directories(staging());
  } catch (const fs::filesystem_error& failure) {
    release();
    throw std::system_error(failure.code(), "cannot write in " + folder_.string());
  }
}

ResultFolder::~ResultFolder() {
  release();
}

void ResultFolder::lock() {
  lock_descriptor_ = ::open(folder_.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  // Some network file systems have no locks; only a lock that is held stops the run.
  if (lock_descriptor_ >= 0 && ::flock(lock_descriptor_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    ::close(lock_descriptor_);
    throw std::runtime_error(fmt::format("another run is writing to {}; choose another folder", folder_.string()));
  }
}

void ResultFolder::release() noexcept {
  try {
    if (!has_lost_its_name(lock_descriptor_, folder_)) {
      settle({});
      if (created_ && fs::is_empty(folder_)) fs::remove(folder_);
    }
  } catch (const std::exception&) {
    // What is left still reads as one whole set, and the next run tidies it.
  }
  if (lock_descriptor_ >= 0) ::close(lock_descriptor_);
}

fs::path ResultFolder::staging() const {
  if (has_lost_its_name(lock_descriptor_, folder_))
    throw std::runtime_error(fmt::format("the output folder {} was removed during the run", folder_.string()));
  return work_ / "new";
}

void ResultFolder::check_free(const std::vector<std::string>& names) const {
  const Manifest ours = read_manifest(folder_);
  for (const std::string& name : names) {
    const fs::path file = folder_ / name;
    const auto refuse = [&](const char* which) {
      throw InputError(fmt::format("the results would replace {}, which {}; move it or choose another output folder",
                                   file.string(), which));
    };
    if (!fs::exists(fs::symlink_status(file))) continue;
    if (is_among(file, inputs_)) refuse("this run reads");
    if (!ours.contains(name)) refuse("rfsim did not write");
    if (!ours.at(name).describes(file)) refuse("has been changed since rfsim wrote it");
  }
}

std::vector<std::string> ResultFolder::commit(const std::function<void()>& after_step) {
  std::set<std::string> changing = names_in_folder(staging());
  std::vector<std::string> written(changing.begin(), changing.end());
  check_free(written);

  Manifest next;
  for (const auto& [name, entry] : read_manifest(folder_)) {
    if (changing.contains(name) || !fs::exists(fs::symlink_status(folder_ / name))) continue;
    if (entry.kind == kind_ && !is_among(folder_ / name, inputs_) && entry.describes(folder_ / name)) {
      changing.insert(name);
    } else {
      next[name] = entry;
    }
  }
  std::vector<ManifestEntry> entries(written.size());
  parallel_each(
      written.size(), [&](size_t i) { entries[i] = ManifestEntry::of(staging() / written[i], kind_); }, 1);
  for (size_t i = 0; i < written.size(); ++i) next[written[i]] = entries[i];
  write_manifest(staging(), next);
  changing.insert(kManifestName);

  if (file_system_has_links(work_)) {
    switch_through_links(changing, after_step);
  } else {
    switch_by_renaming(changing);
  }
  settle(after_step);
  fs::create_directories(staging());
  return written;
}

void ResultFolder::switch_through_links(const std::set<std::string>& names, const std::function<void()>& after_step) {
  const auto link_in_one_step = [&](const fs::path& target, const fs::path& name) {
    fs::create_symlink(target, work_ / "next");
    fs::rename(work_ / "next", name);
    if (after_step) after_step();
  };
  fs::create_directory(work_ / "old");
  for (const std::string& name : names) {
    if (fs::exists(folder_ / name)) {
      std::error_code refused;  // Linux does not link another user's file.
      fs::create_hard_link(folder_ / name, work_ / "old" / name, refused);
      if (refused) fs::copy_file(folder_ / name, work_ / "old" / name);
    }
    link_in_one_step(switch_link_target(name), folder_ / name);
  }
  link_in_one_step("new", work_ / "current");
}

// For FAT and some network shares. A kill here can leave part of a set, but never parts of two.
void ResultFolder::switch_by_renaming(const std::set<std::string>& names) {
  for (const std::string& name : names) {
    if (name != kManifestName) fs::remove(folder_ / name);
  }
  for (const std::string& name : names_in_folder(staging())) fs::rename(staging() / name, folder_ / name);
}

// Turns the links into plain files of whichever set they show, and removes the work folder.
void ResultFolder::settle(const std::function<void()>& after_step) {
  if (fs::is_symlink(work_ / "current")) {
    for (const std::string& name : names_in_folder(folder_)) {
      const fs::path link = folder_ / name;
      if (!fs::is_symlink(link) || fs::read_symlink(link) != switch_link_target(name)) continue;
      if (fs::exists(link)) {
        fs::rename(folder_ / switch_link_target(name), link);
      } else {
        fs::remove(link);
      }
      if (after_step) after_step();
    }
  }
  fs::remove_all(work_);
}

}  // namespace rfsim
