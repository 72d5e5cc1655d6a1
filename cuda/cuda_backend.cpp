#include "cuda/cuda_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "sim/backend/world.hpp"

// Some toolkits package NVTX apart, and only profilers miss it.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace rfsim {

std::shared_ptr<Gpu> open_gpu(int index, uint32_t sms) {
  return std::make_shared<CudaBackend>(index, sms);
}

CudaBackend::CudaBackend(int device, uint32_t sms) {
  started_ = std::async(std::launch::async, [this, device, sms] { initialize(device, sms); }).share();
}

CudaBackend::~CudaBackend() {
  started_.wait();
  for (const TimedLaunch& timer : timers_) {
    RF_CUDA_NOTHROW(cudaEventDestroy(timer.start));
    RF_CUDA_NOTHROW(cudaEventDestroy(timer.stop));
  }
}

void CudaBackend::initialize(int device, uint32_t sms) {
  const Phase phase(*this, "device start-up");
  Stopwatch clock;
  context_ = std::make_shared<GpuContext>(device, sms);
  facts_ = gpu_facts(device);
  if (sms > 0) facts_.limits.sms = context_->partition_sms();
  pool_ = std::make_shared<MemoryPool>(context_);
  segment_counters_ = pool_->allocate(2 * sizeof(uint64_t));
  RF_CUDA(cudaMemsetAsync(segment_counters_.get(), 0, 2 * sizeof(uint64_t), context_->use()));
  size_t free = 0, total = 0;
  RF_CUDA(cudaMemGetInfo(&free, &total));
  batch_memory_ = std::min(free / 4, size_t{2} << 30);
  start_up_.device = facts_.name;
  start_up_.context_ms = clock.lap_ms();

  for (const void* kernel : map_kernels()) kernel_facts(kernel);
  start_up_.module_ms = clock.lap_ms();
  if (facts_.native_code) return;
  start_up_.warnings.add(
      "jit_compiled", {},
      fmt::format("the driver has to JIT-compile PTX for the {0}, which slows start-up; for native code, build with "
                  "-DCMAKE_CUDA_ARCHITECTURES={1}{2} (this build has: {3})",
                  facts_.name, facts_.major, facts_.minor, built_architectures()));
}

cudaStream_t CudaBackend::stream() {
  started_.get();
  return context_->use();
}

const StartUp& CudaBackend::start_up() {
  started_.get();
  return start_up_;
}

const GpuFacts& CudaBackend::facts() {
  started_.get();
  return facts_;
}

size_t CudaBackend::batch_memory() {
  started_.get();
  return batch_memory_;
}

size_t CudaBackend::free_memory() {
  stream();
  size_t free = 0, total = 0;
  RF_CUDA(cudaMemGetInfo(&free, &total));
  return free + pool_->idle_bytes();
}

std::shared_ptr<void> CudaBackend::allocate(size_t bytes) {
  started_.get();
  return pool_->allocate(bytes);
}

void CudaBackend::copy_in(void* device, const void* host, size_t bytes) {
  // Pageable memory has been read by the time this returns.
  RF_CUDA(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream()));
}

void CudaBackend::copy_out(void* host, const void* device, size_t bytes) {
  RF_CUDA(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream()));
  wait();
}

void CudaBackend::fill(void* device, uint8_t byte, size_t bytes) {
  RF_CUDA(cudaMemsetAsync(device, byte, bytes, stream()));
}

void CudaBackend::wait() {
  RF_CUDA(cudaStreamSynchronize(stream()));
}

void CudaBackend::begin_phase([[maybe_unused]] const char* name) {
#ifdef NVTX_VERSION
  nvtxRangePushA(name);
#endif
}

void CudaBackend::end_phase() {
#ifdef NVTX_VERSION
  nvtxRangePop();
#endif
}

