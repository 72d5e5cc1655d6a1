#include <fmt/core.h>

#include <cstdlib>

#include "cuda/context.hpp"
#include "cuda/gpu.hpp"

namespace rfsim {
namespace {

int device_attribute(int index, cudaDeviceAttr which) {
  int value = 0;
  RF_CUDA(cudaDeviceGetAttribute(&value, which, index));
  return value;
}

bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);
  return value != nullptr && std::string(value) == "1";
}

}  // namespace

std::string built_architectures() {
  return RFSIM_CUDA_ARCHITECTURES;
}

GpuCount count_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && count > 0) return {count, ""};
  cudaGetLastError();
  int driver = 0;
  RF_CUDA(cudaDriverGetVersion(&driver));
  if (driver == 0) return {0, "no NVIDIA driver is installed"};
  if (status == cudaErrorInsufficientDriver) {
    return {0, fmt::format("the driver is for CUDA {}, and this rfsim was built with CUDA {}; update the driver, or "
                           "build with an older toolkit",
                           cuda_version_text(driver), cuda_version_text(CUDART_VERSION))};
  }
  return {0, status == cudaSuccess ? "no CUDA device was found" : cudaGetErrorString(status)};
}

CodeFit gpu_code_fit(int index) {
  CodeTarget target{.capability = 10 * device_attribute(index, cudaDevAttrComputeCapabilityMajor) +
                                  device_attribute(index, cudaDevAttrComputeCapabilityMinor),
                    .is_jetson = device_attribute(index, cudaDevAttrIntegrated) != 0,
                    .toolkit_version = CUDART_VERSION,
                    .jit_is_forced = is_switched_on("CUDA_FORCE_PTX_JIT"),
                    .jit_is_disabled = is_switched_on("CUDA_DISABLE_PTX_JIT")};
  RF_CUDA(cudaDriverGetVersion(&target.driver_version));
  return fit_code(built_architectures(), target);
}

std::string why_gpu_cannot_start(int index) {
  const CallersContext callers;
  cudaError_t status = cudaSetDevice(index);
  if (status == cudaSuccess) status = cudaFree(nullptr);
  cudaGetLastError();
  return status == cudaSuccess ? "" : cudaGetErrorString(status);
}

GpuFacts gpu_facts(int index) {
  cudaDeviceProp properties{};
  RF_CUDA(cudaGetDeviceProperties(&properties, index));
  const auto attribute = [&](cudaDeviceAttr which) { return device_attribute(index, which); };
  GpuFacts facts;
  facts.index = index;
  facts.name = properties.name;
  facts.major = properties.major;
  facts.minor = properties.minor;
  facts.limits.sms = properties.multiProcessorCount;
  facts.limits.threads_per_sm = properties.maxThreadsPerMultiProcessor;
  facts.limits.blocks_per_sm = properties.maxBlocksPerMultiProcessor;
  facts.limits.registers_per_sm = properties.regsPerMultiprocessor;
  facts.limits.max_grid = properties.maxGridSize[0];
  facts.clock_mhz = attribute(cudaDevAttrClockRate) / 1e3;
  facts.bandwidth_gb_s = 2.0 * attribute(cudaDevAttrMemoryClockRate) * properties.memoryBusWidth / 8e6;
  facts.l2_bytes = properties.l2CacheSize;
  facts.most_shared_bytes = properties.sharedMemPerMultiprocessor;
  facts.memory_bytes = properties.totalGlobalMem;
  RF_CUDA(cudaDriverGetVersion(&facts.driver_version));
  RF_CUDA(cudaRuntimeGetVersion(&facts.runtime_version));
  facts.code = gpu_code_fit(index);
  facts.has_watchdog = attribute(cudaDevAttrKernelExecTimeout) != 0;
  return facts;
}

}  // namespace rfsim
