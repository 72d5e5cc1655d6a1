#include "cuda/check.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <cstring>
#include <stdexcept>

#include "sim/device/processor.hpp"

namespace rfsim {

void check_cuda(cudaError_t status, const char* call, const char* file, int line) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Otherwise the next launch would be blamed.
  const char* slash = std::strrchr(file, '/');
  const std::string message = fmt::format("CUDA: {} ({} at {}:{})", cudaGetErrorString(status), call,
                                          slash != nullptr ? slash + 1 : file, line);
  if (status == cudaErrorMemoryAllocation) {
    throw OutOfDeviceMemory(fmt::format("the GPU has too little free memory for this job. {}", message));
  }
  throw std::runtime_error(message);
}

void note_cuda(cudaError_t status, const char* call, const char* file, int line) noexcept {
  // At exit the runtime may be gone before its resources, which it has then freed.
  if (status == cudaSuccess || status == cudaErrorCudartUnloading) return;
  std::fprintf(stderr, "CUDA: %s (%s at %s:%d)\n", cudaGetErrorString(status), call, file, line);
}

}  // namespace rfsim
