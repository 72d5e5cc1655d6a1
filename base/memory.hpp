#pragma once

#include <cstdint>
#include <string_view>

namespace rfsim {

/// The machine's memory, or what a container allows of it.
uint64_t host_memory_bytes();

/// Throws InputError if there is less. `need` leads up to the size, as in "the map needs about".
void check_host_memory(double bytes, std::string_view need, std::string_view advice);

}  // namespace rfsim
