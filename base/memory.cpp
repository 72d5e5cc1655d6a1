#include "base/memory.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>

namespace rfsim {

uint64_t host_memory_bytes() {
  static const uint64_t bytes = [] {
    const auto physical = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES)) * static_cast<uint64_t>(sysconf(_SC_PAGESIZE));
    uint64_t allowed = 0;
    return std::ifstream("/sys/fs/cgroup/memory.max") >> allowed ? std::min(allowed, physical) : physical;
  }();
  return bytes;
}

}  // namespace rfsim
