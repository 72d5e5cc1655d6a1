#pragma once
// What a solve asked of its back end, pass by pass. The sweep measures and models jobs from it.

#include <cstdint>
#include <string>
#include <vector>

namespace rfsim {

/// Launches of one pass.
struct PassTally {
  std::string pass;  ///< A pass's name, or `sort`, `sort_unique` or `accumulate`.
  uint64_t launches = 0, items = 0, segments = 0;
  double ms = 0;
  uint32_t registers = 0, block = 0;  ///< On a GPU.
  uint64_t steps = 0;                 ///< The items, each times its launch's `steps_per_item`.

  /// Its segments if it traces, and else its steps.
  [[nodiscard]] double work() const { return static_cast<double>(segments > 0 ? segments : steps); }
};

struct Ledger {
  /// A pass has one for each factor of four in the size of its launches.
  std::vector<PassTally> tallies;
  uint64_t waits = 0;  ///< Of the host for the device.
  uint64_t bytes_read = 0, bytes_written = 0, bytes_filled = 0;

  void book(const PassTally& tally);
  /// Of one pass, or of all.
  [[nodiscard]] PassTally total(const std::string& pass = "") const;
};

}  // namespace rfsim
