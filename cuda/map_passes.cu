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

void CudaRunner::run(const MapPass& pass, const Launch& launch) {
  std::visit([&](const auto& chosen) { enqueue(kernel_of(&chosen), &chosen, launch_of(chosen, launch)); }, pass.kind);
}

}  // namespace rfsim
