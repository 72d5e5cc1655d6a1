#pragma once

#include <memory>

#include "sim/cpu/spare_blocks.hpp"
#include "sim/device/processor.hpp"

namespace rfsim {

struct TracePlan;

class CpuBackend : public Processor {
 public:
  /// 0 threads means all cores. `notes` end up among the warnings of every result.
  explicit CpuBackend(unsigned threads = 0, Warnings notes = {});
  ~CpuBackend() override;

  [[nodiscard]] unsigned threads() const { return threads_; }
  [[nodiscard]] bool is_host() const override { return true; }
  const StartUp& start_up() override { return start_up_; }
  void with_threads(const std::function<void()>& work) override;
  [[nodiscard]] uint64_t rays_per_launch() const override { return uint64_t{threads_} << 20; }
  size_t batch_memory() override { return size_t{128} << 20; }

  std::shared_ptr<void> allocate(size_t bytes) override;
  void copy_in(void* device, const void* host, size_t bytes) override;
  void copy_out(void* host, const void* device, size_t bytes) override { copy_in(host, device, bytes); }
  void fill(void* device, uint8_t byte, size_t bytes) override;

  std::unique_ptr<PassRunner> runner_for(World& world) override;
  size_t sort_unique(uint64_t* keys, uint64_t* values, size_t count) override;
  void sort(uint64_t* numbers, size_t count) override;
  void accumulate(uint64_t* numbers, size_t count) override;

  void wait() override {}
  Work take_work() override;

  /// Whether a scene's map would get its transmitters' rays from sim/cpu/wave, which is several times faster.
  [[nodiscard]] bool would_use_waves(const Scene& scene, const TracePlan& plan) const;
  /// Behaves as a processor with narrower vectors would. Below 8 lanes there are no waves.
  void limit_lanes(unsigned lanes) { most_lanes_ = lanes; }
  [[nodiscard]] uint64_t launches_in_waves() const { return launches_in_waves_; }

  /// Runs `trace(begin, end)`, which returns its segments, over pieces of a launch that begin at multiples of
  /// `granule` from its first item, and books the work.
  void run_pieces(const Launch& launch, uint64_t granule, const std::function<uint64_t(uint64_t, uint64_t)>& trace);

 private:
  friend class CpuRunner;
  struct Arena;
  unsigned threads_;
  unsigned most_lanes_ = 16;
  uint64_t launches_in_waves_ = 0;
  std::unique_ptr<Arena> arena_;
  std::shared_ptr<SpareBlocks> large_blocks_ = std::make_shared<SpareBlocks>();
  StartUp start_up_;
  Work work_;
};

}  // namespace rfsim
