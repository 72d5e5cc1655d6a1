#pragma once

#include "sim/network/level_trace.hpp"

namespace rfsim {

/// Traces a plan's map: height after height, each in as many strips as the back end's memory takes.
class MapTrace {
 public:
  /// All arguments must outlive it.
  MapTrace(const Plan& plan, World& world, const SolveControl& control, TraceCache& cache);

  void advance();
  [[nodiscard]] bool is_finished() const { return maps_.size() == plan_.heights_m.size(); }

  /// Throws InputError if it has not.
  void check_has_come_to(size_t height) const;
  /// Of the rows that have been begun, at such a height.
  MapResults layers(size_t height);
  /// Summed over the traces so far.
  MapAccuracy accuracy();

  /// Call it once, when it is finished. Returns the work that it took from the back end's tally; the rest is still
  /// there.
  Work finish(Results& results);

 private:
  LevelTrace& level();
  void finish_level();

  const Plan& plan_;
  const Scene& scene_;
  World& world_;
  const SolveControl& control_;
  TraceCache& cache_;
  TraceNotes notes_;
  Warnings warnings_;
  std::vector<MapResults> maps_;  ///< The finished heights.
  std::vector<MapAccuracy> accuracy_;
  MapCost cost_;

  // Of the height that is under way.
  uint32_t strip_count_ = 0;  ///< 0 until it has begun.
  uint32_t retries_ = 0;
  std::vector<MapResults> strips_;
  std::vector<MapAccuracy> strips_accuracy_;
  uint64_t rays_before_ = 0;
  std::optional<LevelTrace> level_;
};

}  // namespace rfsim
