#include "sim/cpu/run_pass.hpp"
#include "sim/paths/kernel/passes.hpp"

namespace rfsim {

void CpuBackend::run(const PathPass& pass, const Tracers& tracers, const Launch& launch) {
  std::visit([&](const auto& chosen) { run_on_cpu(*this, chosen, tracers, launch); }, pass.kind);
}

}  // namespace rfsim
