#include "cuda/run_pass.cuh"
#include "sim/map/kernel/passes.hpp"

namespace rfsim {
namespace {

template <class... Passes>
std::vector<const void*> kernels_of(const std::variant<Passes...>& /*family*/) {
  return {kernel_of<Passes>()...};
}

}  // namespace

std::vector<const void*> map_kernels() {
  return kernels_of(MapPass{}.kind);
}

void CudaBackend::run(const MapPass& pass, const Tracers& tracers, const Launch& launch) {
  std::visit([&](const auto& chosen) { run_on_gpu(*this, chosen, tracers, launch); }, pass.kind);
}

}  // namespace rfsim
