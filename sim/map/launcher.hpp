#pragma once

#include "rfsim/simulator.hpp"
#include "sim/map/kernel/ray_pass.hpp"
#include "sim/map/layout.hpp"
#include "sim/plan/plan.hpp"

namespace rfsim {

/// The walls with their diffuse lobes, if the scene has any.
Walls walls_for_map(const Scene& scene, World& world, Uploads& uploads);

/// Runs a map's long passes in pieces that fit the back end, shares rays with the team, and reports the progress.
class Launcher {
 public:
  Launcher(const Scene& scene, const TracePlan& plan, World& world, const MapSurface& surface,
           const SolveControl& control);

  [[nodiscard]] const TracePlan& plan() const { return plan_; }
  /// Without rounds.
  [[nodiscard]] const RoundBatch& batch() const { return batch_; }
  /// How many rounds have room for their sums; a multiple of the bundle.
  [[nodiscard]] size_t rounds_at_once() const { return rounds_at_once_; }
  /// Those of a round of a batch. They are zero until it is traced.
  ExactSums sums(size_t round);
  /// Has them all cleared before their next use, if there is one.
  void discard_sums() { sums_are_clear_ = false; }

  /// Traces this worker's items of a ray pass. `cost` is that of a ray, in reflected ones.
  void trace(const MapPass& pass, uint64_t items, uint32_t cost);
  /// Adds up what the team has traced into the sums of the first rounds, or into other numbers.
  void share_sums(size_t rounds) { share(sums_, rounds * schedule_.sums_per_round); }
  void share(const Buffer<uint64_t>& numbers, size_t count);

  /// Runs a pass that may be long. On the CPU it reports the progress so far now and then, so that it can be cancelled.
  /// A cell's path over the roofs costs as much as some tens of rays.
  void run_interruptibly(const MapPass& pass, uint64_t items, uint32_t rays_per_item = 32);

  /// The next `rays` take the job's progress up to `share`.
  void expect(uint64_t rays, double share);
  void report(double share);

  /// The work this took from the back end's tally, with the segments of the whole team.
  [[nodiscard]] const Work& work() const { return work_; }

 private:
  const Scene& scene_;
  World& world_;
  const SolveControl& control_;
  const TracePlan& plan_;
  const RaySchedule& schedule_;
  Uploads uploads_;
  RoundBatch batch_;

  size_t rounds_at_once_;
  Buffer<uint64_t> sums_;
  bool sums_are_clear_ = false;
  double share_done_ = 0, share_per_ray_ = 0, share_expected_ = 0;
  Work work_;
};

}  // namespace rfsim
