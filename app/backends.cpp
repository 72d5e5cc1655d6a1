#include "rfsim/backend.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "cuda/gpu.hpp"
#include "geometry/embree_tracer.hpp"
#include "sim/cpu/cpu_backend.hpp"

namespace rfsim {

std::shared_ptr<Backend> open_backend(const BackendOptions& options) {
  if (options.choice == BackendChoice::cpu) return std::make_shared<CpuBackend>(options.threads);
  const GpuCount gpus = count_gpus();
  if (gpus.count == 0 && options.choice == BackendChoice::automatic) {
    Warnings notes;
    notes.add("no_gpu", {}, "no GPU (" + gpus.why_none + "): running on the CPU");
    return std::make_shared<CpuBackend>(options.threads, notes);
  }
  if (gpus.count == 0) {
    throw std::runtime_error("the GPU back end was asked for, but there is no GPU: " + gpus.why_none +
                             "; --backend cpu runs without one");
  }
  if (options.gpu < 0 || options.gpu >= gpus.count) {
    throw InputError(fmt::format("there is no GPU {}: this machine has 0 to {}", options.gpu, gpus.count - 1));
  }
  return open_gpu(options.gpu);
}

std::string describe_devices() {
  CpuBackend cpu;
  std::string text = fmt::format("cpu    {}: {} threads, {}\n", cpu.start_up().device, cpu.take_work().launch.threads,
                                 embree_instruction_set());
  const GpuCount gpus = count_gpus();
  if (gpus.count == 0) return text + "gpu    none: " + gpus.why_none + "\n";
  for (int index = 0; index < gpus.count; ++index) {
    const GpuFacts gpu = gpu_facts(index);
    text +=
        fmt::format("gpu {}  {}: compute capability {}.{} ({}), {} SMs, {:.0f} MB of L2, {:.1f} GB\n", index, gpu.name,
                    gpu.major, gpu.minor, gpu.native_code ? "native code" : "JIT-compiled", gpu.limits.sms,
                    static_cast<double>(gpu.l2_bytes) / 0x1p20, static_cast<double>(gpu.memory_bytes) / 0x1p30);
  }
  return text;
}

}  // namespace rfsim
