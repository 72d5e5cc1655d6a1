#pragma once

#include <deque>

#include "sim/device/world.hpp"
#include "sim/map/kernel/ray_pass.hpp"

namespace rfsim {

/// Keeps the guide of one kind of ray, and improves it with each stage. See kernel/guide_pass.hpp.
class Learner {
 public:
  /// A narrow beam that one stage misses must not be forgotten.
  static constexpr uint32_t kStagesRemembered = 10;
  /// What a stage of that many rays adds to the guide.
  static uint32_t boxes_for(uint32_t rays);

  /// No stage has more than `most_rays`.
  Learner(World& world, const Curve& curve, uint32_t most_rays);

  [[nodiscard]] const Guide& guide() const { return guide_; }

  /// `rounds` are a stage's, and `running_importance` is that of their `rays`.
  void learn(const Round* rounds, const uint64_t* running_importance, uint32_t rays, uint32_t key);

 private:
  World& world_;
  Guide guide_;
  uint32_t room_, next_ = 0;        ///< In the ring.
  std::deque<uint32_t> of_stages_;  ///< The boxes of each that is remembered.
  Buffer<uint64_t> ring_, ends_, masses_;
};

}  // namespace rfsim
