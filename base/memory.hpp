#pragma once

#include <cstdint>

namespace rfsim {

/// The machine's memory, or what a container allows of it.
uint64_t host_memory_bytes();

}  // namespace rfsim
