#pragma once

#include "sim/paths/explorer.hpp"
#include "sim/paths/link_builder.hpp"

namespace rfsim {

/// Finds the paths from one transmitter that has explored to a batch of receivers at a time.
class BatchSolver {
 public:
  BatchSolver(const PathSetup& setup, const Explorer& transmitter, PathEvaluator& evaluator, uint32_t receiver_rays);

  /// Finds one kind of path after another. Each kind is evaluated into the targets' builders at once, since what a link
  /// has so far decides which edges are worth trying. `kept`, unless null, gets the paths as found, and the floors.
  /// The builders are good until the next batch.
  void solve(const Placement& source, std::vector<Target> targets, std::vector<LinkBuilder>& builders,
             FoundBatch* kept);

  /// Once the transmitter has explored, and before its first batch.
  void list_lit_bodies();

  /// What the last batch needed, here and on the back end.
  [[nodiscard]] size_t bytes() const { return bytes_; }
  /// Launched from receivers, in all batches.
  [[nodiscard]] uint64_t rays() const { return rays_; }
  [[nodiscard]] const Work& work() const { return receivers_.work(); }
  [[nodiscard]] double download_ms() const { return download_ms_; }

 private:
  /// Within the depth, or beyond it.
  void find_specular(bool deep);
  void find_direct_edges();
  void explore_from_receivers();
  void find_mirrored_edges();
  void find_joined_edges();
  void find_scattered();
  void find_echoes();
  void find_streets();
  /// Raises each target's floor to match the paths found so far, and uploads the targets.
  void upload_targets();
  template <class Pass, class Append>
  void solve_candidates(const Append& append);
  template <class Pass>
  void run_and_collect(size_t count, size_t first, size_t points_each);
  SolveContext start_lists(size_t paths, size_t vertices);
  /// Evaluates the paths in the lists, and adds them to their links.
  void collect();

  const PathSetup& setup_;
  Processor& backend_;
  const Explorer& transmitter_;
  PathEvaluator& evaluator_;
  Explorer receivers_;
  uint32_t receiver_rays_;
  Placement source_{};
  std::vector<Target> targets_;
  std::vector<LinkBuilder>* builders_ = nullptr;
  FoundBatch* kept_ = nullptr;
  Buffer<Target> device_targets_;
  ListBuffer<Candidate> candidates_, screened_;
  const Candidate* to_solve_ = nullptr;
  ListBuffer<ChainAndRun> group_runs_, edge_runs_;
  Uploads lit_arrays_;
  LitBodies lit_bodies_;
  ListBuffer<FoundPath> paths_;
  ListBuffer<Interaction> vertices_;
  std::vector<std::pair<Download<EvaluatedPath>, Download<Interaction>>> downloads_;  ///< That the builders refer to.
  size_t candidates_each_ = 1024;                                                     ///< A first guess, by receiver.
  size_t bytes_ = 0, explored_bytes_ = 0;
  uint64_t rays_ = 0;
  double download_ms_ = 0;
};

}  // namespace rfsim
