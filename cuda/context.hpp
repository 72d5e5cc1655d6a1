#pragma once

#include <cstdint>
#include <memory>

#include "cuda/check.hpp"

struct CUctx_st;  // What a CUcontext points to.

namespace rfsim {

/// Gives the thread back the context that it had, or none if it had none. Other libraries in the process, such as
/// PyTorch, take their device from that. cudaSetDevice could not do it without starting a device that nobody uses.
class CallersContext {
 public:
  CallersContext() noexcept;
  CallersContext(const CallersContext&) = delete;
  CallersContext& operator=(const CallersContext&) = delete;
  ~CallersContext();

 private:
  CUctx_st* context_ = nullptr;
};

/// A device, or a partition of its SMs, with the one stream that all work goes to.
class GpuContext {
 public:
  /// Makes it the thread's context while it lives. As an argument of a CUDA call, it is the stream for that call.
  class Use {
   public:
    explicit Use(const GpuContext& context) : stream_(context.stream_) { context.make_current(); }
    operator cudaStream_t() const { return stream_; }

   private:
    CallersContext callers_;
    cudaStream_t stream_;
  };

  /// `sms` is 0 for the whole device.
  GpuContext(int device, uint32_t sms);
  GpuContext(const GpuContext&) = delete;
  GpuContext& operator=(const GpuContext&) = delete;
  ~GpuContext();

  [[nodiscard]] Use use() const { return Use(*this); }
  /// Runs a call that frees something, if the driver is still there: at the end of a process it may not be.
  template <class Free>
  void release(const Free& free) const noexcept {
    const CallersContext callers;
    if (cudaSetDevice(device_) == cudaSuccess) free();
  }
  /// 0 for the whole device.
  [[nodiscard]] uint32_t partition_sms() const { return partition_sms_; }

 private:
  struct Partition;

  void make_current() const;

  int device_;
  uint32_t partition_sms_ = 0;
  std::unique_ptr<Partition> partition_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace rfsim
