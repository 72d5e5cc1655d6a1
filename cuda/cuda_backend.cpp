#include "cuda/cuda_backend.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/stopwatch.hpp"
#include "sim/device/world.hpp"

// Some toolkits package NVTX apart, and only profilers miss it.
#if __has_include(<nvtx3/nvToolsExt.h>)
#include <nvtx3/nvToolsExt.h>
#endif

namespace rfsim {

std::shared_ptr<Gpu> open_gpu(int index, uint32_t sms) {
  return std::make_shared<CudaBackend>(index, sms);
}

CudaBackend::CudaBackend(int device, uint32_t sms) {
  started_ = std::async(std::launch::async, [this, device, sms] {
               try {
                 initialize(device, sms);
               } catch (const std::exception& error) {
                 throw GpuUnusable(fmt::format("GPU {} cannot be used: {}", device, error.what()));
               }
             }).share();
}

CudaBackend::~CudaBackend() {
  started_.wait();
  if (timers_.empty()) return;
  context_->release([&] {
    for (const TimedLaunch& timer : timers_) {
      RF_CUDA_NOTHROW(cudaEventDestroy(timer.start));
      RF_CUDA_NOTHROW(cudaEventDestroy(timer.stop));
    }
  });
}

void CudaBackend::initialize(int device, uint32_t sms) {
  const Phase phase(*this, "device start-up");
  Stopwatch clock;
  facts_ = gpu_facts(device);
  if (!facts_.code.why_none.empty()) throw std::runtime_error(facts_.code.why_none);
  context_ = std::make_shared<GpuContext>(device, sms);
  const GpuContext::Use in_use = context_->use();
  // Windows kills a kernel after two seconds.
  if (facts_.has_watchdog) launch_limit_ms_ = 100;
  if (sms > 0) facts_.limits.sms = context_->partition_sms();
  pool_ = std::make_shared<MemoryPool>(context_);
  segment_counters_ = pool_->allocate(kMostTimers * sizeof(uint64_t));
  RF_CUDA(cudaMemsetAsync(segment_counters_.get(), 0, kMostTimers * sizeof(uint64_t), in_use));
  size_t free = 0, total = 0;
  RF_CUDA(cudaMemGetInfo(&free, &total));
  batch_memory_ = std::min(free / 4, size_t{2} << 30);
  start_up_.device = facts_.name;
  start_up_.context_ms = clock.lap_ms();

  for (const void* kernel : map_kernels()) kernel_facts(kernel);
  start_up_.module_ms = clock.lap_ms();
  if (facts_.code.is_native) return;
  start_up_.warnings.add(
      "jit_compiled", {},
      fmt::format("the driver has to JIT-compile PTX for the {0}, which slows start-up; for native code, build with "
                  "-DCMAKE_CUDA_ARCHITECTURES={1}{2} (this build has: {3})",
                  facts_.name, facts_.major, facts_.minor, built_architectures()));
}

GpuContext::Use CudaBackend::stream() {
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

void CudaBackend::limit_launches(double ms) {
  started_.get();
  launch_limit_ms_ = ms;
}

size_t CudaBackend::free_memory() {
  const GpuContext::Use in_use = stream();
  size_t free = 0, total = 0;
  RF_CUDA(cudaMemGetInfo(&free, &total));
  return free + pool_->idle_bytes();
}

std::shared_ptr<void> CudaBackend::allocate(size_t bytes) {
  started_.get();
  return pool_->allocate(bytes);
}

std::shared_ptr<void> CudaBackend::allocate_to_give_away(size_t bytes) {
  const GpuContext::Use in_use = stream();
  void* memory = nullptr;
  if (bytes > free_memory() - pool_->idle_bytes()) pool_->release_idle();
  RF_CUDA(cudaMalloc(&memory, bytes));
  // Freeing waits for whatever still reads it.
  return {memory, [context = context_](void* block) { context->release([&] { cudaFree(block); }); }};
}

std::shared_ptr<void> CudaBackend::allocate_for_download(size_t bytes) {
  constexpr size_t kPinnedBytes = size_t{32} << 20, kAlignment = 256;
  if (pinned_.use_count() == 1) pinned_in_use_ = 0;
  if (pinned_in_use_ + bytes > kPinnedBytes) return Gpu::allocate_for_download(bytes);
  if (!pinned_) {
    const GpuContext::Use in_use = stream();
    void* memory = nullptr;
    RF_CUDA(cudaMallocHost(&memory, kPinnedBytes));
    pinned_ = {memory, [context = context_](void* block) { context->release([&] { cudaFreeHost(block); }); }};
  }
  void* place = static_cast<char*>(pinned_.get()) + pinned_in_use_;
  pinned_in_use_ += (bytes + kAlignment - 1) / kAlignment * kAlignment;
  return {pinned_, place};
}

void CudaBackend::copy_in(void* device, const void* host, size_t bytes) {
  if (ledger != nullptr) ledger->bytes_written += bytes;
  // Pageable memory has been read by the time this returns.
  RF_CUDA(cudaMemcpyAsync(device, host, bytes, cudaMemcpyHostToDevice, stream()));
}

void CudaBackend::copy_out(void* host, const void* device, size_t bytes) {
  if (ledger != nullptr) ledger->bytes_read += bytes;
  RF_CUDA(cudaMemcpyAsync(host, device, bytes, cudaMemcpyDeviceToHost, stream()));
  wait();
}

void CudaBackend::fill(void* device, uint8_t byte, size_t bytes) {
  if (ledger != nullptr) ledger->bytes_filled += bytes;
  RF_CUDA(cudaMemsetAsync(device, byte, bytes, stream()));
}

void CudaBackend::wait() {
  if (ledger != nullptr) ++ledger->waits;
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
  KnownKernel& known = kernels_[kernel];
  if (known.shared_kb != experiment_.shared_kb) {
    // The driver rounds a share up to the next size that the SM has.
    const auto percent = static_cast<int>(size_t{100} * 1024 * experiment_.shared_kb / facts_.most_shared_bytes);
    RF_CUDA(cudaFuncSetAttribute(kernel, cudaFuncAttributePreferredSharedMemoryCarveout,
                                 experiment_.shared_kb == 0 ? cudaSharedmemCarveoutDefault : std::min(percent, 100)));
    known = {{}, experiment_.shared_kb};
  }
  KernelFacts& facts = known.facts;
  if (!facts.resident_blocks.empty()) return facts;
  cudaFuncAttributes attributes{};
  RF_CUDA(cudaFuncGetAttributes(&attributes, kernel));
  facts.registers = attributes.numRegs;
  for (int block = 32; block <= attributes.maxThreadsPerBlock; block += 32) {
    int resident = 0;
    RF_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&resident, kernel, block, 0));
    if (resident == 0) break;
    facts.resident_blocks.push_back(resident);
  }
  return facts;
}

