#pragma once

#include <future>
#include <map>

#include "cuda/context.hpp"
#include "cuda/gpu.hpp"
#include "cuda/memory_pool.hpp"

namespace rfsim {

/// The entry points of the map's kernels, so that loading them counts as start-up.
std::vector<const void*> map_kernels();

class CudaBackend final : public Gpu {
 public:
  CudaBackend(int device, uint32_t sms);
  ~CudaBackend() override;

  [[nodiscard]] bool is_host() const override { return false; }
  const StartUp& start_up() override;
  [[nodiscard]] uint64_t rays_per_launch() const override { return uint64_t{facts_.limits.sms} << 23; }
  size_t batch_memory() override;
  size_t own_memory() override { return facts().memory_bytes; }

  std::shared_ptr<void> allocate(size_t bytes) override;
  std::shared_ptr<void> allocate_to_give_away(size_t bytes) override;
  std::shared_ptr<void> allocate_for_download(size_t bytes) override;
  void copy_in(void* device, const void* host, size_t bytes) override;
  void copy_out(void* host, const void* device, size_t bytes) override;
  void fill(void* device, uint8_t byte, size_t bytes) override;

  std::unique_ptr<PassRunner> runner_for(World& world) override;
  size_t sort_unique(uint64_t* keys, uint64_t* values, size_t count) override;
  void sort(uint64_t* numbers, size_t count) override;
  void accumulate(uint64_t* numbers, size_t count) override;

  void wait() override;
  Work take_work() override;
  void begin_phase(const char* name) override;
  void end_phase() override;

  const GpuFacts& facts() override;
  size_t free_memory() override;
  void set_experiment(GpuExperiment experiment) override { experiment_ = std::move(experiment); }
  void limit_launches(double ms) override;

  /// Plans, times and books a launch of a kernel with the parameters (pass, bvh, first, end, lanes, segment counter).
  void launch_kernel(const void* kernel, const void* pass, BvhView bvh, const Launch& launch);

 private:
  struct TimedLaunch {
    cudaEvent_t start = nullptr, stop = nullptr;
    bool is_pass = false, is_ray_kernel = false;
    PassTally tally;
  };

  struct KnownKernel {
    KernelFacts facts;
    uint32_t shared_kb = 0;  ///< Of the experiment that it was last set up for.
  };

  /// Reading the timers stalls the stream, so it is put off for this many launches.
  static constexpr size_t kMostTimers = 1024;

  void initialize(int device, uint32_t sms);
  /// Waits for start-up and makes the context current while the result lives.
  [[nodiscard]] GpuContext::Use stream();
  const KernelFacts& kernel_facts(const void* kernel);
  void launch_planned(const void* kernel, const void* pass, BvhView bvh, const Launch& launch,
                      const KernelFacts& needs);
  TimedLaunch& start_timer(PassTally tally);
  /// Runs a library's kernels, and times them if there is a ledger.
  void run_booked(const char* name, size_t items, const std::function<void()>& work);
  void collect_times();

  GpuFacts facts_;
  StartUp start_up_;
  std::shared_ptr<GpuContext> context_;
  std::shared_ptr<MemoryPool> pool_;
  std::shared_ptr<void> segment_counters_;  ///< One for each timer.
  std::shared_ptr<void> pinned_;            ///< Downloads lie in it one after another, until all have been let go of.
  size_t pinned_in_use_ = 0;
  std::map<const void*, KnownKernel> kernels_;
  std::vector<TimedLaunch> timers_;
  size_t timers_in_use_ = 0;
  size_t batch_memory_ = 0;
  Work work_;
  uint64_t largest_launch_ = 0;
  GpuExperiment experiment_;
  double launch_limit_ms_ = 0;
  std::shared_future<void> started_;
};

/// Traces in the world's BVH.
class CudaRunner final : public PassRunner {
 public:
  CudaRunner(CudaBackend& backend, World& world) : backend_(backend), world_(world) {}

  void run(const MapPass& pass, const Launch& launch) override;
  void run(const PathPass& pass, const Launch& launch) override;

 private:
  void enqueue(const void* kernel, const void* pass, const Launch& launch);

  CudaBackend& backend_;
  World& world_;
};

}  // namespace rfsim
