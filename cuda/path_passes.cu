#include "cuda/run_pass.cuh"
#include "sim/paths/kernel/passes.hpp"

namespace rfsim {

void CudaRunner::run(const PathPass& pass, const Launch& launch) {
  std::visit([&](const auto& chosen) { enqueue(kernel_of(&chosen), &chosen, launch_of(chosen, launch)); }, pass.kind);
}

}  // namespace rfsim