CudaBackend::TimedLaunch& CudaBackend::start_timer(PassTally tally) {
  if (timers_in_use_ == kMostTimers) collect_times();
  if (timers_in_use_ == timers_.size()) {
    TimedLaunch timer;
    RF_CUDA(cudaEventCreate(&timer.start));
    RF_CUDA(cudaEventCreate(&timer.stop));
    timers_.push_back(timer);
  }
  TimedLaunch& timer = timers_[timers_in_use_++];
  timer = {timer.start, timer.stop, false, false, std::move(tally)};
  RF_CUDA(cudaEventRecord(timer.start, stream()));
  return timer;
}

void CudaBackend::collect_times() {
  std::vector<uint64_t> segments(std::exchange(timers_in_use_, 0));
  copy_out(segments.data(), segment_counters_.get(), segments.size() * sizeof(uint64_t));
  fill(segment_counters_.get(), 0, segments.size() * sizeof(uint64_t));
  for (size_t i = 0; i < segments.size(); ++i) {
    TimedLaunch& timer = timers_[i];
    float ms = 0;
    RF_CUDA(cudaEventElapsedTime(&ms, timer.start, timer.stop));
    timer.tally.ms = ms;
    timer.tally.segments = segments[i];
    if (ledger != nullptr) ledger->book(timer.tally);
    if (!timer.is_pass) continue;
    (timer.is_ray_kernel ? work_.ray_kernel_ms : work_.other_passes_ms) += ms;
    work_.segments += segments[i];
    if (timer.is_ray_kernel) work_.ray_segments += segments[i];
  }
}

