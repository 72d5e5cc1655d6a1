#include "sim/cpu/run_pass.hpp"
#include "sim/paths/kernel/passes.hpp"

namespace rfsim {

void CpuRunner::run(const PathPass& pass, const Launch& launch) {
  std::visit([&](const auto& chosen) { run_on_cpu(backend_, chosen, embree(), launch); }, pass.kind);
}

}  // namespace rfsim
