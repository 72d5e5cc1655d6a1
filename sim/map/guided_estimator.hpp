#pragma once
// The guided estimator: each stage of rays is drawn from a density that the stages before it have taught.

#include "sim/map/launcher.hpp"
#include "sim/map/learner.hpp"
#include "sim/map/source_group.hpp"

namespace rfsim {

/// A noisy cell estimates its power as a kernel density: a guided ray counts wherever it passes this near to the map's
/// height, and not only where it crosses it. 0 for none.
float kernel_radius_of(const TracePlan& plan, double smoothing_m, uint64_t rays_done);

/// The cells along each side of a block of the importance map, for a stage of that many rays.
uint32_t importance_block_side(double cells, double rays);

/// Traces one source's guided rays, stage by stage, and folds them into its slices.
class GuidedEstimator {
 public:
  GuidedEstimator(const Scene& scene, World& world, Launcher& launcher, const uint8_t* indoor, SourceGroup& group,
                  size_t source);

  /// `end` is the first stage not to trace. Sets the group's `stage_weights`.
  void trace(uint32_t end);
  /// Ends the tracing with a few deeper rays, for MapAccuracy::share_beyond_depth.
  double probe_beyond_depth();

 private:
  enum class Kind : uint8_t { specular, diffracted, scattered, relayed };

  /// The rays of one kind.
  struct Family {
    Kind kind;
    Learner learner;
    double even_weight = 1;           ///< Beside the others', where nothing has been learned.
    double importance = even_weight;  ///< Of its rays in the last stage.
    uint32_t rays_per_round = 0;
    size_t first_importance = 0;
    Buffer<Round> rounds{};
  };

  [[nodiscard]] double stage_weight() const;
  void map_importance(uint32_t rays, uint64_t* whole_map = nullptr);
  void deal_out_rays(uint32_t stage_rays, bool learns);
  void launch_bundle(uint32_t first_slice);
  [[nodiscard]] MapPass ray_pass(Kind kind) const;
  void trace_stage(double weight);
  void learn();

  const Scene& scene_;
  World& world_;
  Launcher& launcher_;
  const uint8_t* indoor_;
  SourceGroup& group_;
  size_t source_, first_item_;
  const RaySchedule& schedule_;
  bool is_guided_;
  RoundBatch batch_;
  std::vector<Family> families_;
  Buffer<float> importance_map_;
  Buffer<uint8_t> roomy_, uses_kernel_;
  Buffer<uint64_t> importances_, picks_, slot_bins_;
  uint32_t stage_ = 0;
  uint64_t rays_done_ = 0;
  double weights_ = 0;
};

}  // namespace rfsim
