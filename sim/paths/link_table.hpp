#pragma once

#include "sim/paths/echoes.hpp"
#include "sim/paths/link_builder.hpp"

namespace rfsim {

/// A batch that has been evaluated as a whole and pruned, while its evaluator still holds it. The vectors are by
/// target.
struct PrunedBatch {
  const FoundBatch& found;
  PathEvaluator& evaluator;
  std::span<const EvaluatedPath> evaluated;  ///< As the found paths.
  std::vector<Link*> links;
  std::vector<std::vector<KeptPath>> kept;
};

using PrunedSink = std::function<void(const PrunedBatch&)>;

/// A scene's links as results, filled in a batch at a time.
class LinkTable {
 public:
  /// `placements` is by receiver.
  LinkTable(const Scene& scene, World& world, const std::vector<Placement>& placements);

  /// Prunes the paths to a batch's targets, and stores what is left. `kept`, unless null, has a list for each.
  void store(const FoundBatch& batch, std::vector<LinkBuilder>& builders, std::vector<KeptPath>* kept = nullptr);

  /// The same from the batch's own paths, which exact arrays and `sink`, if there is one, need. Returns the number of
  /// links that miss edges.
  uint64_t evaluate(const FoundBatch& batch, PathEvaluator& evaluator, const PrunedSink& sink = {});

  /// Call it once. Sets `results.paths`, and warns of what the limits on paths left out.
  void hand_over(Results& results) const;

 private:
  Link& link_of(const FoundBatch& batch, size_t target);
  /// Stops a job whose paths will not fit, long before they fill the memory.
  void check_memory(const FoundBatch& batch);

  const Scene& scene_;
  World& world_;
  Echoes echoes_;
  std::shared_ptr<PathResults> paths_ = std::make_shared<PathResults>();
  // By link.
  std::vector<double> beyond_depth_;  ///< By link; see `share_beyond_depth`.
  std::vector<double> lost_;          ///< The share of its power that the limit on paths cost.
  size_t links_stored_ = 0;
  double bytes_stored_ = 0;
};

}  // namespace rfsim
