#include "base/memory.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>

#include "rfsim/error.hpp"

namespace rfsim {

uint64_t host_memory_bytes() {
  static const uint64_t bytes = [] {
    const auto physical = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
    uint64_t allowed = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> allowed ? std::min(allowed, physical) : physical;
  }();
  return bytes;
}

void check_host_memory(double bytes, std::string_view need, std::string_view advice) {
  const auto present = static_cast<double>(host_memory_bytes());
  if (bytes <= present) return;
  throw InputError(
      fmt::format("{} {:.1f} GB of memory, and this machine has {:.1f}; {}", need, bytes / 1e9, present / 1e9, advice));
}

}  // namespace rfsim
