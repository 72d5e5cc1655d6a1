#pragma once

#include "bench/record/record.hpp"
#include "cuda/gpu.hpp"

namespace rfsim::bench {

/// The processor and the build, without the GPU. `threads` 0 is every core.
Machine this_machine(unsigned threads);

/// Waits for the GPU to start. What CUDA does not tell comes from the built-in card of the same architecture.
void add_gpu(Machine& machine, Gpu& gpu);

/// Host memory that this process could still take, within the limits of the machine and of its container.
double available_host_bytes();

}  // namespace rfsim::bench
