#include "bench/measure/lockstep.hpp"

#include <algorithm>

#include "bench/record/reuse.hpp"

namespace rfsim::bench {
namespace {

class Lockstep {
 public:
  Lockstep(const WarpAccesses& lanes, const RecordBytes& record_bytes) : lanes_(lanes), record_bytes_(record_bytes) {}

  WarpSteps run() {
    for (;; ++warp_.segment_steps) {
      uint32_t alive = 0;
      for (size_t lane = 0; lane < lanes_.size(); ++lane) alive += next_[lane] < lanes_[lane].size() ? 1 : 0;
      if (alive == 0) return std::move(warp_);
      warp_.segments += alive;
      while (run_of(AccessKind::node, warp_.node_steps) + run_of(AccessKind::triangle, warp_.triangle_steps) > 0) {
      }
      step(AccessKind::face);
    }
  }

 private:
  /// Steps until no lane's next access is of this kind, and returns how often.
  uint32_t run_of(AccessKind kind, uint32_t& counter) {
    const uint32_t before = counter;
    for (uint32_t active = step(kind); active > 0; active = step(kind)) {
      warp_.lane_steps += active;
      ++counter;
    }
    return counter - before;
  }

  /// Advances the lanes whose next access is of this kind and in this segment, and returns their number.
  uint32_t step(AccessKind kind) {
    std::array<uint32_t, 32> records{};
    uint32_t active = 0, distinct = 0;
    for (size_t lane = 0; lane < lanes_.size(); ++lane) {
      if (next_[lane] == lanes_[lane].size()) continue;
      const Access access = lanes_[lane][next_[lane]];
      if (access.kind != kind || access.segment > warp_.segment_steps) continue;
      ++next_[lane];
      ++active;
      const auto known = records.begin() + distinct;
      if (std::find(records.begin(), known, access.index) == known) records[distinct++] = access.index;
    }
    const auto array = static_cast<uint32_t>(kind);
    const uint64_t bytes = record_bytes_[array];
    for (uint32_t i = 0; i < distinct; ++i) {
      const uint64_t start = records[i] * bytes;
      for (uint64_t sector = start / kSectorBytes; sector * kSectorBytes < start + bytes; ++sector) {
        warp_.sectors.push_back(static_cast<uint32_t>(sector) | array << 30);
      }
    }
    warp_.requests += distinct * ((bytes + 15) / 16);
    if (active > 0) warp_.step_ends.push_back(warp_.sectors.size());
    return active;
  }

  const WarpAccesses& lanes_;
  const RecordBytes& record_bytes_;
  std::array<size_t, 32> next_{};
  WarpSteps warp_;
};

}  // namespace

WarpSteps run_in_lockstep(const WarpAccesses& lanes, const RecordBytes& record_bytes) {
  return Lockstep(lanes, record_bytes).run();
}

}  // namespace rfsim::bench
