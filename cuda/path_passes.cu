#include "cuda/run_pass.cuh"
#include "sim/paths/kernel/passes.hpp"

namespace rfsim {

void CudaBackend::run(const PathPass& pass, const Tracers& tracers, const Launch& launch) {
  std::visit([&](const auto& chosen) { run_on_gpu(*this, chosen, tracers, launch); }, pass.kind);
}

}  // namespace rfsim
