#include "bench/measure/dry_run_backend.hpp"

#include <algorithm>
#include <mutex>
#include <utility>

#include "sim/backend/emulation.hpp"
#include "sim/device/world.hpp"
#include "sim/kernel/lattice.hpp"
#include "sim/kernel/random.hpp"

namespace rfsim::bench {

class DryRunBackend::Runner final : public PassRunner {
 public:
  Runner(DryRunBackend& backend, World& world) : backend_(backend), world_(world) {}

  void run(const MapPass& pass, const Launch& launch) override { run_any(pass, launch); }
  void run(const PathPass& pass, const Launch& launch) override { run_any(pass, launch); }

 private:
  /// Halves the sample until it stays small with this launch in it.
  static void make_room(PassSample& sample, uint64_t items) {
    constexpr uint64_t kMostGroups = 96;
    ++sample.launches;
    sample.items += items;
    while (sample.items / kRayGranule / sample.one_in > kMostGroups) sample.one_in *= 2;
    std::erase_if(sample.groups, [&](const auto& entry) { return entry.second.lot % sample.one_in != 0; });
  }

  template <class Family>
  static WarpGroup watch(const Family& pass, BvhView bvh, uint64_t begin, uint64_t end, uint64_t lot) {
    WarpGroup group{lot, end - begin, 0, {}};
    for (; begin < end; begin += 32) {
      WarpAccesses lanes;
      group.segments += record_warp(pass, bvh, begin, std::min(begin + 32, end), lanes);
      group.warps.push_back(run_in_lockstep(lanes, bytes_of_records()));
    }
    return group;
  }

  template <class Family>
  void run_any(const Family& pass, const Launch& launch) {
    const BvhView bvh = world_.bvh();
    PassSample& sample = backend_.samples[std::string(launch.pass)];
    make_room(sample, launch.count);
    // Threads would list the cells as they come, and so decide which of them the next pass's sampled warps get.
    const uint64_t granule = launch.pass == "RoofListPass" ? launch.count : kRayGranule;
    std::mutex guard;
    backend_.run_pieces(launch, granule, [&](uint64_t begin, uint64_t end) {
      uint64_t segments = 0;
      for (; begin < end; begin += kRayGranule) {
        const uint64_t next = std::min(begin + kRayGranule, end);
        const uint64_t lot = scramble64(scramble64(sample.launches) + begin);
        if (lot % sample.one_in != 0) {
          segments += run_as_on_gpu(pass, bvh, begin, next);
          continue;
        }
        WarpGroup group = watch(pass, bvh, begin, next, lot);
        segments += group.segments;
        const std::lock_guard lock(guard);
        sample.groups[{sample.launches, begin}] = std::move(group);
      }
      return segments;
    });
  }

  DryRunBackend& backend_;
  World& world_;
};

DryRunBackend::DryRunBackend(unsigned threads) : CpuBackend(threads) {
  watcher = note_access;
  open_ledger();
}

std::unique_ptr<PassRunner> DryRunBackend::runner_for(World& world) {
  return std::make_unique<Runner>(*this, world);
}

void DryRunBackend::copy_in(void* device, const void* host, size_t bytes) {
  ledger->bytes_written += bytes;
  CpuBackend::copy_in(device, host, bytes);
}

void DryRunBackend::copy_out(void* host, const void* device, size_t bytes) {
  ledger->bytes_read += bytes;
  wait();
  CpuBackend::copy_in(host, device, bytes);
}

void DryRunBackend::fill(void* device, uint8_t byte, size_t bytes) {
  ledger->bytes_filled += bytes;
  CpuBackend::fill(device, byte, bytes);
}

void DryRunBackend::book_call(const char* name, size_t items) {
  if (items > 0) ledger->book(Launch{.count = items, .pass = name}.tally());
}

size_t DryRunBackend::sort_unique(uint64_t* keys, uint64_t* values, size_t count) {
  book_call("sort_unique", count);
  return CpuBackend::sort_unique(keys, values, count);
}

void DryRunBackend::sort(uint64_t* numbers, size_t count) {
  book_call("sort", count);
  CpuBackend::sort(numbers, count);
}

void DryRunBackend::accumulate(uint64_t* numbers, size_t count) {
  book_call("accumulate", count);
  CpuBackend::accumulate(numbers, count);
}

void DryRunBackend::begin_phase(const char* name) {
  phases_.emplace_back(name);
  open_ledger();
}

void DryRunBackend::end_phase() {
  phases_.pop_back();
  open_ledger();
}

void DryRunBackend::open_ledger() {
  const bool for_receivers = phases_.back() == "discover" && std::ranges::count(phases_, kReceiverPhase) > 0;
  ledger = &ledgers_[for_receivers ? kReceiverPhase : phases_.back()];
}

PhaseLedgers DryRunBackend::take_ledgers() {
  PhaseLedgers taken = std::exchange(ledgers_, {});
  open_ledger();
  taken.erase("build");
  taken.erase("upload");
  return taken;
}

}  // namespace rfsim::bench
