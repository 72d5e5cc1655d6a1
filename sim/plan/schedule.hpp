#pragma once
// How the rays of one trace are divided. It follows from the plan alone, never from the machine, so every run takes the
// same steps and stops at the same one.

#include <vector>

#include "sim/kernel/lattice.hpp"
#include "sim/plan/kernel/slices.hpp"

namespace rfsim {

/// How far a trace has come after one of its steps.
struct Step {
  uint64_t rays = 0;
  uint32_t rounds = 0;      ///< Of the even estimator.
  uint32_t stages = 0;      ///< Of the guided one.
  uint64_t cell_rays = 0;   ///< If not 0, the cells' own paths are evaluated, densely enough for this many rays.
  bool is_checked = false;  ///< The layers are finished here, and the trace ends if they meet its target.
};

struct RaySchedule {
  struct Request {
    uint64_t rays, cells;
    bool guides_specular;  ///< Else the even estimator has the reflected and transmitted rays.
    bool has_target, has_delays;
  };
  explicit RaySchedule(const Request& request);

  uint64_t rays;
  bool guides_specular, has_target;

  uint32_t rounds;  ///< Of the even estimator.
  uint32_t bands;   ///< Of their lattices.
  /// A bundle is the rounds that are traced side by side, and has 2 to this power of them.
  uint32_t bundle_bits = 0;
  size_t sums_per_round;

  /// Guided rays come in stages, each of which learns from those before it. Their sizes are multiples of kSlices.
  std::vector<uint32_t> stages;

  /// `has_stages` says whether any kind of ray is guided.
  [[nodiscard]] std::vector<Step> steps(bool has_stages) const;
  /// All of a trace at once.
  [[nodiscard]] Step whole() const { return {rays, rounds, static_cast<uint32_t>(stages.size()), rays, true}; }

  [[nodiscard]] uint32_t bundle() const { return 1U << bundle_bits; }
  [[nodiscard]] uint32_t rays_in(uint32_t round) const { return rays / rounds + (round < rays % rounds ? 1 : 0); }
  [[nodiscard]] uint64_t rays_before(uint32_t round) const {
    return rays / rounds * round + min_of<uint64_t>(round, rays % rounds);
  }
  [[nodiscard]] uint64_t guided_rays_before(size_t stage) const;
  [[nodiscard]] uint64_t guided_rays() const { return guided_rays_before(stages.size()); }
  /// `key` is the site's.
  [[nodiscard]] Lattice lattice(uint32_t key, uint32_t round) const {
    return {rays_in(round), bands, subkey(key, round)};
  }

 private:
  [[nodiscard]] std::vector<Step> steps_to_target(bool has_stages) const;
};

}  // namespace rfsim
