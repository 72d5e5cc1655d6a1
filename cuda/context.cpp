#include "cuda/context.hpp"

#include <cuda.h>
#include <dlfcn.h>
#include <fmt/core.h>

#include <stdexcept>

namespace rfsim {

namespace {

/// Driver functions are looked up at run time, so that the program starts without a driver. Null if there is none.
template <class Function>
Function* driver_function(const char* name) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_LAZY);
  return driver == nullptr ? nullptr : reinterpret_cast<Function*>(dlsym(driver, name));
}

}  // namespace

CallersContext::CallersContext() noexcept {
  static auto* const get_current = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  if (get_current != nullptr) get_current(&context_);
}

CallersContext::~CallersContext() {
  static auto* const set_current = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  if (set_current != nullptr) set_current(context_);
}

#if CUDA_VERSION >= 12040
namespace {

template <class Function, class... Arguments>
void call_driver(const char* name, Arguments... arguments) {
  auto* function = driver_function<Function>(name);
  if (function == nullptr) throw std::runtime_error(fmt::format("SM partitions need a driver with {}", name));
  if (const CUresult status = function(arguments...); status != CUDA_SUCCESS) {
    throw std::runtime_error(fmt::format("CUDA: {} failed with code {}", name, static_cast<int>(status)));
  }
}

}  // namespace

#define RF_DRIVER(name, ...) call_driver<decltype(name)>(#name, __VA_ARGS__)

/// A green context.
struct GpuContext::Partition {
  Partition(int index, uint32_t wanted) {
    CUdevice device = 0;
    RF_DRIVER(cuDeviceGet, &device, index);
    CUdevResource whole{}, part{};
    RF_DRIVER(cuDeviceGetDevResource, device, &whole, CU_DEV_RESOURCE_TYPE_SM);
    unsigned parts = 1;
    RF_DRIVER(cuDevSmResourceSplitByCount, &part, &parts, &whole, nullptr, 0U, wanted);
    CUdevResourceDesc description = nullptr;
    RF_DRIVER(cuDevResourceGenerateDesc, &description, &part, 1U);
    RF_DRIVER(cuGreenCtxCreate, &green, description, device, CU_GREEN_CTX_DEFAULT_STREAM);
    RF_DRIVER(cuCtxFromGreenCtx, &context, green);
    sms = part.sm.smCount;
  }

  void use() const { RF_DRIVER(cuCtxSetCurrent, context); }
  void destroy() const { RF_DRIVER(cuGreenCtxDestroy, green); }

  CUgreenCtx green = nullptr;
  CUcontext context = nullptr;
  uint32_t sms = 0;
};
#else
struct GpuContext::Partition {
  Partition(int /*index*/, uint32_t /*wanted*/) {
    throw std::runtime_error("SM partitions need a build with CUDA 12.4 or later");
  }
  void use() const {}
  void destroy() const {}
  uint32_t sms = 0;
};
#endif

GpuContext::GpuContext(int device, uint32_t sms) : device_(device) {
  const CallersContext callers;
  RF_CUDA(cudaSetDevice(device));
  RF_CUDA(cudaFree(nullptr));
  if (sms > 0) {
    partition_ = std::make_unique<Partition>(device, sms);
    partition_sms_ = partition_->sms;
    partition_->use();
  }
  RF_CUDA(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking));
}

GpuContext::~GpuContext() {
  release([&] { RF_CUDA_NOTHROW(cudaStreamDestroy(stream_)); });
  if (!partition_) return;
  try {
    partition_->destroy();
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
  }
}

void GpuContext::make_current() const {
  if (partition_) {
    partition_->use();
  } else {
    RF_CUDA(cudaSetDevice(device_));
  }
}

}  // namespace rfsim