const KernelFacts& CudaBackend::kernel_facts(const void* kernel) {
  if (const auto known = kernels_.find(kernel); known != kernels_.end()) return known->second;
  cudaFuncAttributes attributes{};
  RF_CUDA(cudaFuncGetAttributes(&attributes, kernel));
  KernelFacts facts{static_cast<uint32_t>(attributes.numRegs), {}};
  for (int block = 32; block <= attributes.maxThreadsPerBlock; block += 32) {
    int resident = 0;
    RF_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block, 0));
    if (resident == 0) break;
    facts.resident_blocks.push_back(resident);
  }
  return kernels_[kernel] = facts;
}

CudaBackend::TimedLaunch& CudaBackend::next_timer() {
  // Reading the timers stalls the stream, so it is put off for this many launches.
  constexpr size_t kMostTimers = 1024;
  if (timers_in_use_ == kMostTimers) collect_times();
  if (timers_in_use_ == timers_.size()) {
    TimedLaunch timer{};
    RF_CUDA(cudaEventCreate(&timer.start));
    RF_CUDA(cudaEventCreate(&timer.stop));
    timers_.push_back(timer);
  }
  return timers_[timers_in_use_++];
}

void CudaBackend::collect_times() {
  const size_t used = std::exchange(timers_in_use_, 0);
  wait();
  for (size_t i = 0; i < used; ++i) {
    float ms = 0;
    RF_CUDA(cudaEventElapsedTime(&ms, timers_[i].start, timers_[i].stop));
    (timers_[i].is_ray_kernel ? work_.ray_kernel_ms : work_.other_passes_ms) += ms;
  }
}

void CudaBackend::launch_kernel(const void* kernel, const void* pass, BvhView bvh, const Launch& launch) {
  cudaStream_t queue = stream();
  KernelFacts needs = kernel_facts(kernel);
  if (launch.is_ray_kernel) needs.warps_together = kRayWarpsTogether;
  const LaunchReport plan = plan_launch(facts_.limits, needs, launch.count, launch.overrides);
  if (launch.is_ray_kernel) {
    const uint64_t launches = work_.launch.launches + 1;
    if (launch.count > largest_launch_) work_.launch = plan;
    largest_launch_ = std::max(largest_launch_, launch.count);
    work_.launch.launches = launches;
    if (flush_l2_) fill(allocate(2 * facts_.l2_bytes).get(), 0, 2 * facts_.l2_bytes);
  }
  uint64_t first = launch.first, end = launch.first + launch.count;
  uint64_t* counter = static_cast<uint64_t*>(segment_counters_.get()) + (launch.is_ray_kernel ? 1 : 0);
  void* parameters[] = {const_cast<void*>(pass), &bvh, &first, &end, &counter};
  TimedLaunch& timer = next_timer();
  timer.is_ray_kernel = launch.is_ray_kernel;
  RF_CUDA(cudaEventRecord(timer.start, queue));
  const cudaError_t launched = cudaLaunchKernel(kernel, dim3(plan.grid), dim3(plan.block), parameters, 0, queue);
  RF_CUDA(cudaEventRecord(timer.stop, queue));
  RF_CUDA(launched);
}

std::unique_ptr<PassRunner> CudaBackend::runner_for(World& world) {
  return std::make_unique<CudaRunner>(*this, world);
}

void CudaRunner::enqueue(const void* kernel, const void* pass, const Launch& launch) {
  backend_.launch_kernel(kernel, pass, world_.bvh(), launch);
}

Work CudaBackend::take_work() {
  stream();
  if (timers_in_use_ > 0) {
    uint64_t segments[2] = {};
    copy_out(segments, segment_counters_.get(), sizeof segments);
    fill(segment_counters_.get(), 0, sizeof segments);
    work_.segments = segments[0] + segments[1];
    work_.ray_segments = segments[1];
    collect_times();
  }
  largest_launch_ = 0;
  return std::exchange(work_, {});
}

}  // namespace rfsim
