#include "base/module.hpp"

#include <dlfcn.h>

#include <vector>

namespace rfsim {
namespace {

/// The folders of the library or Python extension that holds this code, and of the program.
std::vector<std::filesystem::path> own_folders() {
  static const char marker = 0;
  std::vector<std::filesystem::path> folders;
  std::error_code error;
  Dl_info info{};
  // For the program itself, the name is the one it was started by, which may have come from PATH.
  if (dladdr(&marker, &info) != 0 && std::filesystem::path(info.dli_fname).has_parent_path()) {
    folders.push_back(std::filesystem::canonical(info.dli_fname, error).parent_path());
  }
  folders.push_back(std::filesystem::canonical("/proc/self/exe", error).parent_path());
  std::erase(folders, std::filesystem::path());
  return folders;
}

}  // namespace

std::filesystem::path find_module(const std::string& file_name) {
  for (const std::filesystem::path& folder : own_folders()) {
    for (const auto& file : {folder / file_name, folder / "../lib/rfsim" / file_name}) {
      std::error_code error;
      if (std::filesystem::exists(file, error)) return file;
    }
  }
  return {};
}

}  // namespace rfsim
