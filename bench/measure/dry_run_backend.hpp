#pragma once
// A back end that plays a GPU on the host, to count what a solve would launch and to watch a sample of its warps.

#include <map>
#include <string>
#include <vector>

#include "bench/measure/lockstep.hpp"
#include "sim/cpu/cpu_backend.hpp"

namespace rfsim::bench {

/// By the solver's phase.
using PhaseLedgers = std::map<std::string, Ledger>;

/// All that is done for each batch of receivers is booked under this phase. A search that is repeated because its list
/// was too short is not: later batches know better.
inline constexpr const char* kReceiverPhase = "solve paths";

/// Eight warps that follow each other in a launch.
struct WarpGroup {
  uint64_t lot = 0;  ///< Random.
  uint64_t items = 0, segments = 0;
  std::vector<WarpSteps> warps;
};

/// An even sample of all that a pass has done.
struct PassSample {
  uint64_t launches = 0, items = 0;
  uint64_t one_in = 1;
  std::map<std::pair<uint64_t, uint64_t>, WarpGroup> groups;  ///< By launch and first item.
};

class DryRunBackend final : public CpuBackend {
 public:
  explicit DryRunBackend(unsigned threads);

  [[nodiscard]] bool is_host() const override { return false; }
  [[nodiscard]] uint64_t rays_per_launch() const override { return uint64_t{1} << 30; }
  size_t batch_memory() override { return size_t{512} << 20; }
  std::unique_ptr<PassRunner> runner_for(World& world) override;

  void copy_in(void* device, const void* host, size_t bytes) override;
  void copy_out(void* host, const void* device, size_t bytes) override;
  void fill(void* device, uint8_t byte, size_t bytes) override;
  void wait() override { ++ledger->waits; }
  size_t sort_unique(uint64_t* keys, uint64_t* values, size_t count) override;
  void sort(uint64_t* numbers, size_t count) override;
  void accumulate(uint64_t* numbers, size_t count) override;
  void begin_phase(const char* name) override;
  void end_phase() override;

  /// What was booked since the last call, apart from building and uploading geometry.
  PhaseLedgers take_ledgers();
  /// By pass.
  std::map<std::string, PassSample> samples;

 private:
  class Runner;
  void open_ledger();
  void book_call(const char* name, size_t items);

  std::vector<std::string> phases_ = {""};
  PhaseLedgers ledgers_;
};

}  // namespace rfsim::bench