void CudaBackend::run_booked(const char* name, size_t items, const std::function<void()>& work) {
  const GpuContext::Use in_use = stream();
  if (ledger == nullptr) return work();
  cudaEvent_t stop = start_timer(Launch{.count = items, .pass = name}.tally()).stop;
  // Once before, too: if the work throws, the timer can still be read.
  RF_CUDA(cudaEventRecord(stop, stream()));
  work();
  RF_CUDA(cudaEventRecord(stop, stream()));
}

void CudaBackend::launch_kernel(const void* kernel, const void* pass, BvhView bvh, const Launch& launch) {
  const GpuContext::Use in_use = stream();
  KernelFacts needs = kernel_facts(kernel);
  needs.suit(launch.is_ray_kernel, launch.steps_per_item);
  Launch part = launch;
  auto shape = experiment_.shapes.find(launch.pass);
  if (shape == experiment_.shapes.end()) shape = experiment_.shapes.find("");
  if (shape != experiment_.shapes.end()) {
    part.overrides.block = shape->second.block;
    if (shape->second.most_waves > 0) needs.most_waves = shape->second.most_waves;
  }
  if (launch_limit_ms_ == 0) return launch_planned(kernel, pass, bvh, part, needs);

  const LaunchReport whole = plan_launch(facts_.limits, needs, launch.count, part.overrides);
  const uint64_t wave = uint64_t{whole.sms} * whole.blocks_per_sm * whole.block, end = launch.first + launch.count;
  for (uint64_t slice = wave; part.first < end; part.first += part.count) {
    part.count = std::min(slice, end - part.first);
    launch_planned(kernel, pass, bvh, part, needs);
    if (part.first + part.count == end) break;
    wait();
    float ms = 0;
    RF_CUDA(cudaEventElapsedTime(&ms, timers_[timers_in_use_ - 1].start, timers_[timers_in_use_ - 1].stop));
    slice = next_slice(wave, part.count, ms, launch_limit_ms_);
  }
}

void CudaBackend::launch_planned(const void* kernel, const void* pass, BvhView bvh, const Launch& launch,
                                 const KernelFacts& needs) {
  uint32_t lanes = launch.items_part_ways ? lanes_to_spread(facts_.limits, launch.count) : 32;
  const LaunchReport plan = plan_launch(facts_.limits, needs, launch.count * (32 / lanes), launch.overrides);
  if (launch.is_ray_kernel) {
    const uint64_t launches = work_.launch.launches + 1;
    if (launch.count > largest_launch_) work_.launch = plan;
    largest_launch_ = std::max(largest_launch_, launch.count);
    work_.launch.launches = launches;
    if (experiment_.flushes_l2) fill(allocate(2 * facts_.l2_bytes).get(), 0, 2 * facts_.l2_bytes);
  }
  const GpuContext::Use queue = stream();
  TimedLaunch& timer = start_timer(launch.tally());
  timer.tally.registers = plan.registers;
  timer.tally.block = plan.block;
  timer.is_pass = true;
  timer.is_ray_kernel = launch.is_ray_kernel;
  uint64_t first = launch.first, end = launch.first + launch.count;
  uint64_t* counter = static_cast<uint64_t*>(segment_counters_.get()) + timers_in_use_ - 1;
  void* parameters[] = {const_cast<void*>(pass), &bvh, &first, &end, &lanes, &counter};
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
  const GpuContext::Use in_use = stream();
  if (timers_in_use_ > 0) collect_times();
  largest_launch_ = 0;
  return std::exchange(work_, {});
}

}  // namespace rfsim
