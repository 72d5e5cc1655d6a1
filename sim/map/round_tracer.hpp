#pragma once

#include <array>

#include "rfsim/simulator.hpp"
#include "sim/map/kernel/fold_pass.hpp"
#include "sim/map/lit_edges.hpp"

namespace rfsim {

/// Sources whose rounds are traced together, and their running statistics, [source, cell].
struct SourceGroup {
  size_t sources_before = 0, sources_in_all = 0;  ///< Where the group stands in the job, for its progress.
  std::vector<uint32_t> transmitters;
  std::vector<Source> sources;
  std::vector<LitEdges> lit_edges;  ///< What the sources point into.
  Buffer<Source> on_device;
  std::array<Buffer<uint32_t>, kRayKinds> knots;  ///< Of the guides, [source, knot]; empty without.
  Buffer<RoundStatistics> statistics;
  Buffer<Slices> slices;   ///< Empty without rays from edges.
  Buffer<Slices> streets;  ///< Of the paths found from the cells; empty without any.
  std::array<Buffer<DelaySums>, kRayKinds> delays;
  uint32_t rounds_done = 0;

  [[nodiscard]] std::vector<RayKind> kinds() const;
};

/// Whether a scene has anything for launched rays to do.
bool needs_rays(const Scene& scene, const PreparedGeometry& geometry);

/// Whether its rays need the kernels with terrain, lossy air, diffuse rays and the like compiled in.
bool needs_general_rays(const Scene& scene, RayKind kind = kSourceRays);

/// Whether the paths that begin with a scattering are traced from the cells, by GatherPass.
bool gathers_scattering(const Scene& scene);

/// The walls with their diffuse lobes, if the scene has any.
Walls walls_for_map(const Scene& scene, World& world, Uploads& uploads);

/// Launches rounds of rays in batches that fit the back end, and folds them into the statistics.
class RoundTracer {
 public:
  RoundTracer(const Scene& scene, World& world, const MapSurface& surface, const uint8_t* indoor,
              const SolveControl& control);

  /// How many sources to put in a group, so that small jobs are merged into launches that fill the device.
  [[nodiscard]] size_t group_size() const;

  /// Makes the group's guides from trial runs, if the plan has any. No trial ray counts towards the map.
  void learn_guides(SourceGroup& group, const Buffer<DirectGain>& direct);

  /// Traces a group's rounds up to, but not including, `end`, which is a multiple of kLeastRounds.
  void trace(SourceGroup& group, uint32_t end);

  /// The work this took from the back end's tally, with the segments of the whole team.
  [[nodiscard]] const Work& work() const { return work_; }
  /// Runs a pass that may be long. On the CPU it reports the progress so far now and then, so that it can be cancelled.
  /// A cell's path over the roofs costs as much as some tens of rays.
  void run_interruptibly(const MapPass& pass, uint64_t items, uint32_t rays_per_item = 32);
  [[nodiscard]] const Walls& walls() const { return batch_.walls; }

 private:
  /// `count` rounds of each source, with the lattices `lattice_of(source, round)`.
  std::vector<Round> make_rounds(const SourceGroup& group, uint32_t count,
                                 const std::function<Lattice(size_t, uint32_t)>& lattice_of);
  std::vector<Round> trial_rounds(const SourceGroup& group, RayKind kind, uint32_t trial);
  void run_trial(RayKind kind, const Buffer<Round>& rounds);
  Buffer<uint32_t> learn_guide(const SourceGroup& group, RayKind kind, const Buffer<TrialCell>& trial_cells);
  void trace_batch(SourceGroup& group, RayKind kind, uint32_t count);
  void launch_rays(const SourceGroup& group, RayKind kind, const RoundBatch& batch, uint32_t count);
  [[nodiscard]] MapPass ray_pass(RayKind kind, const RoundBatch& batch) const;
  void sum_over_team(size_t numbers);

  const Scene& scene_;
  World& world_;
  const SolveControl& control_;
  const uint8_t* indoor_;
  SamplingPlan plan_;
  Uploads uploads_;
  RoundBatch batch_;

  size_t rounds_at_once_;
  Buffer<uint64_t> sums_;
  double share_done_ = 0;
  Work work_;
};

}  // namespace rfsim
