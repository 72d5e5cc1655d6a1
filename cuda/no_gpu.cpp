// Stands in for the GPU back end in a build without CUDA.

#include <stdexcept>

#include "cuda/device_node.hpp"
#include "cuda/gpu.hpp"

namespace rfsim {

GpuCount count_gpus() {
  if (!has_gpu_device_node()) return {0, "this machine shows no NVIDIA GPU or driver"};
  return {0,
          "this rfsim was built for the CPU only; to use the GPU, remove build/ and run scripts/demo on this machine"};
}

GpuFacts gpu_facts(int /*index*/) {
  throw std::runtime_error(count_gpus().why_none);
}

CodeFit gpu_code_fit(int /*index*/) {
  return {.why_none = count_gpus().why_none};
}

std::string why_gpu_cannot_start(int /*index*/) {
  return count_gpus().why_none;
}

std::string built_architectures() {
  return "";
}

std::shared_ptr<Gpu> open_gpu(int /*index*/, uint32_t /*sms*/) {
  throw std::runtime_error(count_gpus().why_none);
}

}  // namespace rfsim
