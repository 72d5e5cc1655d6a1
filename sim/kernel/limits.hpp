#pragma once
// Constants that kernels share with host code.

#include "rfsim/kernel/interaction.hpp"

namespace rfsim {

/// Marks a slot that `Processor::sort_unique` should drop.
inline constexpr uint64_t kNoKey = ~uint64_t{0};

}  // namespace rfsim
